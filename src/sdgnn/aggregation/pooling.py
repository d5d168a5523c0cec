"""One SDGNN layer (Eq. 9): act([h(v), fuse(the mean of h over each group of v)])."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from sdgnn.aggregation.memory import new_sparse
from sdgnn.aggregation.options import Options
from sdgnn.aggregation.row_kernel import HaltingKernel
from sdgnn.aggregation.row_ops import (
    Sums,
    add_rows,
    copy_row,
    new_sums,
    pad_row,
    prefix_length,
    raise_to_row,
    raise_to_total,
    row_start,
    write_peak,
)
from sdgnn.aggregation.rows import (
    DenseRows,
    Neighbours,
    Rows,
    SparseRows,
    group_scratch,
    longest,
    prefetch_row,
    row_cost,
    sort_groups,
    span,
)
from sdgnn.graphs.arrays import csr
from sdgnn.ops.intrinsics import is_set


@HaltingKernel
def _pool(
    start: int,
    stop: int,
    halt: np.ndarray,
    whole: Rows,
    half: Rows,
    graph: Neighbours,
    labels: np.ndarray,
    earlier: np.ndarray,
    use_max: bool,
    floor: float,
    copies: np.ndarray,
    out: Rows,
    has_zeros: np.ndarray,
    members: np.ndarray,
    bounds: np.ndarray,
    sums: Sums,
) -> None:
    for v in range(start, stop):
        if is_set(halt):
            return
        ahead = graph.indptr[v + 1]
        for u in graph.indices[ahead : min(graph.indptr[min(v + 2, stop)], ahead + 16)]:
            prefetch_row(half if len(earlier) else whole, u)
        at, shift = row_start(out, v), np.int64(0)
        for width in copies:
            at = copy_row(whole, v, width, floor, out, at, shift)
            shift += width
        first, last = graph.indptr[v], graph.indptr[v + 1]
        unchanged, h = len(earlier) > 0, whole
        for entry in range(first, last if unchanged else first):
            unchanged &= labels[entry] == earlier[entry]
        if unchanged:
            h, at = half, copy_row(half, v, half.width, floor, out, at, shift)
        count = sort_groups(graph.indices[first:last], labels[first:last], members, bounds)
        if bounds[count] <= 1:
            only = np.int64(members[0]) if bounds[count] else v
            copy_row(h, only, h.width, floor, out, at, shift)
            continue
        groups, pooled = np.int64(0), members[: bounds[count]]
        for g in range(count):
            groups += bounds[g] < bounds[g + 1]
        for g in range(count):
            group, leads = members[bounds[g] : bounds[g + 1]], bounds[g] == 0
            if use_max and len(group) == 1 and len(sums.cover) == 0:
                raise_to_row(h, group[0], leads, sums)
            elif len(group):
                scale = 1 / len(group) if use_max else 1 / (len(group) * groups)
                add_rows(h, group, scale, use_max or leads, sums)
                if use_max or g == count - 1:
                    raise_to_total(h, group if use_max else pooled, leads or not use_max, sums)
        at = write_peak(h, pooled, sums, groups if use_max else 1, floor, out, at, shift)
        if pad_row(out, v, at):
            has_zeros[0] = True


@HaltingKernel
def _count_entries(
    start: int,
    stop: int,
    halt: np.ndarray,
    h: SparseRows,
    graph: Neighbours,
    labels: np.ndarray,
    copies: np.ndarray,
    counts: np.ndarray,
    seen_by: np.ndarray,
) -> None:
    for v in range(start, stop):
        if is_set(halt):
            return
        count, stamp = 0, np.uint32(v + 1)
        for width in copies:
            count += prefix_length(h, v, width)
        first, last = graph.indptr[v], graph.indptr[v + 1]
        if last - first <= 1:
            count += prefix_length(
                h, np.int64(graph.indices[first]) if last > first else v, h.width
            )
        else:
            for entry in range(first, last):
                if labels[entry] >= 0:
                    for p in span(h, graph.indices[entry]):
                        count += seen_by[h.indices[p]] != stamp
                        seen_by[h.indices[p]] = stamp
        counts[v] = count


def pool(
    h: Rows,
    graph: Neighbours,
    labels: np.ndarray,
    options: Options,
    copies: Sequence[int],
    out: Rows,
    earlier: np.ndarray | None = None,
) -> bool:
    """Write to each row of `out` the node's own first columns, then its fused groups.

    Args:
        labels: the group of each entry of `graph`, or -1 to leave it out.
        copies: the widths of the prefixes of h(v) to write first; `[h.width]` gives Eq. 9.
        earlier: the groups of the layer before, if a dense h is [g, fuse(g)] with those groups.
            A node that keeps them has fuse(h) = [fuse(g), fuse(fuse(g))], and reads half as much.

    Returns:
        Whether a sparse `out` may hold zeros, left by ReLU or by means that cancel.
    """
    floor = np.float32(0 if options.activation == "relu" else -np.inf)
    least = h.data.min(initial=1) if isinstance(h, SparseRows) else 1
    signed = bool(least < 0 and floor < 0)
    size, has_zeros = longest(graph.indptr), np.array([least <= 0])
    half = h
    if earlier is not None and isinstance(h, DenseRows):
        half = DenseRows(h.data[h.width // 2 :], h.stride, h.width // 2)
    _pool(
        graph.indptr,
        2 * row_cost(h),
        h,
        half,
        graph,
        labels,
        labels[:0] if half is h else earlier,
        options.fusion == "max",
        floor,
        np.array(copies, np.int64),
        out,
        has_zeros,
        scratch=lambda: (*group_scratch(size), new_sums(h.width, signed)),
    )
    return bool(has_zeros[0])


def pool_sparse(
    h: SparseRows, graph: Neighbours, labels: np.ndarray, options: Options, copies: Sequence[int]
) -> csr_array:
    """`pool` into a new matrix of the size needed."""
    counts = np.empty(len(graph.indptr) - 1, np.int64)
    _count_entries(
        graph.indptr,
        row_cost(h),
        h,
        graph,
        labels,
        np.array(copies, np.int64),
        counts,
        scratch=lambda: (np.zeros(h.width, np.uint32),),
    )
    out = new_sparse(counts, sum(copies) + h.width)
    has_zeros = pool(h, graph, labels, options, copies, out)
    result = csr(out.data, out.indices.view(np.int32), out.indptr, out.width)
    if has_zeros:
        result.eliminate_zeros()
    return result
