"""Benchmarks of seqframe beside its peers. See README.md in this folder."""

import os

# Without cached bytecode, every timed process would compile Numba's and Polars's sources anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
