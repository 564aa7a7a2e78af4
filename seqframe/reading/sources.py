"""`read`: choose a source's reader, and turn what it returns into a database."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import attrs

from seqframe.database import Database, Ties
from seqframe.engine.part import Part
from seqframe.engine.wiring import connect
from seqframe.errors import InputError, OptionError, PluginError, suggest
from seqframe.reading.files.text import head
from seqframe.reading.hints import lookalike_hints
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.layout import Layout
from seqframe.reading.period import cut_to_period
from seqframe.registry import discovery
from seqframe.registry import resolving as parts
from seqframe.registry.keywords import takes
from seqframe.registry.options import PartSpec
from seqframe.system.forking import require_polars

if TYPE_CHECKING:
    import polars as pl
    from narwhals.typing import IntoFrame

    from seqframe.reading.events import Events
    from seqframe.reading.table import Table

PREFIX = "from-"

# A database, a path, a DataFrame, or sequences as nested lists.
Data: TypeAlias = "Database | str | os.PathLike[str] | IntoFrame | Iterable[Iterable[Any]]"


@takes(ReadKeywords)
def read(source: Data, *, format: PartSpec = None, **options: Unpack[ReadKeywords]) -> Database:
    """The database in a file, a folder of Parquet, a DataFrame or nested lists.

    A table's columns need naming only where their names leave doubt. The options of an installed
    reader are keywords too.

    Parameters
    ----------
    source
        A path, a DataFrame or nested lists.
    format
        A reader, such as "csv", if the file leaves doubt.

    Examples
    --------
    >>> import polars as pl
    >>> rows = pl.DataFrame({"who": ["ann", "ann", "bo"], "day": [1, 2, 1], "got": ["a", "b", "a"]})
    >>> len(seqframe.read(rows, sequence="who", time="day", item="got"))
    2
    """
    data, layout = open_source(source, format, options)
    if not isinstance(data, Database):
        from seqframe.reading.events import Events

        data = Events.of(data, layout).to_database()
    require_events(source, len(data))
    if not isinstance(source, Database):
        log_hints(data)
    return data


def require_events(source: Any, sequences: int) -> None:
    """A file without any is a mistake, whereas data in memory may well be empty."""
    if not sequences and isinstance(source, str | os.PathLike):
        raise InputError(f"{source} holds no events.")


def log_hints(data: Database | Events) -> None:
    """Tell the user what was noticed while reading."""
    for hint in data.hints:
        logging.getLogger("seqframe").warning("%s", hint)


@takes(ReadKeywords)
def read_table(
    source: Data, *, format: PartSpec = None, **options: Unpack[ReadKeywords]
) -> pl.DataFrame:
    """The rows of any table file or DataFrame, without the empty ones.

    Text from a file is stripped. A text column becomes numbers just when `read` would make its
    values numeric items, so the table's names match a database's.

    Parameters
    ----------
    source, format
        As for `read`.
    """
    return open_table(source, format, options)[0].tidy()


def open_table(
    source: Any, format: Any, options: Mapping[str, Any], whole: bool = True
) -> tuple[Table, Layout]:
    """`open_source` for callers that need rows and columns. A `whole` table's bytes become text."""
    data, layout = open_source(source, format, options)
    if isinstance(data, Database):
        name = source if isinstance(source, str | os.PathLike) else "The data"
        raise InputError(f"{name} holds sequences, but a table with named columns is needed.")
    return data.without_bytes() if whole else data, layout


def open_source(
    source: Any, format: Any, options: Mapping[str, Any]
) -> tuple[Database | Table, Layout]:
    """A source's database or table, and those options that concern its columns."""
    layout, given = split_options(options)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        reader = choose_reader(path, format, given, layout.ties)
        if not getattr(reader.plugin, "fork_safe", False):
            require_polars()
        with reader.blamed("read_file"):
            data = connect([reader]).read_file(path=path)
        if isinstance(data, Database):
            if hints := lookalike_hints(data.names):
                data = attrs.evolve(data, hints=(*data.hints, *hints))
        else:
            data = _as_table(data, str(path))
        if data is None:
            raise PluginError(
                f"The plugin {reader.name!r} returned from read_file no Database and no table."
            )
    else:
        for key in [*given, *(["format"] if format else [])]:
            known = suggest(key, attrs.fields_dict(Layout))
            raise OptionError(f"There is no option {key!r} for data in memory.{known}")
        data = _in_memory(source)
    if isinstance(data, Database):
        for key, value in attrs.asdict(layout).items():
            if value is not None and key not in ("missing", "ties", "keep", "since", "until"):
                raise OptionError(f"The option {key} is for tables, but this data has no columns.")
        if layout.keep:
            data = _with_kept(data, layout, source)
        if layout.ties not in (None, data.ties):
            if isinstance(source, Database) or _has_ties(data):
                raise OptionError(
                    f"This database was made with ties={data.ties!r}, which cannot be changed. "
                    f"Make it with ties={layout.ties!r}, or leave the option out."
                )
            data = attrs.evolve(data, ties=layout.ties)
        if layout.has_period:
            data = cut_to_period(data, layout, name_of(source))
    return data, layout


