"""CPU loops for attention and for maxima, on vectors of eight: the heads, or a run of columns.

numba does not vectorise such short loops by itself, so the two innermost steps are intrinsics.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

HEADS = LANES = 8
SLOPE = 0.2
Array = np.ndarray
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


def _places(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """For each pair of arguments (array, i), the address of the array's i-th eight values."""
    places = []
    for kind, array, i in zip(kinds[::2], values[::2], values[1::2], strict=True):
        lanes = ir.VectorType(context.get_value_type(kind.dtype), LANES).as_pointer()
        data = context.make_array(kind)(context, builder, array).data
        places.append(builder.gep(builder.bitcast(data, lanes), [i]))
    return places


@intrinsic
def _add_product(_: Any, out: Any, i: Any, a: Any, j: Any, b: Any, k: Any) -> Any:
    """`out[i] += a[j] * b[k]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = _places(context, builder, signature.args, values)
        total, left, right = (builder.load(place, align=4) for place in places)
        builder.store(builder.fadd(total, builder.fmul(left, right)), places[0], align=4)
        return context.get_dummy_value()

    return numba.void(out, numba.int64, a, numba.int64, b, numba.int64), generate


@intrinsic
def _keep_larger(_: Any, best: Any, i: Any, found: Any, j: Any, x: Any, k: Any, row: Any) -> Any:
    """Where `x[k] > best[i]`, set `best[i]` to it and `found[j]` to `row`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = _places(context, builder, signature.args[:6], values[:6])
        old, old_rows, new = (builder.load(place, align=4) for place in places)
        zeros = old_rows.type(None)
        first = builder.insert_element(zeros, values[6], ir.IntType(32)(0))
        rows = builder.shuffle_vector(first, first, zeros)
        larger = builder.fcmp_ordered(">", new, old)
        builder.store(builder.select(larger, new, old), places[0], align=4)
        builder.store(builder.select(larger, rows, old_rows), places[1], align=4)
        return context.get_dummy_value()

    index = numba.int64
    return numba.void(best, index, found, index, x, index, numba.int32), generate


@_compiled
def winners(indptr: Array, indices: Array, x: Array) -> Array:
    """The argmax over each row's `indices`, by column. The width is a multiple of eight."""
    runs = x.shape[1] // LANES
    found = np.empty((len(indptr) - 1, x.shape[1]), np.int32)
    best = np.empty(x.shape[1], x.dtype)
    for i in range(len(found)):
        first = indices[indptr[i]]
        for k in range(x.shape[1]):
            best[k], found[i, k] = -np.inf, first
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = indices[e]
            for run in range(runs):
                _keep_larger(best, run, found, i * runs + run, x, j * runs + run, j)
    return found


@_compiled
def gather(x: Array, rows: Array) -> Array:
    out = np.empty(rows.shape, x.dtype)
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            out[i, k] = x[np.uint32(rows[i, k]), k]
    return out


@_compiled
def scatter(grad: Array, rows: Array, length: int) -> Array:
    out = np.zeros((length, rows.shape[1]), grad.dtype)
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            out[np.uint32(rows[i, k]), k] += grad[i, k]
    return out


@_compiled
def shifted_scores(indptr: Array, indices: Array, source: Array, target: Array) -> Array:
    """LeakyReLU(source[j] + target[i]) for each entry (i, j), less the largest of row i."""
    scores = np.empty((len(indices), HEADS), source.dtype)
    top, slope = np.empty(HEADS, source.dtype), source.dtype.type(SLOPE)
    for i in range(len(target)):
        top[:] = -np.inf
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint64(indices[e])
            for h in range(HEADS):
                score = source[j, h] + target[i, h]
                scores[e, h] = score = max(score, slope * score)
                top[h] = max(top[h], score)
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            for h in range(HEADS):
                scores[e, h] -= top[h]
    return scores


@_compiled
def weighted_sum(indptr: Array, indices: Array, weights: Array, kept: Array, x: Array) -> Any:
    """Each row's sum of `kept` × `x`, and its sum of `weights`."""
    channels = x.shape[1]
    out, totals = np.zeros_like(x), np.zeros((len(x), 1, HEADS), x.dtype)
    ones = np.ones(HEADS, x.dtype)
    for i in range(len(x)):
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            _add_product(totals, i, weights, e, ones, 0)
            first = indices[e] * channels
            for c in range(channels):
                _add_product(out, i * channels + c, kept, e, x, first + c)
    return out, totals


@_compiled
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
) -> tuple[Array, Array, Array]:
    """The gradients of `x`, `source` and `target`; `grad` is already divided by the row sums."""
    channels = x.shape[1]
    grad_x, grad_source, grad_target = (
        np.zeros_like(x),
        np.zeros_like(source),
        np.zeros_like(target),
    )
    mean, along = np.empty(HEADS, x.dtype), np.empty(HEADS, x.dtype)
    slopes = np.array([SLOPE, 1], x.dtype)
    for i in range(len(x)):
        mean[:] = 0
        for c in range(channels):
            _add_product(mean, 0, grad, i * channels + c, out, i * channels + c)
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint64(indices[e])
            first = indices[e] * channels
            along[:] = 0
            for c in range(channels):
                _add_product(along, 0, grad, i * channels + c, x, first + c)
                _add_product(grad_x, first + c, grad, i * channels + c, kept, e)
            for h in range(HEADS):
                slope = slopes[np.uint8(source[j, h] + target[i, h] > 0)]
                change = slope * (kept[e, h] * along[h] - weights[e, h] * mean[h])
                grad_source[j, h] += change
                grad_target[i, h] += change
    return grad_x, grad_source, grad_target
