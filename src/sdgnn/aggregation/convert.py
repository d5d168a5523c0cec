"""Change between dense and sparse, writing out Jumping Knowledge's column prefixes on the way."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from sdgnn.aggregation.memory import new_sparse
from sdgnn.aggregation.row_kernel import RowKernel
from sdgnn.aggregation.rows import DenseRows, SparseRows, dense_row, row_cost, rows, span
from sdgnn.graphs.arrays import csr
from sdgnn.ops.intrinsics import CHUNK, pack_nonzero


@RowKernel
def _count_nonzero(
    start: int, stop: int, h: DenseRows, widths: np.ndarray, counts: np.ndarray
) -> None:
    for v in range(start, stop):
        row, done, in_prefix, counts[v] = dense_row(h, v), 0, np.int64(0), 0
        for width in widths:
            part, found = row[done:width], np.int32(0)
            for c in range(len(part)):
                found = np.int32(found + (part[c] != 0))
            done, in_prefix = width, in_prefix + found
            counts[v] += in_prefix


@RowKernel
def _pack_rows(start: int, stop: int, h: DenseRows, widths: np.ndarray, out: SparseRows) -> None:
    for v in range(start, stop):
        row, at, shift = dense_row(h, v), out.indptr[v], 0
        for width in widths:
            for c in range(0, width - CHUNK + 1, CHUNK):
                at += pack_nonzero(row, c, out, at, shift)
            for c in range(width - width % CHUNK, width):
                if row[c] != 0:
                    out.indices[at], out.data[at] = c + shift, row[c]
                    at += 1
            shift += width


@RowKernel
def _unpack_rows(start: int, stop: int, h: SparseRows, widths: np.ndarray, out: np.ndarray) -> None:
    for v in range(start, stop):
        row = out[v]
        for width in widths:
            for p in span(h, v):
                if h.indices[p] >= width:
                    break
                row[h.indices[p]] = h.data[p]
            row = row[width:]


def to_sparse(matrix: np.ndarray, widths: Sequence[int]) -> csr_array:
    """The concatenation of `matrix[:, :width]` for each of the ascending `widths`."""
    h, each, prefixes = rows(matrix), np.arange(len(matrix) + 1), np.array(widths, np.int64)
    counts = np.empty(len(matrix), np.int64)
    _count_nonzero(each, row_cost(h), h, prefixes, counts)
    out = new_sparse(counts, sum(widths))
    _pack_rows(each, row_cost(h), h, prefixes, out)
    return csr(out.data, out.indices.view(np.int32), out.indptr, out.width)


def to_dense(matrix: csr_array, widths: Sequence[int]) -> np.ndarray:
    """The concatenation of `matrix[:, :width]` for each of `widths`."""
    out = np.zeros((matrix.shape[0], sum(widths)), np.float32)
    each, prefixes = np.arange(len(out) + 1), np.array(widths, np.int64)
    _unpack_rows(each, out.shape[1] // 4 + 1, rows(matrix), prefixes, out)
    return out
