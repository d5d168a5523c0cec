"""What the two `sgcn` strategies add: the smoothed input and the two-hop neighbourhoods."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from sdgnn.aggregation.convert import to_dense
from sdgnn.aggregation.memory import require_memory
from sdgnn.aggregation.options import Options
from sdgnn.aggregation.pooling import pool_sparse
from sdgnn.aggregation.row_kernel import HaltingKernel, RowKernel
from sdgnn.aggregation.rows import (
    DenseRows,
    Neighbours,
    dense_row,
    frozen,
    neighbours,
    row_cost,
    rows,
    span,
    sparse_rows,
)
from sdgnn.graphs.arrays import csr, normalised
from sdgnn.graphs.graph import Matrix
from sdgnn.ops.intrinsics import is_set


@RowKernel
def _smooth(
    start: int, stop: int, h: DenseRows, graph: Neighbours, weights: np.ndarray, out: np.ndarray
) -> None:
    """The product of a sparse matrix and `h`, three rows to a pass."""
    zero = np.float32(0)
    for v in range(start, stop):
        first, last, target = graph.indptr[v], graph.indptr[v + 1] - 1, out[v]
        for i in range(first, last + 1, 3):
            j, k = min(i + 1, last), min(i + 2, last)
            a, wa = dense_row(h, graph.indices[i]), weights[i]
            b, wb = dense_row(h, graph.indices[j]), weights[j] if j > i else zero
            c, wc = dense_row(h, graph.indices[k]), weights[k] if k > j else zero
            if i == first:
                for at in range(h.width):
                    target[at] = wa * a[at] + wb * b[at] + wc * c[at]
            else:
                for at in range(h.width):
                    target[at] += wa * a[at] + wb * b[at] + wc * c[at]


def _scaled(x: csr_array, factors: np.ndarray) -> csr_array:
    data = x.data * np.repeat(factors.astype(np.float32), np.diff(x.indptr))
    return csr(data, x.indices, x.indptr, x.shape[1])


def _smooth_sparse(x: csr_array, graph: Neighbours) -> csr_array:
    """S = D^1/2 M D^-1/2, where M takes the mean over a node and its neighbours."""
    root, labels = np.sqrt(np.diff(graph.indptr)), np.zeros(len(graph.indices), np.int32)
    h = sparse_rows(_scaled(x, 1 / root))
    return _scaled(pool_sparse(h, graph, labels, Options(activation="none"), []), root)


def smooth(x: Matrix, adjacency: csr_array, steps: int, dense: bool) -> Matrix:
    """S applied to `x`, `steps` times. Sparse `x` gives a dense result if `dense` asks for it."""
    if steps:
        s = normalised(adjacency)
        graph = neighbours(s)
    while steps and not isinstance(x, np.ndarray):
        x, steps = _smooth_sparse(x, graph), steps - 1
        if dense:
            break
    if dense and not isinstance(x, np.ndarray):
        x = to_dense(x, [x.shape[1]])
    for _ in range(steps):
        h, x = rows(x), np.empty(x.shape, np.float32)
        _smooth(graph.indptr, row_cost(h), h, graph, s.data, x)
    return x


@HaltingKernel
def _list_two_hops(
    start: int,
    stop: int,
    halt: np.ndarray,
    graph: Neighbours,
    indptr: np.ndarray,
    indices: np.ndarray,
    seen_by: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill `indices`. If that is empty, set `indptr[v + 1]` to the length of v's list."""
    for v in range(start, stop):
        if is_set(halt):
            return
        count, stamp = np.uint64(0), np.uint32(v + 1)
        for entry in span(graph, v):
            for second in span(graph, graph.indices[entry]):
                found[count] = w = graph.indices[second]
                count += np.uint64(seen_by[w] != stamp)
                seen_by[w] = stamp
            if count == len(seen_by):
                break
        if len(indices):
            for i in range(np.int64(count)):
                indices[indptr[v + 1] - 1 - i] = found[i]
        else:
            indptr[v + 1] = count


def two_hop(adjacency: csr_array) -> Neighbours:
    """Each node's list of the nodes within two hops, itself included."""
    size = adjacency.shape[0]
    looped = adjacency + eye_array(size, dtype=bool, format="csr")
    pairs = int(np.minimum(looped @ np.diff(looped.indptr).astype(np.int64), size).sum())
    require_memory(
        8 * pairs,
        f"The two-hop neighbourhoods, up to {pairs:,} pairs of nodes,",
        "Use the strategy sgcn, which needs none.",
    )
    graph = neighbours(looped)

    def scratch() -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(size, np.uint32), np.empty(size + 1, np.uint32)

    indptr = np.zeros(size + 1, np.int64)
    _list_two_hops(graph.indptr, 32, graph, indptr, np.empty(0, np.uint32), scratch=scratch)
    np.cumsum(indptr, out=indptr)
    indices = np.empty(indptr[-1], np.uint32)
    _list_two_hops(graph.indptr, 32, graph, indptr, indices, scratch=scratch)
    return Neighbours(indptr, frozen(indices))
