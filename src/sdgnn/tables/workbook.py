"""Read a table from an xlsx workbook."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa

from sdgnn.errors import SdgnnError
from sdgnn.tables import limits
from sdgnn.tables.files import check_size
from sdgnn.tables.header import HEAD, first_row, from_cells, is_header, named_row
from sdgnn.tables.raw import TEXT, RawTable, fold, listed

# openpyxl's streaming reader shows both of these as empty cells.
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


def _text(cell: Any) -> str:
    """A cell's value as text. A whole number keeps the zeros that a format such as 000 shows."""
    value = cell.value
    if isinstance(value, str):  # a control character is stored as its code, such as _x000D_
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value) if "_x" in value else value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, at which reading would stop
    for row in sheet.iter_rows():
        cells = list(map(_text, row))
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _choose_sheet(path: Path, book: Any, role: str, wanted: Sequence[str]) -> Any:
    """The sheet named after `role`, or else the only one that can be meant."""
    heads = {
        sheet.title: list(islice(_rows(sheet), HEAD))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    titles = (
        [title for title in heads if fold(title) == role]
        or [title for title, head in heads.items() if named_row(head, wanted) is not None]
        or [title for title, head in heads.items() if any(len(row) > 1 for row in head)]
        or [title for title, head in heads.items() if any(head)]
    )
    if not titles:
        raise SdgnnError(f"{path} is empty.")
    if len(titles) > 1:
        raise SdgnnError(
            f"{path} has several sheets that could hold the {role}: {listed(titles)}. "
            f"Rename the right one to {role!r}."
        )
    return book[titles[0]]


def _fill_hidden(source: str, xml: bytes, cells: list[list[str]]) -> None:
    """Give a cell that is merged downwards to each of its rows; refuse a formula without value."""
    from openpyxl.utils import range_boundaries

    if found := _UNCALCULATED.search(xml):
        raise SdgnnError(
            f"{source}, cell {found[1].decode()}: a formula that was never calculated. Open the "
            "workbook in a spreadsheet program and save it, or enter the cell as text."
        )
    for span in _MERGED.findall(xml):
        column, top, _, bottom = range_boundaries(span.decode())
        if top <= len(cells) and column <= len(cells[top - 1]):
            for row in filter(None, cells[top:bottom]):
                row += [""] * (column - len(row))
                row[column - 1] = cells[top - 1][column - 1]


def read_workbook(path: Path, role: str, wanted: Sequence[str]) -> RawTable:
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_size(path, size, limits.XML_BYTES, "bytes once unpacked")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and features we do not read
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheet = _choose_sheet(path, book, role, wanted)
            source = f"{path}, sheet {sheet.title!r}" if len(book.sheetnames) > 1 else str(path)
            cells = list(_rows(sheet))
            with sheet._get_source() as xml:
                _fill_hidden(source, xml.read(), cells)
    except SdgnnError:
        raise
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise SdgnnError(f"{path} is not a readable xlsx workbook: {error}") from error
    at = first_row(source, cells[:HEAD], wanted)
    used = [row for row in range(at, len(cells)) if cells[row]]
    columns = [
        pa.chunked_array([column[1:]], TEXT)
        for column in zip_longest(*(cells[row] for row in used), fillvalue="")
    ]
    has_header = is_header(cells[at], cells[at + 1 : HEAD], wanted)
    return from_cells(source, cells, at, columns, np.array(used[1:], int) + 1, has_header)
