"""Read a column of text as numbers, however they are spelled, or say which cell is none."""

import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from sdgnn.tables.raw import (
    GAP_WORDS,
    SPELLED,
    TEXT,
    Column,
    RawTable,
    first,
    matches,
    sample,
    share,
    without,
)

_GLANCE = 20  # cells
_ZERO = pa.scalar("0", TEXT)
_INTEGER = r"^-?\d+$"
_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_DOUBTFUL = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 is a thousand or so in some places
# What was meant as a number, even if it is none: 1 234,5 or $12 or (3) or 5 kg.
_NUMBER_LIKE = r"(?i)^([^\pL\d]{0,3}\d[\d.,'\pZ]*(e[+-]?\d+)?[^\d]{0,4}|[+-]?inf)$"
_SIGNS = r"\pZ*[%\p{Sc}]\pZ*"  # per cent, or a currency


def looks_numeric(text: Column) -> bool:
    """Whether at least half of the values look like numbers, so that all should be."""
    return share(matches(without(sample(text), GAP_WORDS), _NUMBER_LIKE)) >= 0.5


def is_padded(text: Column) -> bool:
    """Whether there are whole numbers with leading zeros, which makes them codes."""
    return share(matches(sample(text), r"^0\d+$")) > 0


def _cast(text: Column) -> Column:
    """Plain numbers as integers where all are, and otherwise as floats."""
    if share(matches(sample(text), _INTEGER)) == 1:
        with suppress(pa.ArrowInvalid):
            return text.cast(pa.int64())
    return text.cast(pa.float64())


def _decimal_mark(table: RawTable, at: int, text: Column) -> str:
    """The mark under which every cell is a number, and means one thing."""
    fits = {mark: matches(text, pattern) for mark, pattern in SPELLED.items()}
    mark = max(fits, key=lambda mark: share(fits[mark]))
    if (row := first(pc.invert(fits[mark]))) is not None:
        raise table.error(row, at, f"{table.text(at)[row].as_py()[:60]!r} is not a plain number.")
    doubtful = matches(text, _DOUBTFUL)
    if (row := first(doubtful)) is None:
        return mark
    # Only a cell that fits one mark alone can tell what the doubtful ones mean.
    cell = text[row].as_py()
    mark_here = cell[-4]
    if share(fits["." if mark == "," else ","]) < 1:
        grouped = share(matches(text, rf"[{mark_here}]\d{{3}}[.,]")) > 0
        if mark_here == mark or grouped:
            return mark
    elif table.decimal_mark == mark_here:
        return mark_here
    raise table.error(
        row,
        at,
        f"the mark in {cell!r} may set off decimals or thousands. Leave out thousands "
        f"separators; if it is a decimal, write {cell}0.",
    )


def _respelled(table: RawTable, at: int, text: Column) -> Column:
    """Numbers as Python writes them."""
    text = without(text, GAP_WORDS)
    if share(matches(text, _PLAIN)) == 1:
        marked = text.filter(pc.match_substring(text, "."))
        if share(matches(marked, _DOUBTFUL)) < 1 or table.decimal_mark == ".":
            return text
    text = pc.replace_substring(text, "−", "-")
    signs = pc.unique(pc.replace_substring_regex(text.drop_null(), r"[^%\p{Sc}]", ""))
    if len(signs) == 1 and signs[0].as_py():  # the same sign in every cell is the column's unit
        text = pc.replace_substring_regex(text, _SIGNS, "")
    mark = _decimal_mark(table, at, text)
    digits = pc.replace_substring_regex(text, rf"^\+|[^-+\deE{mark}]", "")
    return pc.replace_substring(digits, ",", ".")


def plain_numbers(text: Column) -> Column | None:
    """The numbers of a column that needs no closer look, as most do not; otherwise None.

    Compiling a pattern takes Arrow longer than a short column, so Python looks at the first cells.
    """
    cells = {cell for cell in text[:_GLANCE].to_pylist() if cell}
    if not cells or not all(re.match(_PLAIN, cell) for cell in cells):
        return None
    with suppress(pa.ArrowInvalid):
        if any(not re.match(_INTEGER, cell) and not re.match(_DOUBTFUL, cell) for cell in cells):
            numbers = text.cast(pa.float64())
            return numbers if pc.all(pc.is_finite(numbers)).as_py() else None
        if all(re.match(_INTEGER, cell) for cell in cells):
            numbers = text.cast(pa.int64())
            zeros = pc.sum(pc.equal(text, _ZERO))
            return numbers if pc.sum(pc.starts_with(text, "0")) == zeros else None  # unless padded
    return None


def read_numbers(table: RawTable, at: int) -> Column:
    """A column as int64 or float64, with null for a gap."""
    column = table.columns[at]
    if pa.types.is_signed_integer(column.type):
        return column.cast(pa.int64())
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        numbers = column.cast(pa.float64())
    elif (numbers := plain_numbers(text := table.text(at))) is None:
        numbers = _cast(_respelled(table, at, text))
    if pa.types.is_floating(numbers.type) and not pc.all(pc.is_finite(numbers)).as_py():
        if (row := first(pc.is_inf(numbers))) is not None:
            raise table.error(row, at, f"{column[row].as_py()!r:.60} is not a usable number.")
        numbers = pc.if_else(pc.is_nan(numbers), None, numbers)
    return numbers
