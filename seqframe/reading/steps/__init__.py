"""The steps from a table to coded rows, which one machine and a cluster share.

`settling` takes each part of a table through the steps in `pieces`, and decides between them
whatever depends on a whole column.
"""
