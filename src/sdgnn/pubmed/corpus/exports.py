"""The corpus for other programs: workbooks, and GraphML."""

import logging
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sdgnn import storage
from sdgnn.pubmed.batches import count_rows, read_batches
from sdgnn.pubmed.corpus.papers import PAPERS
from sdgnn.tables.write import SHEET_ROWS, write_xlsx

log = logging.getLogger("sdgnn")

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def _flat(table: pa.Table) -> pa.Table:
    """With each list as one text. Descriptors hold commas, but no semicolons."""
    columns = [
        pc.binary_join(column, "; ") if pa.types.is_list(column.type) else column
        for column in table.columns
    ]
    return pa.table(columns, names=table.column_names)


def write_workbook(parquet: Path, xlsx: Path) -> None:
    """The table as one sheet or, if it is too long for that, a line that says where it is."""
    if (rows := count_rows(parquet)) > SHEET_ROWS:
        note = f"The {rows:,} rows are more than a sheet holds. They are in {parquet.name}."
        log.warning("%s", note)
        write_xlsx(xlsx, pd.DataFrame({note: []}))
        return
    table = pa.concat_tables(map(_flat, read_batches(parquet)))
    whole_numbers = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype()}
    write_xlsx(xlsx, table.to_pandas(types_mapper=whole_numbers.get))


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string())
    column = pc.replace_substring_regex(column, _NOT_XML, " ")
    for character, entity in _ENTITIES.items():
        column = pc.replace_substring(column, character, entity)
    return column


def _write_lines(file: IO[str], *parts: str | pa.ChunkedArray) -> None:
    lines = pc.binary_join_element_wise(*parts, "\n", "", null_handling="replace")
    file.writelines(lines.to_pylist())


def write_graphml(papers: Path, links: Path, output: Path) -> None:
    """A node for each paper, with its columns, and an edge from each citing to each cited paper.

    Written a batch at a time: NetworkX would need the whole graph, at kilobytes a node.
    """
    types = {pa.int32(): "int", pa.int64(): "int", pa.float64(): "double"}
    names = {name: "label" if name == "title" else name for name in PAPERS.names if name != "pmid"}
    with storage.atomic(output) as partial, partial.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for column, name in names.items():
            kind = types.get(PAPERS.field(column).type, "string")
            file.write(f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n')
        file.write('<graph id="citations" edgedefault="directed">\n')
        for table in map(_flat, read_batches(papers)):
            # A missing value makes its whole element missing.
            data = [
                pc.binary_join_element_wise(
                    f'<data key="{name}">', _text(table[column]), "</data>", ""
                )
                for column, name in names.items()
            ]
            _write_lines(file, '<node id="', _text(table["pmid"]), '">', *data, "</node>")
        for table in read_batches(links):
            citing, cited = _text(table["citing"]), _text(table["cited"])
            _write_lines(file, '<edge source="', citing, '" target="', cited, '"/>')
        file.write("</graph>\n</graphml>\n")
