"""Refuse a malformed sparse matrix. SciPy and torch trust its indices, and crash on wrong ones."""

from typing import Any

import numpy as np

from sdgnn.errors import SdgnnError


def _require_within(indices: Any, size: int, what: str) -> None:
    indices = np.asarray(indices)
    if indices.size and indices.dtype.kind not in "iu":
        raise ValueError(f"its {what} numbers are not integers")
    if indices.size and not 0 <= indices.min() <= indices.max() < size:
        wrong = indices[(indices < 0) | (indices >= size)][0]
        raise ValueError(f"it names {what} {wrong}, outside its {size} {what}s")


def _check_compressed(
    indptr: np.ndarray, indices: np.ndarray, values: int, lines: int, size: int, what: str
) -> None:
    """`indptr` cuts `indices` into `lines` runs; an index names one of `size` rows or columns."""
    if indptr.shape != (lines + 1,) or indptr.dtype.kind not in "iu":
        raise ValueError(f"its index pointer must be {lines + 1} integers")
    if indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("its index pointer must start at 0 and never decrease")
    if indices.shape != (values,) or indptr[-1] > values:
        raise ValueError(
            f"it points to {indptr[-1]} entries, but has {indices.size} indices and {values} values"
        )
    _require_within(indices[: indptr[-1]], size, what)


def _check_blocks(
    indptr: np.ndarray,
    indices: np.ndarray,
    values_shape: tuple[int, ...],
    shape: tuple[int, ...],
    layout: str,
) -> None:
    """Check a matrix in the layout `csr`, `csc`, `bsr` or `bsc`."""
    count, *block = values_shape
    if len(block) != (2 if layout.startswith("b") else 0):
        raise ValueError(f"its values have the shape {values_shape}")
    height, width = block or (1, 1)
    if not (height and width) or shape[0] % height or shape[1] % width:
        raise ValueError(f"its blocks of {height} × {width} do not tile it")
    rows, columns, prefix = shape[0] // height, shape[1] // width, "block " if block else ""
    if layout.endswith("r"):
        _check_compressed(indptr, indices, count, rows, columns, prefix + "column")
    else:
        _check_compressed(indptr, indices, count, columns, rows, prefix + "row")


def _check_coordinates(coordinates: Any, values_shape: tuple[int, ...], shape: Any) -> None:
    for indices, size, what in zip(coordinates, shape, ("row", "column"), strict=True):
        if len(values_shape) != 1 or np.shape(indices) != values_shape:
            raise ValueError(f"it has {np.size(indices)} {what} numbers for {values_shape} values")
        _require_within(indices, size, what)


def _check_scipy(matrix: Any) -> None:
    """The format `dok` needs no check: it is converted through SciPy's checked `coo`."""
    if matrix.format in ("csr", "csc", "bsr"):
        _check_blocks(matrix.indptr, matrix.indices, matrix.data.shape, matrix.shape, matrix.format)
    elif matrix.format == "coo":
        _check_coordinates(matrix.coords, matrix.data.shape, matrix.shape)
    elif matrix.format == "dia":
        offsets = matrix.offsets
        if matrix.data.ndim != 2 or not len(matrix.data) == offsets.size == len(set(offsets.flat)):
            raise ValueError("it needs a row of values for each of its different offsets")
    elif matrix.format == "lil":
        lengths = list(map(len, matrix.rows))
        if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
            raise ValueError("its lists of columns and of values differ in length")
        _require_within(
            [column for row in matrix.rows for column in row], matrix.shape[1], "column"
        )


def _check_torch(tensor: Any) -> None:
    layout = str(tensor.layout).removeprefix("torch.sparse_")
    if layout == "coo":
        indices = tensor._indices().numpy()  # torch's documented way, as `coalesce` may crash
        for axis, size, what in zip(indices, tensor.shape, ("row", "column"), strict=False):
            _require_within(axis, size, what)
        return
    if layout.endswith("r"):
        indptr, indices = tensor.crow_indices(), tensor.col_indices()
    else:
        indptr, indices = tensor.ccol_indices(), tensor.row_indices()
    values_shape = tuple(tensor.values().shape)
    _check_blocks(indptr.numpy(), indices.numpy(), values_shape, tensor.shape, layout)


def require_well_formed(matrix: Any, name: str) -> None:
    """Check a SciPy sparse matrix, or a sparse tensor on the CPU, before anything else reads it."""
    if matrix.ndim != 2:
        raise SdgnnError(f"{name} must have two dimensions; got shape {tuple(matrix.shape)}.")
    try:
        (_check_torch if hasattr(matrix, "layout") else _check_scipy)(matrix)
    except ValueError as error:
        raise SdgnnError(f"{name} is a malformed sparse matrix: {error}.") from None
