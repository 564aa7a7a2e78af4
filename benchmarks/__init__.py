"""Benchmarks of seqframe beside its peers. See README.md in this folder."""
