"""From files and DataFrames to a `Database`. Polars is imported only when there is a table."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
