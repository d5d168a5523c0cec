"""How kernels see a matrix, so that one algorithm serves dense and sparse features.

Indices are unsigned wherever they address memory, which spares numba's test for negative ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import overload
from scipy.sparse import csr_array

from sdgnn.ops.compiler import BARE, helper
from sdgnn.ops.intrinsics import is_instance, prefetch


class DenseRows(NamedTuple):
    """Row v is `data[v * stride:][:width]`: a window of columns in a wider matrix."""

    data: np.ndarray
    stride: int
    width: int


class SparseRows(NamedTuple):
    """CSR with sorted rows."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    width: int


class Neighbours(NamedTuple):
    """Node v's list is `indices[indptr[v]:indptr[v + 1]]`."""

    indptr: np.ndarray
    indices: np.ndarray


Rows = DenseRows | SparseRows


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view. Inputs are always passed so, or a read-only one would compile anew."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def neighbours(matrix: csr_array) -> Neighbours:
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return Neighbours(matrix.indptr.astype(np.int64), frozen(indices))


def sparse_rows(matrix: csr_array) -> SparseRows:
    return SparseRows(*neighbours(matrix), frozen(matrix.data), int(matrix.shape[1]))


def rows(matrix: np.ndarray | csr_array, start: int = 0, width: int | None = None) -> Rows:
    """`matrix` for reading; of a dense one, `width` columns from `start`."""
    columns = int(matrix.shape[1])
    if isinstance(matrix, np.ndarray):
        return DenseRows(frozen(matrix.reshape(-1)[start:]), columns, width or columns)
    return sparse_rows(matrix)


def row_cost(h: Rows) -> int:
    """Roughly the operations that reading one row takes."""
    if isinstance(h, DenseRows):
        return h.width // 8 + 8
    return 2 * len(h.data) // max(len(h.indptr) - 1, 1) + 8


def longest(indptr: np.ndarray) -> int:
    return int(np.diff(indptr).max(initial=1))


def by_layout(dense: Callable[..., Any], sparse: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels that is `dense` or `sparse`, as its first argument is."""

    def function(*arguments: Any) -> Any:
        raise NotImplementedError("Only compiled code can call this.")

    @overload(function, jit_options=BARE, strict=False)
    def _choose(*arguments: Any) -> Any:
        return dense if is_instance(arguments[0], DenseRows) else sparse

    return function


@njit(inline="always")
def dense_row(h: DenseRows, node: int) -> np.ndarray:
    start = np.int64(node) * h.stride
    return h.data[start : start + h.width]


@helper
def span(h: SparseRows | Neighbours, node: int) -> range:
    return range(np.uint64(h.indptr[node]), np.uint64(h.indptr[np.int64(node) + 1]))


def _prefetch_dense(h: DenseRows, node: int) -> None:
    """Ask for a row's first cache lines; the processor follows on by itself."""
    for c in range(0, min(h.width, 256), 16):
        prefetch(h.data, np.int64(node) * h.stride + c)


def _prefetch_sparse(h: SparseRows, node: int) -> None:
    for p in range(h.indptr[node], h.indptr[node] + 64, 16):
        prefetch(h.indices, p)
        prefetch(h.data, p)


prefetch_row = by_layout(_prefetch_dense, _prefetch_sparse)


@helper
def sort_groups(
    nodes: np.ndarray, labels: np.ndarray, members: np.ndarray, bounds: np.ndarray
) -> int:
    """Order `nodes` by label, without noise (-1), and return the number of labels.

    Group g, which may be empty, is then `members[bounds[g]:bounds[g + 1]]`.
    """
    groups = 0
    for label in labels:
        groups = max(groups, label + 1)
    for group in range(groups + 2):
        bounds[group] = 0
    for label in labels:
        bounds[label + 2] += label >= 0
    for group in range(groups):
        bounds[group + 2] += bounds[group + 1]
    for i in range(len(nodes)):
        if labels[i] >= 0:
            members[bounds[labels[i] + 1]] = nodes[i]
            bounds[labels[i] + 1] += 1
    return groups


def group_scratch(size: int) -> tuple[np.ndarray, np.ndarray]:
    """`members` and `bounds` for `sort_groups`, for lists of up to `size` nodes."""
    return np.empty(size, np.uint32), np.empty(size + 2, np.int64)
