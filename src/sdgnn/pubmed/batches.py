"""Stored Parquet files that are too large to hold, written and read a part at a time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sdgnn import storage


def write_batches(
    path: Path, schema: pa.Schema, tables: Iterable[pa.Table], meta: storage.Meta
) -> None:
    """`storage.write_parquet` for a stream of tables."""
    schema = schema.with_metadata({"sdgnn": json.dumps({"format": storage.FORMAT, **meta})})
    with (
        storage.atomic(path) as partial,
        pq.ParquetWriter(partial, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        for table in filter(len, tables):
            writer.write_table(table)


def count_rows(path: Path) -> int:
    with storage.reading(path):
        return pq.read_metadata(path).num_rows


def read_batches(path: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """The tables that `write_batches` was given, or else one without rows."""
    storage.read_meta(path)
    with storage.reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        if file.num_row_groups == 0:
            yield file.read(columns)
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns)
