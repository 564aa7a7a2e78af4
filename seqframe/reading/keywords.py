"""The keywords of `read`, which every function that reads a table shares."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from seqframe.database import Ties
from seqframe.reading.layout import Columns, Moment
from seqframe.registry.options import PartSpec


class ReadKeywords(TypedDict, total=False):
    """How a table holds its events, and then the options of the built-in readers."""

    sequence: Annotated[
        "Columns", "The column that says whose event a row is, or False for one stream."
    ]
    time: Annotated["Columns", "The time column, two to join, or False to take the rows in order."]
    item: Annotated["Columns", "The item column, or several to join."]
    keep: Annotated[str | Sequence[str] | None, "Further columns to keep, such as a price."]
    since: Annotated["Moment", "Read only the events at this time or later."]
    until: Annotated["Moment", "Read only the events before this time."]
    ties: Annotated[Ties | None, "Whether rows with one time are 'together' or keep their 'order'."]
    missing: Annotated[
        Literal["error", "drop", "name"] | None,
        "What becomes of a row with no sequence, time or item. By default it is an error.",
    ]
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, "What 01/02/03 means."]
    time_format: Annotated[str | None, "A strptime format, or 'number'."]
    decimal: Annotated[Literal[".", ","] | None, "The decimal mark, if it is in doubt."]
    separator: Annotated[str | None, "What separates cells, or the items in a line."]
    encoding: Annotated[str | None, "The text's encoding, by default utf-8."]
    skip_rows: Annotated[int | None, "How many rows to pass over at the top of the file."]
    quotes: Annotated[bool | None, "Whether quotation marks hold a cell or an item together."]
    sheet: Annotated[str | None, "The sheet of a workbook."]
    size: Annotated[bool | None, "Whether the third field of a basket is its number of items."]


class SourceKeywords(ReadKeywords, total=False):
    """All the keywords of `read`, for a function that reads its own data."""

    format: Annotated[PartSpec, "A reader, such as 'csv', if the file leaves doubt."]
