"""Find the rows near a row, among one node's neighbours."""

from typing import NamedTuple

import numpy as np

from sdgnn.aggregation.rows import (
    DenseRows,
    Rows,
    SparseRows,
    by_layout,
    dense_row,
    span,
)
from sdgnn.ops.compiler import helper

NOISE = -1
KEYS = 64  # one bit each in a cell's `used`
LEAF = 24  # points in a cell that is split no further
SMALL = 48  # neighbourhoods up to this size are one cell

_CELL = np.dtype(
    [
        *((name, np.int64) for name in ("start", "stop", "parent", "left", "key", "used", "open")),
        ("cut", np.float64),
    ]
)


class Tree(NamedTuple):
    """A k-d tree over one neighbourhood.

    A point's keys are the norms of `KEYS` runs of its columns, and two points are at least as far
    apart as their keys are. Points are numbered in the tree's order: `order` gives their places in
    the neighbourhood, and `points` the reverse. A cell holds the points from `start` to `stop`, of
    which `open` have no cluster yet; its children, `left` and `left + 1`, meet at `cut` on `key`.
    """

    keys: np.ndarray
    order: np.ndarray
    points: np.ndarray
    cells: np.ndarray
    stack: np.ndarray
    gaps: np.ndarray
    sums: np.ndarray


def new_tree(size: int) -> Tree:
    """Room for a tree of up to `size` points."""
    return Tree(
        keys=np.empty((size, KEYS), np.float32),
        points=np.empty(size, np.int64),
        order=np.empty(size, np.int64),
        cells=np.empty(2 * size, _CELL),
        stack=np.empty(size + 1, np.int64),
        gaps=np.empty(size + 1),
        sums=np.empty((2, KEYS)),
    )


def _dense_within(h: DenseRows, u: int, w: int, limit: float) -> bool:
    """Whether the squared distance of two rows is at most `limit`; stops once it cannot be."""
    a, b, total = dense_row(h, u), dense_row(h, w), 0.0
    for start in range(0, h.width, 32):
        for c in range(np.uint64(start), np.uint64(min(start + 32, h.width))):
            difference = np.float64(a[c]) - b[c]
            total += difference * difference
        if total > limit:
            return False
    return True


def _sparse_within(h: SparseRows, u: int, w: int, limit: float) -> bool:
    p, p_end, q, q_end = h.indptr[u], h.indptr[u + 1], h.indptr[w], h.indptr[w + 1]
    total = 0.0
    while (p < p_end or q < q_end) and total <= limit:
        a = h.indices[p] if p < p_end else h.width
        b = h.indices[q] if q < q_end else h.width
        difference = np.float64(h.data[p] if a <= b else 0) - (h.data[q] if b <= a else 0)
        total += difference * difference
        p, q = p + (a <= b), q + (b <= a)
    return total <= limit


def _dense_keys(h: DenseRows, u: int, run: int, keys: np.ndarray) -> None:
    """Set each key, from zero, to the sum of the squares of its `run` columns."""
    row = dense_row(h, u)
    for k in range(KEYS):
        total = 0.0
        for c in range(np.uint64(k * run), np.uint64(min(k * run + run, h.width))):
            total += np.float64(row[c]) * row[c]
        keys[k] = total


