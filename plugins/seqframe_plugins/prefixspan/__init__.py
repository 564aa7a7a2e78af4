"""PrefixSpan: pattern growth, and its index of projected databases."""
