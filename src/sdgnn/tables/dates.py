"""Read a column of text as dates and times."""

import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from sdgnn.tables.raw import GAP_WORDS, Column, RawTable, first, matches, sample, share, without

_YEAR_FIRST = r"^\d{4}[-/.]\d\d?[-/.]\d\d?([ T]|$)"
_IN_DIGITS = r"^(\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d)(,? |$)"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_IN_WORDS = rf"(?i)^(\w{{3,9}},? )?(\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? )\d\d(\d\d)?( \d|,|$)"


def looks_like_dates(text: Column) -> bool:
    cells = without(sample(text), GAP_WORDS)
    return share(matches(cells, f"{_YEAR_FIRST}|{_IN_DIGITS}|{_IN_WORDS}")) > 0.5


def _parse(cells: pd.Series, day_first: bool) -> pd.Series:
    """Dates in UTC, or NaT. Those in digits must all have day and month in the same order."""
    in_digits = cells.str.match(_IN_DIGITS)
    with warnings.catch_warnings(action="ignore"):  # that a date does not fit `dayfirst`
        layout = guess_datetime_format(cells.iloc[0], dayfirst=day_first and in_digits.iloc[0])
    dates = pd.to_datetime(cells, format=layout or "ISO8601", utc=True, errors="coerce")
    if dates.isna().any():  # slower, as each cell has a layout of its own
        others = cells[dates.isna()]
        parsed = pd.to_datetime(
            others, format="mixed", dayfirst=day_first, utc=True, errors="coerce"
        )
        dates = dates.dt.as_unit("us").fillna(parsed.dt.as_unit("us"))
    leading = cells[in_digits].str.extract(r"^(\d+)")[0].astype(int)
    expected = (dates.dt.day if day_first else dates.dt.month)[in_digits]
    return dates.mask((leading != expected).reindex(cells.index, fill_value=False))


def read_dates(table: RawTable, at: int) -> Column:
    """A column as timestamps in UTC. The order of day and month must show in the dates."""
    text = without(table.text(at), GAP_WORDS)
    if share(matches(sample(text), r"^\d{4}-\d\d-\d\d([ T][\d:.]+)?$")) == 1:
        try:
            return text.cast(pa.timestamp("us"))
        except pa.ArrowInvalid:
            pass
    distinct = pc.unique(text.drop_null())
    cells = distinct.to_pandas()
    orders = [False]
    if share(matches(distinct, _IN_DIGITS)):
        orders = [True] if share(matches(distinct, r"^\d\d?\.")) else [False, True]
    readings = sorted((_parse(cells, order) for order in orders), key=lambda d: d.isna().sum())
    best = readings[0]
    if best.isna().any():
        cell, problem = cells[best.isna()].iloc[0], "is not a date like the others"
    elif readings[-1].notna().all() and (differs := best != readings[-1]).any():
        cell, problem = cells[differs].iloc[0], "may have the day or the month first"
    else:
        return pa.array(best.dt.tz_localize(None)).take(pc.index_in(text, distinct))
    advice = "Write dates as 2024-12-31."
    raise table.error(first(pc.equal(text, cell)), at, f"{cell[:60]!r} {problem}. {advice}")
