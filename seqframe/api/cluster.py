"""The way to the plugin that reads and mines on a cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Unpack

from seqframe.api.data import as_database, keeping
from seqframe.errors import InputError, OptionError
from seqframe.reading.keywords import ReadKeywords
from seqframe.registry import discovery, options
from seqframe.registry.keywords import takes
from seqframe.registry.options import PartSpec


def cluster_plugin() -> Any:
    """The class whose `connect`, `read` and `plan` serve a cluster."""
    return discovery.load(options.CLUSTER)


@takes(ReadKeywords)
def read_partitioned(
    source: Any, client: Any, *, format: PartSpec = None, **keywords: Unpack[ReadKeywords]
) -> Any:
    """Read a Dask DataFrame or a folder of Parquet on the workers.

    A sequence's rows may lie in any parts. The data and the errors are those that `read` gives.
    Pass the result to `mine`, with the same `client`.

    Parameters
    ----------
    source
        A Dask DataFrame, or the path of a folder that the client and the workers all see.
    client
        A `dask.distributed.Client`.
    format
        As for `read`.

    Examples
    --------
    >>> import dask.dataframe
    >>> from distributed import Client
    >>> rows = {"who": [1, 2, 1], "time": [1, 1, 2], "item": list("aab"), "visits": [2, 3, 2]}
    >>> frame = dask.dataframe.from_dict(rows, npartitions=2)
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     parts = seqframe.read_partitioned(frame, client, sequence="who", keep="visits")
    ...     seqframe.mine(parts, 3, weight="visits", client=client).counts.tolist()
    [5]
    """
    if not _lies_in_parts(source):
        given = source if isinstance(source, str | os.PathLike) else f"A {type(source).__name__}"
        raise InputError(f"{given} is neither a folder nor a Dask DataFrame. Use read() for it.")
    return cluster_plugin().read(source, client, {"format": format, **keywords})


def read_for_cluster(data: Any, client: Any, columns: list[str], given: Mapping[str, Any]) -> Any:
    """`as_database` for a run on a cluster, where the workers read what lies in parts."""
    if hasattr(type(data), "futures"):  # It comes from `read_partitioned`.
        for key in given:
            raise OptionError(f"The data is read already, so give {key} to read_partitioned.")
        return data
    if _lies_in_parts(data):
        return read_partitioned(data, client, **keeping(columns, given))
    return as_database(data, columns=columns, options=given)


def _lies_in_parts(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.path.isdir(os.path.expanduser(source))
    return hasattr(source, "map_partitions")
