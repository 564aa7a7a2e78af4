"""Mining on a Dask cluster.

`dispatch` chooses how to split a run: by prefix (`prefixes`) or by sequence (`partitions`, with the
generator `level_growth`). Each part has a `counter`, and `additive` adds up their measures.
`partitioned` and `spread` read data on the workers, and leave the client an `outline`.
"""
