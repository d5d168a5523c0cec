"""CPU loops for attention and for maxima, on short vectors: the heads, or a run of columns.

numba does not vectorise such short loops by itself, so the two innermost steps are intrinsics.
`lanes` is `lanes_of(the vectors' length)`.
"""

from typing import Any

import numpy as np

from sdgnn.ops.compiler import kernel
from sdgnn.ops.intrinsics import add_product, keep_larger, lane_count

SLOPE = 0.2
Array = np.ndarray


@kernel
def winners(indptr: Array, indices: Array, x: Array, lanes: Array) -> Array:
    """The argmax over each row's `indices`, by column. The width is a multiple of `lanes`."""
    runs = x.shape[1] // lane_count(lanes)
    found = np.empty((len(indptr) - 1, x.shape[1]), np.int32)
    best = np.empty(x.shape[1], x.dtype)
    for i in range(len(found)):
        first = indices[indptr[i]]
        for k in range(x.shape[1]):
            best[k], found[i, k] = -np.inf, first
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = indices[e]
            for run in range(runs):
                keep_larger(best, run, found, i * runs + run, x, j * runs + run, j, lanes)
    return found


@kernel
def gather(x: Array, rows: Array) -> Array:
    out = np.empty(rows.shape, x.dtype)
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            out[i, k] = x[np.uint32(rows[i, k]), k]
    return out


@kernel
def scatter(grad: Array, rows: Array, length: int) -> Array:
    out = np.zeros((length, rows.shape[1]), grad.dtype)
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            out[np.uint32(rows[i, k]), k] += grad[i, k]
    return out


@kernel
def shifted_scores(
    indptr: Array, indices: Array, source: Array, target: Array, lanes: Array
) -> Array:
    """LeakyReLU(source[j] + target[i]) for each entry (i, j), less the largest of row i."""
    heads = lane_count(lanes)
    scores = np.empty((len(indices), heads), source.dtype)
    top, slope = np.empty(heads, source.dtype), source.dtype.type(SLOPE)
    for i in range(len(target)):
        top[:] = -np.inf
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint64(indices[e])
            for h in range(heads):
                score = source[j, h] + target[i, h]
                scores[e, h] = score = max(score, slope * score)
                top[h] = max(top[h], score)
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            for h in range(heads):
                scores[e, h] -= top[h]
    return scores


@kernel
def weighted_sum(
    indptr: Array, indices: Array, weights: Array, kept: Array, x: Array, lanes: Array
) -> Any:
    """Each row's sum of `kept` × `x`, and its sum of `weights`."""
    channels, heads = x.shape[1], lane_count(lanes)
    out, totals = np.zeros_like(x), np.zeros((len(x), 1, heads), x.dtype)
    ones = np.ones(heads, x.dtype)
    for i in range(len(x)):
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            add_product(totals, i, weights, e, ones, 0, lanes)
            first = indices[e] * channels
            for c in range(channels):
                add_product(out, i * channels + c, kept, e, x, first + c, lanes)
    return out, totals


@kernel
def gradients(
    indptr: Array,
    indices: Array,
    weights: Array,
    kept: Array,
    x: Array,
    source: Array,
    target: Array,
    out: Array,
    grad: Array,
    lanes: Array,
) -> tuple[Array, Array, Array]:
    """The gradients of `x`, `source` and `target`; `grad` is already divided by the row sums."""
    channels, heads = x.shape[1], lane_count(lanes)
    grad_x, grad_source, grad_target = (
        np.zeros_like(x),
        np.zeros_like(source),
        np.zeros_like(target),
    )
    mean, along = np.empty(heads, x.dtype), np.empty(heads, x.dtype)
    slopes = np.array([SLOPE, 1], x.dtype)
    for i in range(len(x)):
        mean[:] = 0
        for c in range(channels):
            add_product(mean, 0, grad, i * channels + c, out, i * channels + c, lanes)
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint64(indices[e])
            first = indices[e] * channels
            along[:] = 0
            for c in range(channels):
                add_product(along, 0, grad, i * channels + c, x, first + c, lanes)
                add_product(grad_x, first + c, grad, i * channels + c, kept, e, lanes)
            for h in range(heads):
                slope = slopes[np.uint8(source[j, h] + target[i, h] > 0)]
                change = slope * (kept[e, h] * along[h] - weights[e, h] * mean[h])
                grad_source[j, h] += change
                grad_target[i, h] += change
    return grad_x, grad_source, grad_target
