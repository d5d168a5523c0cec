"""Find a table among the cells of a text file or a sheet: its title, its header and its rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from sdgnn.errors import SdgnnError
from sdgnn.tables.raw import GAP_WORDS, Column, RawTable, fold, listed, plain_name, tidy

HEAD = 100  # rows within which the header is looked for
Rows = Sequence[Sequence[str]]

_HEADINGS = {"id", "name", "label", "source", "target"}


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", cell.strip()))


def named_row(head: Rows, wanted: Sequence[str]) -> int | None:
    """The first row that holds all of the `wanted` column names. A number may be any cell."""
    names = {fold(plain_name(name)) for name in wanted if not name.isdigit()}
    found = (at for at, row in enumerate(head) if names <= {fold(plain_name(c)) for c in row})
    return next(found, None) if names else None


def first_row(source: str, head: Rows, wanted: Sequence[str]) -> int:
    """Where the table starts among a file's first rows. What stands above it is a title."""
    filled = [sum(map(bool, map(str.strip, row))) for row in head]
    if not any(filled):
        raise SdgnnError(f"{source} is empty.")
    # A title has one cell. With no names to go by, two cells may be a headerless table's data.
    least = min(2, max(filled))
    candidates = [row if filled[at] >= least else [] for at, row in enumerate(head)]
    header = named_row(candidates, wanted)
    return next(at for at, row in enumerate(candidates) if row) if header is None else header


def is_header(top: Sequence[str], below: Rows, wanted: Sequence[str]) -> bool:
    """Whether a table's `top` row names its columns, to judge by the rows `below` it."""
    names = {fold(plain_name(cell)) for cell in top}
    numbered = [name for name in wanted if name.isdigit() and 0 < int(name) <= len(top)]
    if names & (_HEADINGS | {fold(name) for name in wanted if name not in numbered}):
        return True
    for at, cell in enumerate(top):
        cells = [row[at] for row in below if at < len(row) and row[at].strip()]
        is_word = cell.strip() not in ("", *GAP_WORDS) and not is_number(cell)
        if is_word and cells and all(map(is_number, cells)):
            return True
    if not top[0].strip() and all(cell.strip() for cell in top[1:]):
        return True  # the corner above a column of row names
    return not numbered and not any(map(is_number, top))


def _is_repeated_header(table: RawTable) -> Column:
    """The rows that repeat the header, as where two files were joined."""
    named = [at for at, name in enumerate(table.names) if name][:3]
    return reduce(pc.and_, (pc.equal(table.columns[at], table.names[at]) for at in named))


def from_cells(
    source: str,
    head: Rows,
    top: int,
    columns: Sequence[Column],
    rows: np.ndarray,
    has_header: bool,
) -> RawTable:
    """A table from the row `head[top]` and the columns of text below it.

    Empty rows, and empty columns without a name, are dropped.
    """
    header = [*map(plain_name, head[top]), *[""] * (len(columns) - len(head[top]))]
    cells = list(map(tidy, columns))
    used = [at for at, column in enumerate(cells) if header[at] or column.null_count < len(column)]
    if not has_header:  # a column keeps its number
        used = list(range(used[0], used[-1] + 1))
    table = RawTable(source, [header[at] for at in used], [cells[at] for at in used], rows, top + 1)
    if title := [" ".join(row).strip() for row in head[:top] if "".join(row).strip()]:
        table.note(f"skipped above the table: {listed(title, 3)}.")

    keep = np.asarray(reduce(pc.or_, map(pc.is_valid, table.columns)), bool)
    if has_header and not any(map(is_number, table.names)) and {*map(fold, header)} & _HEADINGS:
        keep = keep & ~np.asarray(_is_repeated_header(table).fill_null(False), bool)
    count = int(keep.sum())
    if keep[:count].all():  # nothing need be copied
        table = replace(table, columns=[c[:count] for c in table.columns], rows=rows[:count])
    else:
        table = table.take(np.flatnonzero(keep))
    return table if has_header else table.headless()
