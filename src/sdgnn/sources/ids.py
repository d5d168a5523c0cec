"""Node ids: how they are named, what makes a column fit to hold them, and how to look them up."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgnn.tables.raw import (
    SAMPLE,
    TEXT,
    Column,
    RawTable,
    as_text,
    first,
    matches,
    sample,
    share,
    stacked,
    words,
)

# How usual a column's name is for ids.
INDEX, OTHER, USUAL = range(3)
UNKNOWN = -1

_ID_WORDS = {"id", "uuid", "guid", "suid", "uid", "pmid", "key", "node", "vertex", "nodeid"}
_INDEX_NAMES: list[list[str]] = [
    [],
    ["index"],
    ["unnamed", "0"],
    ["level", "0"],
    ["row"],
    ["rowid"],
]


def standing(name: str) -> int:
    """USUAL for `id`, `~id`, `userId` and the like; INDEX for what pandas and R write."""
    parts = words(name)
    if parts in _INDEX_NAMES:
        return INDEX
    return USUAL if parts[-1] in _ID_WORDS or parts[0] == "id" or ":ID(" in name else OTHER


def is_scalar(column: Column) -> bool:
    return (
        column.type == TEXT or pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    )


def seems_distinct(column: Column) -> bool:
    """Whether nearly every one of the first cells has a value of its own."""
    head = column[:SAMPLE]
    return pc.count_distinct(head).as_py() >= max(min(0.9 * len(head), len(head) - 1), 1)


def has_fractions(column: Column) -> bool:
    """Whether a column starts with measurements such as 0.25."""
    cells = column[:20].to_pylist()
    fractions = (re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*(e-\d+)?", str(cell)) for cell in cells)
    return 2 * sum(map(bool, fractions)) > len(cells)


def counts_rows(column: Column) -> bool:
    """Whether a column goes 0, 1, 2, ... or 1, 2, 3, ..., for long enough to be no accident."""
    if len(column) < 10 or not is_scalar(column) or str(column[0].as_py()) not in ("0", "1"):
        return False
    start = int(column[0].as_py())
    cells = column[:SAMPLE]
    return all(str(cell.as_py()) == str(start + at) for at, cell in enumerate(cells))


def read_ids(table: RawTable, at: int, kept: np.ndarray | None = None) -> Column:
    """The text of a column in which no id is repeated, and every `kept` row, or all, has one."""
    ids = table.text(at)
    if ids.null_count and kept is not None:
        named = np.union1d(kept, np.flatnonzero(pc.is_valid(ids)))
        read_ids(table.take(named), at)
        return ids
    if (row := first(pc.is_null(ids))) is not None:
        raise table.error(
            row, at, "the id is empty. If it is no node, delete the row or use `keep_nodes`."
        )
    if pc.count_distinct(ids).as_py() < len(ids):
        earliest = np.asarray(pc.index_in(ids, ids))
        row = int((earliest != np.arange(len(ids))).argmax())
        earlier = table.row_name(earliest[row])
        raise table.error(row, at, f"the id {ids[row].as_py()!r} is repeated from {earlier}.")
    return ids


def comparable(column: Column) -> Column:
    """Ids as text, in which 7.0 and 7e+00 are 7, as programs write them so. 007 stays."""
    text = as_text(column)
    if pa.types.is_integer(column.type):
        return text
    as_float = r"^-?\d+(\.0+|\.\d+[eE]\+?\d+|e\+\d+)$"
    if not share(matches(sample(text), as_float)) and not pc.any(pc.ends_with(text, ".0")).as_py():
        return text
    is_float = matches(text, as_float)
    numbers = pc.if_else(is_float, text, None).cast(pa.float64())
    is_whole = pc.and_(pc.equal(pc.trunc(numbers), numbers), pc.less(pc.abs(numbers), 2.0**53))
    return pc.coalesce(as_text(pc.if_else(is_whole, numbers, None)), text)


def whole_numbers(column: Column) -> Column | None:
    """A column of ids as integers, if they are all written as such."""
    if pa.types.is_signed_integer(column.type):
        return column.cast(pa.int64())
    text = comparable(column)
    if share(matches(text[:SAMPLE], r"^-?\d+$")) == 1:
        with suppress(pa.ArrowInvalid):
            numbers = text.cast(pa.int64())
            return numbers if share(pc.equal(as_text(numbers), text)) == 1 else None
    return None


def locate(columns: list[Column], ids: Column) -> np.ndarray:
    """For each of these columns, where its cells stand among `ids`, or UNKNOWN."""
    are_integers = all(pa.types.is_signed_integer(column.type) for column in columns)
    if are_integers and (numbers := whole_numbers(ids)) is not None:
        cells, ids = [column.cast(pa.int64()) for column in columns], numbers
    else:
        cells = list(map(comparable, columns))
        # Where 1 and 1.0 are both ids, they are two nodes.
        plain, own = comparable(ids), as_text(ids)
        if plain.equals(own) or pc.count_distinct(plain) == pc.count_distinct(own):
            ids = plain
        else:
            cells, ids = list(map(as_text, columns)), own
    places = pc.index_in(stacked(cells), ids, skip_nulls=True).fill_null(UNKNOWN)
    return np.asarray(places).reshape(len(columns), -1)
