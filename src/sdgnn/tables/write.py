"""Write a frame for a spreadsheet program, so that no text in it is run as a formula."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sdgnn import storage
from sdgnn.errors import SdgnnError

SHEET_ROWS = 1_048_575  # what Excel allows below a header
_CELL_LENGTH = 32_767

# Characters that XML cannot hold are spelled _x0007_ in a workbook, as is text that looks so.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def _defused(column: Any) -> Any:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type not in (pa.string(), pa.large_string()):
        return column
    formula = pc.match_substring_regex(column, r"^\s*[=+\-@]")
    number = pc.match_substring_regex(column, r"^[+-]\d+(\.\d+)?$")
    quoted = pc.utf8_replace_slice(column, 0, 0, "'")
    return pc.if_else(pc.and_not(formula, number), quoted, column)


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    """UTF-8 without the index, and with the byte-order mark by which Excel knows the encoding.

    Text that would start a formula gets an apostrophe in front.
    """
    table = pa.Table.from_pandas(frame, preserve_index=False)
    names = _defused(pa.array(table.column_names, pa.string())).to_pylist()
    with storage.atomic(path) as partial, partial.open("wb") as file:
        file.write(BOM_UTF8)
        pyarrow.csv.write_csv(pa.table(list(map(_defused, table.columns)), names), file)


def _values(column: pd.Series, path: Path) -> list[Any]:
    """A column as the Python values of its cells; a missing value is None."""
    if column.dtype == np.float32:  # 0.1, not 0.10000000149
        column = column.astype(str).astype(float)
    values = column.astype(object).where(column.notna(), None).tolist()
    for row, value in enumerate(values):
        if isinstance(value, str):
            values[row] = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
            if len(values[row]) > _CELL_LENGTH:
                raise SdgnnError(
                    f"Cannot write {path}: {value[:30]!r}… is longer than the "
                    f"{_CELL_LENGTH:,} characters that a cell holds."
                )
    return values


def write_xlsx(path: Path, frame: pd.DataFrame, bold: pd.DataFrame | None = None) -> None:
    """A workbook without the index, in which text stays text and numbers stay numbers.

    `bold` has the shape of `frame` and marks cells to set in bold. Rows beyond Excel's limit
    continue on further sheets.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    header = _values(pd.Series(list(frame.columns), dtype=object), path)
    columns = [_values(column, path) for _, column in frame.items()]
    marks = np.zeros(frame.shape, bool) if bold is None else np.asarray(bold, bool)
    book, heavy = Workbook(write_only=True), Font(bold=True)

    def cell(sheet: Any, value: Any, is_bold: bool) -> Any:
        if not is_bold and not (isinstance(value, str) and value.startswith(("=", "#"))):
            return value
        made = WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            made.data_type = "s"  # neither a formula nor an error code
        if is_bold:
            made.font = heavy
        return made

    for start in range(0, max(len(frame), 1), SHEET_ROWS):
        sheet = book.create_sheet(f"Sheet{start // SHEET_ROWS + 1}")
        sheet.freeze_panes = "A2"
        for number, (name, column) in enumerate(zip(header, columns, strict=True), 1):
            longest = max(len(str(value)) for value in [name, *column[:100]])
            sheet.column_dimensions[get_column_letter(number)].width = min(longest + 3, 50)
        sheet.append([cell(sheet, name, True) for name in header])
        for row in range(start, min(start + SHEET_ROWS, len(frame))):
            cells = zip(columns, marks[row].tolist(), strict=True)
            sheet.append([cell(sheet, column[row], mark) for column, mark in cells])
    with storage.atomic(path) as partial:
        book.save(partial)
