"""The way to the plugin that reads and mines on a cluster."""

from __future__ import annotations

from typing import Any

from seqframe.registry import discovery, options


def cluster_plugin() -> Any:
    """The class whose `connect`, `read` and `plan` serve a cluster."""
    return discovery.load(options.CLUSTER)


def read_partitioned(source: Any, client: Any, **options: Any) -> Any:
    """Read a Dask DataFrame or a folder of Parquet on the workers. It takes `read`'s keywords.

    A sequence's rows may lie in any parts. The data and the errors are those that `read` gives.
    Pass the result to `mine`, with the same `client`.
    """
    return cluster_plugin().read(source, client, options)
