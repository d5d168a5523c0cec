"""Reassignment: move every neighbour to the group whose mean is nearest."""

import numpy as np

from sdgnn.aggregation.row_kernel import HaltingKernel
from sdgnn.aggregation.rows import (
    DenseRows,
    Neighbours,
    Rows,
    SparseRows,
    by_layout,
    dense_row,
    group_scratch,
    longest,
    prefetch_row,
    row_cost,
    sort_groups,
    span,
)
from sdgnn.ops.compiler import helper
from sdgnn.ops.intrinsics import is_set

RELATIVE_TIE, ABSOLUTE_TIE = 1e-5, 1e-9
LANES = 4  # centres compared with a row in one pass over it


def _dense_distances(
    h: DenseRows,
    members: np.ndarray,
    bounds: np.ndarray,
    movers: np.ndarray,
    table: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out[i, g]` with the squared distance from mover i to the mean of group g."""
    width, lanes = h.width, len(bounds) - 1
    total, centres = table[:width], table[width:].view(np.float32)
    for lane in range(lanes):
        group = members[bounds[lane] : bounds[lane + 1]]
        for c in range(width):
            total[c] = 0
        for u in group:
            row = dense_row(h, u)
            for c in range(width):
                total[c] += row[c]
        centre, scale = centres[lane * width :], 1 / max(len(group), 1)
        for c in range(width):
            centre[c] = total[c] * scale
    c0, c1, c2, c3 = centres, centres[width:], centres[2 * width :], centres[3 * width :]
    for i, u in enumerate(movers):
        row = dense_row(h, u)
        d0 = d1 = d2 = d3 = np.float32(0)
        for c in range(width):
            e0, e1, e2, e3 = row[c] - c0[c], row[c] - c1[c], row[c] - c2[c], row[c] - c3[c]
            d0, d1, d2, d3 = d0 + e0 * e0, d1 + e1 * e1, d2 + e2 * e2, d3 + e3 * e3
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = d0, d1, d2, d3


def _sparse_distances(
    h: SparseRows,
    members: np.ndarray,
    bounds: np.ndarray,
    movers: np.ndarray,
    table: np.ndarray,
    out: np.ndarray,
) -> None:
    """The same as |x|² - 2 x·c + |c|² in float64. `table` is zero before and after."""
    lanes, stride = len(bounds) - 1, np.uint64(LANES)
    norms = out[len(movers)]
    for lane in range(lanes):
        group, column = members[bounds[lane] : bounds[lane + 1]], table[lane:]
        scale, norm = 1 / max(len(group), 1), 0.0
        for u in group:
            for p in span(h, u):
                at, step = h.indices[p] * stride, h.data[p] * scale
                norm += step * (2 * column[at] + step)
                column[at] += step
        norms[lane] = norm
    t0, t1, t2, t3 = table, table[1:], table[2:], table[3:]
    for i, u in enumerate(movers):
        d0 = d1 = d2 = d3 = own = 0.0
        for p in span(h, u):
            at, value = h.indices[p] * stride, np.float64(h.data[p])
            own += value * value
            d0, d1 = d0 + value * t0[at], d1 + value * t1[at]
            d2, d3 = d2 + value * t2[at], d3 + value * t3[at]
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = d0, d1, d2, d3
        for lane in range(lanes):
            distance = own - 2 * out[i, lane] + norms[lane]
            out[i, lane] = distance if distance > 1e-14 * own else 0.0  # below that, rounding
    for lane in range(lanes):
        column = table[lane:]
        for u in members[bounds[lane] : bounds[lane + 1]]:
            for p in span(h, u):
                column[h.indices[p] * stride] = 0


_distances = by_layout(_dense_distances, _sparse_distances)


@helper
def _tied(distance: float, least: float) -> bool:
    return distance <= least * (1 + RELATIVE_TIE) + ABSOLUTE_TIE


@HaltingKernel
def _reassign(
    start: int,
    stop: int,
    halt: np.ndarray,
    h: Rows,
    graph: Neighbours,
    rounds: int,
    all_labels: np.ndarray,
    members: np.ndarray,
    bounds: np.ndarray,
    movers: np.ndarray,
    table: np.ndarray,
    distances: np.ndarray,
    choices: np.ndarray,
    records: np.ndarray,
) -> None:
    place, nearest, least, own = choices[0], choices[1], records[0], records[1]
    for v in range(start, stop):
        nodes = graph.indices[graph.indptr[v] : graph.indptr[v + 1]]
        labels = all_labels[graph.indptr[v] : graph.indptr[v + 1]]
        for _ in range(rounds):
            groups = sort_groups(nodes, labels, members, bounds)
            # A neighbour alone in its group is that group's centre, so it stays.
            count = 0
            for i, label in enumerate(labels):
                if 1 < bounds[label + 1] - bounds[label] < len(nodes):
                    movers[count], place[count], least[count] = nodes[i], i, np.inf
                    count += 1
            if count == 0:
                break
            for u in nodes[:16]:
                prefetch_row(h, u)
            # Going backwards, the last group seen that ties with the least distance so far is
            # the first that ties with the least of all: no movers × groups table is needed.
            for end in range(groups, 0, -LANES):
                if is_set(halt):
                    return
                first = max(end - LANES, 0)
                _distances(h, members, bounds[first : end + 1], movers[:count], table, distances)
                for group in range(end - 1, first - 1, -1):
                    if bounds[group] == bounds[group + 1]:
                        continue
                    for i in range(count):
                        distance = distances[i, group - first]
                        if _tied(distance, least[i]):
                            least[i], nearest[i] = min(least[i], distance), group
                        if labels[place[i]] == group:
                            own[i] = distance
            moved = False
            for i in range(count):
                if not _tied(own[i], least[i]):
                    labels[place[i]], moved = nearest[i], True
            if not moved:
                break


def reassign(h: Rows, graph: Neighbours, labels: np.ndarray, rounds: int) -> np.ndarray:
    """The group of each entry of `graph` after `rounds` reassignments from `labels`."""
    labels, size = labels.copy(), longest(graph.indptr)

    def scratch() -> tuple[np.ndarray, ...]:
        return (
            *group_scratch(size),
            np.empty(size, np.uint32),
            np.zeros(LANES * h.width),
            np.empty((size + 1, LANES)),
            np.empty((2, size), np.int64),
            np.empty((2, size)),
        )

    _reassign(graph.indptr, 2 * row_cost(h), h, graph, rounds, labels, scratch=scratch)
    return labels
