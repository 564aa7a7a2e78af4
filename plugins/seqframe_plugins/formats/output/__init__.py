"""The formats of results: a module for each, with its writer and, if it has one, its loader.

To add one, copy `jsonl.py` and give it an entry point `to-FORMAT`. See docs/results.md.
"""
