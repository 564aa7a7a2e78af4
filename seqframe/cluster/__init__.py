"""Mining on a Dask cluster: split the search by prefix, or else split the sequences."""
