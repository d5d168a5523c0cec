"""Read a table from a file of any supported type, or from a DataFrame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sdgnn.errors import SdgnnError
from sdgnn.tables import limits
from sdgnn.tables.delimited import read_delimited
from sdgnn.tables.files import check_size, existing, format_of
from sdgnn.tables.raw import RawTable, plain_name, to_column
from sdgnn.tables.workbook import read_workbook

# Delimited text goes by many names (.dat, .cites, .edges), so it is these that are listed.
_NOT_TABLES = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".xml", ".html", ".pdf", ".zip"),
    *(".tar", ".bz2", ".xz", ".pkl", ".pickle", ".pt", ".mat", ".rds", ".rdata", ".feather", ".h5"),
    *(".mtx", ".dot", ".graphml", ".gexf", ".gml", ".net", ".paj"),
}


def _from_frame(frame: pd.DataFrame, source: str) -> RawTable:
    """An index counts as the first column, unless it is unnamed and only numbers the rows."""
    index = frame.index
    is_plain = not any(index.names) and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if is_plain else list(map(index.get_level_values, range(index.nlevels)))
    names = [*(level.name or "" for level in levels), *frame.columns]
    columns = [*levels, *(column for _, column in frame.items())]
    rows = np.arange(len(frame)) + 1
    categorical = frozenset(map(plain_name, frame.select_dtypes("category")))
    return RawTable(
        source,
        list(map(plain_name, names)),
        list(map(to_column, columns)),
        rows,
        categorical=categorical,
    )


def _read_parquet(path: Path) -> RawTable:
    try:
        with pq.ParquetFile(path) as file:
            meta = file.metadata
            size = sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups))
            check_size(path, size, limits.TABLE_BYTES, "bytes once unpacked")
            check_size(path, meta.num_rows * meta.num_columns, limits.VALUES, "cells")
            frame = file.read().to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise SdgnnError(f"{path} is not a readable Parquet file: {error}") from error
    return _from_frame(frame, str(path))


def read_table(source: Any, role: str, wanted: Sequence[str]) -> RawTable:
    """The table of `role`, whose header is likely to hold `wanted`.

    A number among `wanted` is a column's position, from 1, in a table without a header.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, f"The {role} table")
    if not isinstance(source, str | Path):
        raise SdgnnError(f"Cannot read the {role} from a {type(source).__name__}.")
    path, suffix = existing(source), format_of(source)
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(path, role, wanted)
    if suffix in (".parquet", ".pq"):
        return _read_parquet(path)
    if suffix in _NOT_TABLES:
        raise SdgnnError(
            f"{path}: cannot read the {role} from a {suffix} file. Save them as .csv, .tsv, .xlsx "
            "or .parquet."
        )
    return read_delimited(path, wanted)