def _sparse_keys(h: SparseRows, u: int, run: int, keys: np.ndarray) -> None:
    for p in span(h, u):
        keys[h.indices[p] // run] += np.float64(h.data[p]) * h.data[p]


_within = by_layout(_dense_within, _sparse_within)
_square_keys = by_layout(_dense_keys, _sparse_keys)


@helper
def _open_cell(tree: Tree, index: int, start: int, stop: int, parent: int, used: int) -> None:
    cell = tree.cells[index]
    cell.start, cell.stop, cell.open = start, stop, stop - start
    cell.parent, cell.left, cell.used = parent, 0, used


@helper
def _split(tree: Tree, index: int, left: int) -> bool:
    """Cut a cell at the mean of its most varied key, which clears the zeros that ReLU leaves."""
    cell, mean, square = tree.cells[index], tree.sums[0], tree.sums[1]
    points, order = tree.keys[cell.start : cell.stop], tree.order[cell.start : cell.stop]
    for k in range(KEYS):
        mean[k] = square[k] = 0
    samples = 0
    for i in range(0, len(points), len(points) // 64 + 1):
        samples += 1
        for k in range(KEYS):
            offset = np.float64(points[i, k] - points[0, k])
            mean[k] += offset
            square[k] += offset * offset
    key, widest = 0, -1.0
    for k in range(KEYS):
        spread = square[k] - mean[k] * mean[k] / samples
        if spread > widest:
            key, widest = k, spread
    cut, below = points[0, key] + mean[key] / samples, 0
    above = len(points) - 1
    while below <= above:
        if points[below, key] <= cut:
            below += 1
        elif points[above, key] > cut:
            above -= 1
        else:
            order[below], order[above] = order[above], order[below]
            for k in range(KEYS):
                points[below, k], points[above, k] = points[above, k], points[below, k]
    if below == 0 or below == len(points):
        return False
    cell.left, cell.key, cell.cut = left, key, cut
    _open_cell(tree, left, cell.start, cell.start + below, index, cell.used | 1 << key)
    _open_cell(tree, left + 1, cell.start + below, cell.stop, index, cell.used | 1 << key)
    return True


@helper
def build(tree: Tree, h: Rows, nodes: np.ndarray) -> None:
    """Make `tree` that of the rows `nodes`."""
    for i in range(len(nodes)):
        tree.order[i] = tree.points[i] = i
    root = np.int64(0)
    _open_cell(tree, root, root, len(nodes), root - 1, root)
    if len(nodes) <= SMALL:
        return
    squares = tree.sums[0]
    for i, u in enumerate(nodes):
        for k in range(KEYS):
            squares[k] = 0
        _square_keys(h, u, (h.width + KEYS - 1) // KEYS, squares)
        for k in range(KEYS):
            tree.keys[i, k] = np.sqrt(min(squares[k], 1e36))  # their distance fits float32
    tree.stack[0], depth, count = 0, 1, np.int64(1)
    while depth:
        depth -= 1
        index = tree.stack[depth]
        if tree.cells[index].open > LEAF and _split(tree, index, count):
            tree.stack[depth], tree.stack[depth + 1] = count + 1, count
            depth, count = depth + 2, count + 2
    for point in range(len(nodes)):
        tree.points[tree.order[point]] = point


@helper
def _far(a: np.ndarray, b: np.ndarray, reach: float) -> bool:
    """Whether two points' keys are too far apart, reading one cache line at a time."""
    total = np.float32(0)
    for start in range(np.uint64(0), np.uint64(KEYS), np.uint64(16)):
        for k in range(start, start + np.uint64(16)):
            total += (a[k] - b[k]) * (a[k] - b[k])
        if total > reach:
            return True
    return False


@helper
def search(
    tree: Tree,
    h: Rows,
    nodes: np.ndarray,
    labels: np.ndarray,
    point: int,
    limit: float,
    cluster: int,
    found: np.ndarray,
) -> int:
    """Give `cluster` to the unlabelled points near `point`, and list them until `found` is full."""
    own, has_keys, node = tree.keys[point], len(nodes) > SMALL, nodes[tree.order[point]]
    norm = np.float32(0)
    for k in range(KEYS if has_keys else 0):
        norm += own[k] * own[k]
    reach = (np.sqrt(limit) * (1 + 1e-5) + 3e-7 * np.sqrt(norm)) ** 2  # allows for rounded keys
    tree.stack[0], tree.gaps[0], depth, count = 0, 0.0, 1, 0
    while depth:
        depth -= 1
        index, gap = tree.stack[depth], tree.gaps[depth]
        cell = tree.cells[index]
        while cell.left and cell.open:
            offset = own[cell.key] - cell.cut
            # Gaps on different keys add up; those on the same key overlap.
            far = max(gap, offset * offset) if cell.used >> cell.key & 1 else gap + offset * offset
            if far <= reach:
                tree.stack[depth], tree.gaps[depth] = cell.left + (offset <= 0), far
                depth += 1
            index = cell.left + (offset > 0)
            cell = tree.cells[index]
        if not cell.open:
            continue
        before = count
        for other in range(cell.start, cell.stop):
            if has_keys and _far(own, tree.keys[other], reach):
                continue
            place = tree.order[other]
            if labels[place] == NOISE and (other == point or _within(h, node, nodes[place], limit)):
                labels[place], found[count] = cluster, other
                count += 1
                if count == len(found):
                    return count
        while cluster != NOISE and count > before and index >= 0:
            tree.cells[index].open -= count - before
            index = tree.cells[index].parent
    return count
