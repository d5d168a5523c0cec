"""Features, edges and labels from arrays: .npy, SciPy's .npz, objects, or a grid of text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from sdgnn.errors import SdgnnError
from sdgnn.graphs.arrays import is_tensor, to_features
from sdgnn.graphs.graph import Matrix
from sdgnn.graphs.sparse_checks import require_well_formed
from sdgnn.sources.ids import is_scalar
from sdgnn.tables import limits
from sdgnn.tables.files import check_size, existing
from sdgnn.tables.header import is_number
from sdgnn.tables.numbers import looks_numeric, read_numbers
from sdgnn.tables.raw import RawTable, as_text, fold, to_column


def is_matrix(source: object) -> bool:
    if isinstance(source, str | Path):
        return Path(source).suffix.lower() in (".npy", ".npz")
    return isinstance(source, np.ndarray) or sparse.issparse(source) or is_tensor(source)


def _load(source: Any, role: str) -> tuple[str, Any]:
    """What to call an array in messages, and the array, memory-mapped if it is a dense file."""
    if not isinstance(source, str | Path):
        if sparse.issparse(source):
            require_well_formed(source, f"The {role} array")
        return f"The {role} array", source
    path = existing(source)
    try:
        if path.suffix.lower() == ".npy":
            return str(path), np.lib.format.open_memmap(path, "r")
        matrix = sparse.load_npz(path)
    except (BadZipFile, EOFError, KeyError, OSError, TypeError, ValueError) as error:
        raise SdgnnError(
            f"{path} is not an array from numpy.save or scipy.sparse.save_npz, or it holds "
            f"Python objects, which are never loaded ({error}). From an archive of "
            "numpy.savez, save each array on its own."
        ) from error
    require_well_formed(matrix, str(path))
    return str(path), matrix


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except SdgnnError as error:
        raise SdgnnError(f"{name}: {error}") from None


def matrix_features(source: Any) -> tuple[str, Matrix]:
    """A name for messages, and a row of finite float32 features for each node."""
    name, matrix = _load(source, "features")
    if not is_tensor(matrix):
        check_size(name, matrix.size, limits.VALUES, "values")
    with _naming(name):
        x = to_features(matrix)
    return name, x.copy() if isinstance(x, np.ndarray) and not x.flags.writeable else x


def _edge_rows(name: str, *columns: Any) -> RawTable:
    names = ["source", "target", "weight"][: len(columns)]
    return RawTable(name, names, list(map(to_column, columns)), np.arange(len(columns[0])))


def matrix_edges(source: Any, num_nodes: int) -> tuple[RawTable, bool]:
    """A row for each edge, and whether they are from an adjacency matrix, not 2 × E or E × 2."""
    name, matrix = _load(source, "edges")
    with _naming(name):
        # A tensor is an edge_index, even with two nodes and two edges.
        if matrix.shape == (num_nodes, num_nodes) and not (is_tensor(matrix) and num_nodes == 2):
            if isinstance(matrix, np.ndarray) and matrix.dtype.kind in "biuf":
                places = np.nonzero(matrix)  # without a dense copy in another type
                matrix = sparse.coo_array((matrix[places].astype(float), places), matrix.shape)
            entries = sparse.coo_array(to_features(matrix), copy=True)
            entries.eliminate_zeros()
            return _edge_rows(name, *entries.coords, entries.data), True
        if matrix.ndim != 2 or 2 not in matrix.shape or sparse.issparse(matrix):
            raise SdgnnError(
                f"its shape is {tuple(matrix.shape)}. With {num_nodes:,} nodes, expected an "
                f"adjacency matrix of {num_nodes} × {num_nodes}, or node numbers as 2 × E or E × 2."
            )
        pairs = to_array(matrix)
        return _edge_rows(name, *(pairs if len(pairs) == 2 else pairs.T)), False


def _is_grid(table: RawTable) -> bool:
    """Whether a table is about square and holds only numbers, beside any row names."""
    width = len(table.names)
    if width < 3 or abs(width - len(table)) > 1 or {"source", "from"} & {*map(fold, table.names)}:
        return False
    columns = (column for column in table.columns[1:] if column.null_count < len(column))
    return all(is_scalar(column) and looks_numeric(as_text(column[:10])) for column in columns)


def text_adjacency(table: RawTable, num_nodes: int) -> tuple[RawTable, str] | None:
    """If a table is an adjacency matrix: a row for each edge, and their `Parts.form`."""
    if not _is_grid(table):
        return None
    width, height = len(table.names), len(table)
    has_row_names = width == height + 1
    column_names = table.names[has_row_names:]
    row_names = table.text(0).to_pylist() if has_row_names else column_names
    if has_row_names and all(re.fullmatch(r"[VX]\d+", name) for name in column_names):
        column_names = row_names  # R's names for unnamed columns
    if has_row_names and {*row_names} != {*column_names}:
        if table.header_row and width == num_nodes and all(map(is_number, table.names)):
            return text_adjacency(table.headless(), num_nodes)  # its first row is no header
    elif has_row_names or width == height == num_nodes:
        cells = (read_numbers(table, at).fill_null(0) for at in range(has_row_names, width))
        values = np.stack(list(map(np.asarray, cells)), axis=1)
        if width == height == 3 and values.diagonal().any() and (values != values.T).any():
            return None  # three edges with their weights
        rows, columns = np.nonzero(values)
        by_position = not has_row_names and not table.header_row and is_number(table.names[0])
        named = to_column(row_names).take(rows), to_column(column_names).take(columns)
        table.note("read as an adjacency matrix.")
        edges = _edge_rows(
            table.source, *(rows, columns) if by_position else named, values[rows, columns]
        )
        edges = replace(edges, rows=table.rows[rows], notes=table.notes)
        return edges, "positions" if by_position else "table"
    if width < 5:
        return None
    raise SdgnnError(
        f"{table.source} looks like an adjacency matrix, but has {height:,} rows and {width:,} "
        f"columns for {num_nodes:,} nodes. Give it the nodes' ids as its header and its first "
        "column; or, if it is a table of edges, set `ends`."
    )


def to_array(values: Any) -> np.ndarray:
    """A dense NumPy array from a tensor, a sparse matrix or a list."""
    if is_tensor(values):
        values = values.detach().cpu().to_dense()
        return values.double().numpy() if "bfloat" in str(values.dtype) else values.numpy()
    return values.toarray() if sparse.issparse(values) else np.asarray(values)


def matrix_labels(source: Any, num_nodes: int) -> tuple[str, np.ndarray]:
    """A name for messages, and each node's label from a vector or one-hot rows; -1 is none."""
    name, labels = _load(source, "labels")
    labels = to_array(labels)
    if labels.ndim not in (1, 2) or len(labels) != num_nodes:
        raise SdgnnError(f"{name} has shape {labels.shape}, but there are {num_nodes:,} nodes.")
    if labels.ndim == 2 and labels.shape[1] != 1:
        counts = (labels != 0).sum(axis=1)
        if (counts > 1).any():
            row = (counts > 1).argmax()
            raise SdgnnError(
                f"{name}, row {row} (counting from 0): a node can have one label only."
            )
        labels = np.where(counts, (labels != 0).argmax(axis=1), -1)
    return name, labels.ravel()
