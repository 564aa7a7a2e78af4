"""From files and DataFrames to a `Database`. Polars is imported only when there is a table.

1. `sources` gets a lazy `Table` from a format's plugin, or from a DataFrame (`frames`, `foreign`).
   The plugins share `text`, `header`, `items` and `folders`.
2. `settling` gives the columns their roles (`layout`, `nested`), takes each part of the table
   through the steps in `pieces`, and decides between them whatever depends on a whole column.
3. Those steps read the cells (`columns`), code the ids and items (`labels`) and parse the times
   (`times`, with `numbers`, `dates`, `elapsed` and `directives`). `schemas` and `witnesses` keep
   parts alike, and `kept` gives further columns their types.
4. `events` sorts the coded rows into a `Database`, or `logs` makes an event log of them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
