"""Put lists that are laid end to end in another order."""

from __future__ import annotations

from numpy import uint64 as u64

from seqframe.arrays import Codes, Counts
from seqframe.jit import bare_kernel, sparing

_FEW_VALUES = 1 << 12


def place_lists(starts: Counts, values: Codes, places: Counts, out: Codes) -> None:
    """Copy each list `values[starts[i]:starts[i + 1]]` into `out`, from `places[i]` on."""
    sparing(_place_lists, len(values) + len(places) <= _FEW_VALUES)(starts, values, places, out)


@bare_kernel
def _place_lists(starts: Counts, values: Codes, places: Counts, out: Codes) -> None:
    for row in range(len(places)):
        source, target = u64(starts[row]), u64(places[row])
        for at in range(u64(starts[row + 1] - starts[row])):
            out[target + u64(at)] = values[source + u64(at)]
