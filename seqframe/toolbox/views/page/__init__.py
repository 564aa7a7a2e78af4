"""The report's page: a `sheet` of rows, and from the data their `details` and its `paths`.

`document` puts them into the files of `assets`, whose scripts draw them.
"""
