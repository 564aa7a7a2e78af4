"""Mining on a Dask cluster.

`dispatch` chooses how to split a run: by prefix (`prefixes`) or by sequence (`partitions`, with the
generator `level_growth`). `partitioned` and `spread` read data on the workers.
"""
