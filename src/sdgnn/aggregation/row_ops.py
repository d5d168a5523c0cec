"""The steps of pooling, each for dense and for sparse rows."""

from typing import NamedTuple

import numpy as np

from sdgnn.aggregation.rows import DenseRows, SparseRows, by_layout, dense_row, span
from sdgnn.ops.compiler import helper
from sdgnn.ops.intrinsics import CHUNK, lowest_bit, pack_nonzero


class Sums(NamedTuple):
    """One thread's accumulators, an entry per column. Sparse steps leave all of them zero.

    Attributes:
        total: the mean being summed, in float64 so that a hub's loses nothing.
        peak: the element-wise maximum of the means so far.
        chunks: a bit for each chunk of `peak` in use, where that saves sweeping all (sparse).
        cover: how many means have the column; empty unless a sparse result can be negative.
    """

    total: np.ndarray
    peak: np.ndarray
    chunks: np.ndarray
    cover: np.ndarray


def new_sums(width: int, signed: bool) -> Sums:
    chunks = width // CHUNK + 1
    return Sums(
        np.zeros(width),
        np.zeros(chunks * CHUNK, np.float32),
        np.zeros(chunks // 64 + 1, np.uint64),
        np.zeros(width * signed, np.int32),
    )


def _dense_add(h: DenseRows, group: np.ndarray, scale: float, first: bool, sums: Sums) -> None:
    """Add `scale` times the group's rows to the total, which they start if `first`."""
    total = sums.total
    for i in range(0, len(group), 2):
        a, b = dense_row(h, group[i]), dense_row(h, group[min(i + 1, len(group) - 1)])
        other, before = scale * (i + 1 < len(group)), 1.0 - (first and i == 0)
        for c in range(h.width):
            total[c] = before * total[c] + scale * a[c] + other * b[c]


def _sparse_add(h: SparseRows, group: np.ndarray, scale: float, first: bool, sums: Sums) -> None:
    for u in group:
        for p in span(h, u):
            sums.total[h.indices[p]] += scale * h.data[p]


@helper
def _greater(a: float, b: float) -> float:
    return a if a > b else b


def _dense_raise_to_total(h: DenseRows, added: np.ndarray, first: bool, sums: Sums) -> None:
    """Raise the peak to the total of the rows `added`; if `first`, the total is the peak."""
    for c in range(h.width):
        mean = np.float32(sums.total[c])
        sums.peak[c] = mean if first else _greater(mean, sums.peak[c])


@helper
def _entries(h: SparseRows, nodes: np.ndarray) -> int:
    count = 0
    for u in nodes:
        count += h.indptr[np.int64(u) + 1] - h.indptr[u]
    return count


def _sparse_raise_to_total(h: SparseRows, added: np.ndarray, first: bool, sums: Sums) -> None:
    total, peak, signed = sums.total, sums.peak, len(sums.cover) > 0
    if not signed and _entries(h, added) * 6 > h.width:
        for c in range(h.width):
            peak[c], total[c] = _greater(np.float32(total[c]), peak[c]), 0
        return
    for u in added:
        for p in span(h, u):
            c = h.indices[p]
            mean, total[c] = np.float32(total[c]), 0
            if not signed:
                peak[c] = _greater(mean, peak[c])
            elif mean != 0:
                peak[c] = _greater(mean, peak[c]) if sums.cover[c] else mean
                sums.cover[c] += 1


def _dense_raise_to_row(h: DenseRows, u: int, first: bool, sums: Sums) -> None:
    """Raise the peak to row u, the mean of a group of one. Not for signed sparse results."""
    row, peak = dense_row(h, u), sums.peak
    for c in range(h.width):
        peak[c] = row[c] if first else _greater(row[c], peak[c])


def _sparse_raise_to_row(h: SparseRows, u: int, first: bool, sums: Sums) -> None:
    for p in span(h, u):
        c = h.indices[p]
        sums.peak[c] = _greater(h.data[p], sums.peak[c])


def _dense_write(
    h: DenseRows,
    nodes: np.ndarray,
    sums: Sums,
    means: int,
    floor: float,
    out: DenseRows,
    at: int,
    shift: int,
) -> int:
    """Write the peak of `means` means of `nodes`, as `copy_row` writes a row."""
    target = out.data[at:]
    for c in range(h.width):
        target[c] = _greater(sums.peak[c], floor)
    return at + h.width


def _sparse_write(
    h: SparseRows,
    nodes: np.ndarray,
    sums: Sums,
    means: int,
    floor: float,
    out: SparseRows,
    at: int,
    shift: int,
) -> int:
    peak = sums.peak
    if len(sums.cover):
        for u in nodes:
            for p in span(h, u):
                c = h.indices[p]
                if 0 < sums.cover[c] < means:  # a mean without the column is zero there
                    peak[c] = _greater(peak[c], np.float32(0))
                sums.cover[c] = 0
    if _entries(h, nodes) * 2 * CHUNK > h.width:
        for start in range(0, h.width, CHUNK):
            at += pack_nonzero(peak, start, out, at, shift)
        for c in range(len(peak)):
            peak[c] = 0
        return at
    for u in nodes:
        for p in span(h, u):
            chunk = h.indices[p] // CHUNK
            sums.chunks[chunk >> 6] |= np.uint64(1) << np.uint64(chunk & 63)
    for index, word in enumerate(sums.chunks):
        while word:
            start = (index * 64 + lowest_bit(word)) * CHUNK
            word &= word - np.uint64(1)
            sums.chunks[index] = word
            at += pack_nonzero(peak, start, out, at, shift)
            chunk_of_peak = peak[start:]
            for c in range(CHUNK):
                chunk_of_peak[c] = 0
    return at


def _dense_copy(
    h: DenseRows, u: int, width: int, floor: float, out: DenseRows, at: int, shift: int
) -> int:
    """Write row u's first `width` columns as columns `shift` onwards; return the next `at`."""
    row, target = dense_row(h, u), out.data[at:]
    for c in range(width):
        target[c] = _greater(row[c], floor)
    return at + width


@helper
def prefix_length(h: SparseRows, u: int, width: int) -> int:
    """How many of row u's entries lie in its first `width` columns."""
    start = low = h.indptr[u]
    high = h.indptr[u + 1]
    while width < h.width and low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if h.indices[middle] < width else (low, middle)
    return high - start


def _sparse_copy(
    h: SparseRows, u: int, width: int, floor: float, out: SparseRows, at: int, shift: int
) -> int:
    count = prefix_length(h, u, width)
    columns, values = h.indices[h.indptr[u] :], h.data[h.indptr[u] :]
    new_columns, new_values = out.indices[at:], out.data[at:]
    for i in range(count):
        new_columns[i] = columns[i] + shift
    for i in range(count):
        new_values[i] = _greater(values[i], floor)
    return at + count


def _sparse_pad(out: SparseRows, v: int, at: int) -> bool:
    """Fill row v with zeros from `at`, and tell whether it had room left."""
    for unused in range(at, out.indptr[v + 1]):
        out.indices[unused], out.data[unused] = 0, 0
    return at < out.indptr[v + 1]


add_rows = by_layout(_dense_add, _sparse_add)
raise_to_total = by_layout(_dense_raise_to_total, _sparse_raise_to_total)
raise_to_row = by_layout(_dense_raise_to_row, _sparse_raise_to_row)
write_peak = by_layout(_dense_write, _sparse_write)
copy_row = by_layout(_dense_copy, _sparse_copy)
row_start = by_layout(lambda out, v: v * out.stride, lambda out, v: out.indptr[v])
pad_row = by_layout(lambda out, v, at: False, _sparse_pad)
