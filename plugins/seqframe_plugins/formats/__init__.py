"""File formats. The `read_*` modules read data, and `output` writes and loads results."""
