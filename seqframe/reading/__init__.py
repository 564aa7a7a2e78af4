"""From files and DataFrames to a `Database`. Polars is imported only when there is a table.

1. `sources` gets a lazy `Table` from a format's plugin, or from a DataFrame (`frames`, `foreign`).
   The plugins share `files/` and `items`.
2. `steps/` gives the columns their roles (`layout`, `nested`), codes the ids and items (`labels`),
   parses the times (`times/`, `numbers`) and gives further columns their types (`kept`).
3. `events` sorts the coded rows into a `Database`, or `logs` makes an event log of them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
