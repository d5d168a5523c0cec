"""A sparse product for CPU that keeps its dense operand in the fastest cache.

Entries are sorted by block of output rows, then by tile of input rows, then by row. One tile of
the dense operand then serves a whole block. The sums run in CSR order.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from sdgnn.ops.compiler import kernel
from sdgnn.ops.intrinsics import accumulate, lanes_of
from sdgnn.ops.operators import Operator, array

Array = np.ndarray
DENSE_ABOVE = 0.5  # share of non-zeros from which a dense product is the faster one
_BLOCK_BITS = 10  # 1,024 output rows
_RUN = 12  # entries that a row should have in a tile, to be worth loading its sums


class Tiled(Operator):
    """`matrix[rows, columns]`, for a CSR matrix with sorted rows."""

    def __init__(self, matrix: csr_array, rows: Array, columns: slice) -> None:
        self._source = matrix.indptr, matrix.indices, matrix.data, rows, columns.start
        self._shape = len(rows), columns.stop - columns.start
        density = max(matrix.nnz, 1) / (matrix.shape[0] * matrix.shape[1])
        self._tile_bits = min(max(6, int(math.log2(_RUN / density))), 16)

    @cached_property
    def _tiles(self) -> tuple[Array, Array, Array]:
        return _sort(*self._source, *self._shape, self._tile_bits, False)

    @cached_property
    def _transposed_tiles(self) -> tuple[Array, Array, Array]:
        return _sort(*self._source, *self._shape, self._tile_bits, True)

    def _product(self, tiles: tuple[Array, Array, Array], length: int, dense: Tensor) -> Tensor:
        out = dense.new_empty(length, dense.shape[1])
        lanes = lanes_of(math.gcd(dense.shape[1], 128))
        _multiply(*tiles, self._tile_bits, array(dense), out.numpy(), lanes)
        return out

    def times(self, dense: Tensor) -> Tensor:
        return self._product(self._tiles, self._shape[0], dense)

    def transposed_times(self, dense: Tensor) -> Tensor:
        return self._product(self._transposed_tiles, self._shape[1], dense)


@kernel
def _sort(
    indptr: Array,
    indices: Array,
    data: Array,
    rows: Array,
    first: int,
    height: int,
    width: int,
    bits: int,
    transposed: bool,
) -> tuple[Array, Array, Array]:
    """Where each (block, tile, row) starts; each entry's place in its tile; and its value."""
    outputs, inputs = (width, height) if transposed else (height, width)
    tiles, blocks = ((inputs - 1) >> bits) + 1, ((outputs - 1) >> _BLOCK_BITS) + 1
    starts = np.zeros((blocks * tiles << _BLOCK_BITS) + 2, np.int64)
    places, values = np.empty(0, np.uint16), np.empty(0, np.float32)
    for filling in (False, True):
        for r, row in enumerate(rows):
            ends = np.searchsorted(indices[indptr[row] : indptr[row + 1]], (first, first + width))
            for e in range(np.uint64(indptr[row] + ends[0]), np.uint64(indptr[row] + ends[1])):
                c = indices[e] - first
                o, i = (c, r) if transposed else (r, c)
                tile = (o >> _BLOCK_BITS) * tiles + (i >> bits)
                run = np.uint64((tile << _BLOCK_BITS) + (o & (1 << _BLOCK_BITS) - 1) + 2 - filling)
                if filling:
                    at = np.uint64(starts[run])
                    places[at], values[at] = i & (1 << bits) - 1, data[e]
                starts[run] += 1
        if not filling:
            starts = np.cumsum(starts)
            places, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.float32)
    return starts, places, values


@kernel
def _multiply(
    starts: Array, places: Array, values: Array, bits: int, x: Array, out: Array, lanes: Any
) -> None:
    width, tiles = x.shape[1], ((len(x) - 1) >> bits) + 1
    for top in range(0, len(out), 1 << _BLOCK_BITS):
        height = min(1 << _BLOCK_BITS, len(out) - top)
        for row in range(top, top + height):
            for column in range(width):
                out[row, column] = 0
        for tile in range(tiles):
            runs = top * tiles + (tile << _BLOCK_BITS)
            for column in range(0, width, lanes.itemsize):
                for r in range(height):
                    start, stop = starts[runs + r], starts[runs + r + 1]
                    if start < stop:
                        o, i = (top + r) * width + column, (tile << bits) * width + column
                        accumulate(out, places, values, x, (o, start, stop, i, width), lanes)