def name_of(source: Any) -> str:
    """What an error calls it."""
    return str(source) if isinstance(source, str | os.PathLike) else "the data"


def split_options(options: Mapping[str, Any]) -> tuple[Layout, dict[str, Any]]:
    """The options that concern a table's columns, and those for its reader."""
    given = {key: value for key, value in options.items() if value is not None}
    columns = {key: given.pop(key) for key in attrs.fields_dict(Layout) if key in given}
    return Layout(**columns), given


def _with_kept(database: Database, layout: Layout, source: Any) -> Database:
    """A database has its columns already, but perhaps under other spellings of their names."""
    name = name_of(source)
    if not database.columns:
        raise InputError(
            f"There is no column {layout.keep[0]!r} in {name}, which holds only sequences of "
            "items. Read a table that has this column."
        )
    found = layout.kept(list(database.columns), name)
    asked = {wanted: database.columns[own] for wanted, own in found.items()}
    return attrs.evolve(database, columns={**database.columns, **asked})


def _has_ties(database: Database) -> bool:
    times, sequences = database.times, database.sequence_of
    tied = (times[1:] == times[:-1]) & (sequences[1:] == sequences[:-1])
    return bool(database.tied_rows or tied.any())


def choose_reader(
    path: Path, format: Any, options: Mapping[str, Any], ties: Ties | None = None
) -> Part:
    """The reader that `format` names, or the built-in one that the file leaves no doubt about."""
    if not os.path.exists(path):
        near = os.listdir(path.parent) if os.access(path.parent, os.R_OK | os.X_OK) else []
        raise InputError(f"There is no file {path}.{suggest(path.name, near)}")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a pipe or a device. Save the data to a file first.")
    if format is None:
        format = _recognise(path, options.get("encoding", "utf-8"))
    if not isinstance(format, str):
        for key in options:
            raise OptionError(f"The format is an instance, so give {key} to it.")
        reader = parts.resolve(format)
    else:
        name, inline = parts.parse(format)
        name = name.removeprefix(PREFIX)
        known = [n.removeprefix(PREFIX) for n in discovery.installed() if n.startswith(PREFIX)]
        if name not in known:
            raise OptionError(
                f"There is no input format {name!r}.{suggest(name, known)} "
                f"The formats are {', '.join(known)}."
            )
        if ties and "ties" in parts.option_fields(discovery.load(PREFIX + name)):
            options = {**options, "ties": ties}
        reader = parts.build(PREFIX + name, {**inline, **options})
    if "read_file" not in reader.hooks:
        raise PluginError(f"The plugin {reader.name!r} does not implement read_file.")
    return reader


@cache
def _built_in() -> dict[str, Any]:
    """Our own readers. Installing another changes nothing until it is named."""
    return {
        name.removeprefix(PREFIX): entry.load()
        for name, entries in discovery.installed().items()
        for entry in entries
        if name.startswith(PREFIX) and entry.dist and entry.dist.name == "seqframe"
    }


def _recognise(path: Path, encoding: str) -> str:
    """By a suffix that one reader claims, else by the first lines."""
    readers = _built_in()
    suffix = "/" if path.is_dir() else Path(path.name.lower().removesuffix(".gz")).suffix
    fits = [name for name, reader in readers.items() if suffix in reader.suffixes]
    if len(fits) != 1:
        lines = [line for line in head(path, encoding) if line.strip()]
        if not lines:
            raise InputError(f"{path} is empty.")
        fits = [n for n, r in readers.items() if hasattr(r, "recognises") and r.recognises(lines)]
    if len(fits) != 1:
        raise InputError(
            f"Cannot tell the format of {path} from its name or its first lines. "
            f"Add --from {'|'.join(fits or readers)}."
        )
    return fits[0]


def _in_memory(source: Any) -> Database | Table:
    if isinstance(source, Database):
        return source
    table = None if isinstance(source, list | tuple) else _as_table(source, "the table")
    if table is not None:
        return table
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, a DataFrame or nested lists."
        )
    return Database.from_sequences(source)


def _as_table(data: Any, name: str) -> Table | None:
    from seqframe.reading.table import Table

    require_polars()
    return Table.of(data, name)
