"""PrefixSpan: pattern growth, and its index of projected databases.

Read `algorithm.py` for the search, `index.py` for the hooks that count, `projected.py` for a
projected database, and `kernels.py` for its layout and loops.
"""
