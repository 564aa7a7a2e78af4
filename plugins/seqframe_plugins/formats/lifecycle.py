"""Point out a process log whose activities are recorded in stages, such as start and complete."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seqframe import reading

if TYPE_CHECKING:
    import polars as pl

ACTIVITY, LIFECYCLE = "concept:name", "lifecycle:transition"
LISTED = 8  # stages


def lifecycle_hints(
    frame: pl.LazyFrame, name: str, roles: reading.Roles, wanted: pl.Series | None
) -> tuple[str, ...]:
    """A hint if the wanted rows of this table of text hold stages that the item does not part."""
    import polars as pl

    with reading.failures(name):
        if roles["item"] != [ACTIVITY] or LIFECYCLE not in frame.collect_schema():
            return ()
        if wanted is not None:
            frame = frame.select(LIFECYCLE).filter(wanted)
        cells = frame.select(pl.col(LIFECYCLE).unique()).collect(engine="streaming").to_series()
    stages = sorted({cell.strip() for cell in cells.drop_nulls()} - {""})
    if len({stage.lower() for stage in stages}) < 2:
        return ()
    kept = next((stage for stage in stages if stage.lower() == "complete"), stages[0])
    return (
        f"Activities start and complete as separate events ({LIFECYCLE} is "
        f"{', '.join(stages[:LISTED])}), so under {ACTIVITY} alone one activity seems to repeat. "
        f"To part them, add --item {ACTIVITY} --item {LIFECYCLE}. To keep one stage, first run "
        f'seqframe prepare FILE --filter "{LIFECYCLE} = {kept}" -o filtered.csv.',
    )
