"""A dense product for CPU that leaves out what the dropout after it would throw away.

At a rate of 0.7, three in ten outputs are needed, and after ReLU about one in eight has a gradient.
Both passes go through those entries alone, a panel of the matrix's columns at a time.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from sdgnn.ops.activation import masked
from sdgnn.ops.backend import array
from sdgnn.ops.compiler import kernel
from sdgnn.ops.intrinsics import prefetch
from sdgnn.ops.noise import Mask
from sdgnn.ops.vectors import (
    LINE,
    REGISTER,
    bare_kernel,
    filled,
    inlined,
    lanes_of,
    load,
    store,
    total,
)

Array = np.ndarray
Entries = tuple[Array, Array, Array]
_PANEL = 8 * REGISTER  # columns, which fill half of the registers or fewer
_BLOCK = 80  # rows, whose part of a panel stays in the fastest cache
_LEAST_RATE, _LEAST_ROWS, _LEAST_COLUMNS = 0.6, 100, 512  # below these, a whole product is faster


def is_worthwhile(rate: float, rows: int, columns: int) -> bool:
    is_serial = torch.get_num_threads() <= 2 and torch.get_default_dtype() == torch.float32
    return is_serial and rate >= _LEAST_RATE and rows >= _LEAST_ROWS and columns >= _LEAST_COLUMNS


class BeforeDropout:
    """A matrix, stored panel after panel. The last panel ends in zeros."""

    def __init__(self, matrix: Array) -> None:
        self.rows, self.columns = matrix.shape
        starts = range(0, self.columns, _PANEL)
        panels = torch.zeros(len(starts), self.rows, _PANEL).numpy()  # torch aligns its memory
        for panel, start in zip(panels, starts, strict=True):
            part = matrix[:, start : start + _PANEL]
            panel[:, : part.shape[1]] = part
        self.panels = panels.reshape(-1, _PANEL)

    def times(self, weight: Tensor, mask: Mask) -> Tensor:
        """The product, with zeros for the entries that `mask` drops. It does not scale the rest."""
        if len(weight) != self.columns:
            raise ValueError(f"{self.columns} columns cannot multiply {tuple(weight.shape)}.")
        return _Product.apply(weight, self, mask)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, matrix: BeforeDropout, mask: Mask) -> Tensor:
        ctx.matrix, ctx.mask, units = matrix, mask, weight.shape[1]
        kept = _entries(array(masked(weight.new_ones(matrix.rows, units), mask)))
        turned = weight.new_empty(len(matrix.panels) // matrix.rows * units, _PANEL).numpy()
        _turn(array(weight), turned)
        out, sums = weight.new_zeros(matrix.rows, units), weight.new_empty(_BLOCK * units, REGISTER)
        _forward(matrix.panels, turned, kept, sums.numpy(), out.numpy(), lanes_of(REGISTER))
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        """`grad` has come through that dropout, so it is zero for the entries left out."""
        matrix, units = ctx.matrix, grad.shape[1]
        out, sums = grad.new_empty(matrix.columns, units), grad.new_empty(units, _PANEL)
        operands = matrix.panels, matrix.rows, _entries(array(grad))
        _backward(*operands, sums.numpy(), out.numpy(), lanes_of(_PANEL))
        return out, None, None


@bare_kernel
def _turn(weight: Array, turned: Array) -> None:
    """Each panel's rows of `weight`, transposed."""
    units = weight.shape[1]
    for start in range(0, len(weight), _PANEL):
        count, first = min(_PANEL, len(weight) - start), start // _PANEL * units
        for unit in range(units):
            for k in range(count):
                turned[np.uint64(first + unit), k] = weight[np.uint64(start + k), unit]
            for k in range(count, _PANEL):
                turned[first + unit, k] = 0


@kernel
def _entries(matrix: Array) -> Entries:
    """The non-zeros by block of rows, then by column: the runs' starts, the rows, the values."""
    count, units = matrix.shape
    starts = np.zeros(-(-count // _BLOCK) * units + 1, np.uint64)
    rows, values = np.empty(matrix.size + 1, np.uint32), np.empty(matrix.size + 1, np.float32)
    at = np.uint64(0)
    for top in range(0, count, _BLOCK):
        for unit in range(units):
            for row in range(np.uint64(top), np.uint64(min(top + _BLOCK, count))):
                rows[at], values[at] = row, matrix[row, unit]
                at += np.uint64(matrix[row, unit] != 0)
            starts[top // _BLOCK * units + unit + 1] = at
    return starts, rows, values


@inlined
def _fetch_share(panels: Array, first_row: int, unit: int, units: int) -> None:
    """Over all units, this starts to fetch the block of rows that comes next."""
    lines = _BLOCK * _PANEL // LINE // units + 1
    for line in range(unit * lines, (unit + 1) * lines):
        prefetch(panels, first_row * _PANEL + line * LINE)


@inlined
def _four_vectors(matrix: Array, row: int, column: int, lanes: Array) -> Any:
    return (
        load(matrix, 0, row * _PANEL + column, lanes),
        load(matrix, 0, row * _PANEL + column + REGISTER, lanes),
        load(matrix, 0, row * _PANEL + column + 2 * REGISTER, lanes),
        load(matrix, 0, row * _PANEL + column + 3 * REGISTER, lanes),
    )


@inlined
def _plus_products(start: Any, left: Any, right: Any) -> Any:
    return start + left[0] * right[0] + left[1] * right[1] + left[2] * right[2] + left[3] * right[3]


@bare_kernel
def _forward(
    panels: Array, turned: Array, kept: Entries, sums: Array, out: Array, lanes: Array
) -> None:
    """Each kept entry of a block has a vector in `sums`, whose lanes are added up at the end."""
    (count, units), (starts, rows, _) = out.shape, kept
    half, zero = _PANEL // 2, filled(0, out, lanes)
    for block in range(-(-count // _BLOCK)):
        runs, first = block * units, starts[block * units]
        for e in range(first, starts[runs + units]):
            store(sums, e - first, 0, zero)
        for panel in range(len(turned) // units):
            for unit in range(units):
                _fetch_share(panels, (panel + 1) * count + block * _BLOCK, unit, units)
                left = _four_vectors(turned, panel * units + unit, 0, lanes)
                right = _four_vectors(turned, panel * units + unit, half, lanes)
                for e in range(starts[runs + unit], starts[runs + unit + 1]):
                    row, at = panel * count + np.int64(rows[e]), (e - first) * np.uint64(REGISTER)
                    one = _plus_products(
                        load(sums, 0, at, lanes), left, _four_vectors(panels, row, 0, lanes)
                    )
                    other = _plus_products(zero, right, _four_vectors(panels, row, half, lanes))
                    store(sums, 0, at, one + other)
        for unit in range(units):
            for e in range(starts[runs + unit], starts[runs + unit + 1]):
                out[rows[e], unit] = total(load(sums, e - first, 0, lanes))


@bare_kernel
def _backward(
    panels: Array, count: int, grad: Entries, sums: Array, out: Array, lanes: Array
) -> None:
    """`sums` is room for one panel's part of `out`, transposed."""
    units, (starts, rows, values) = len(sums), grad
    for panel in range(len(panels) // count):
        for unit in range(units):
            store(sums, unit, 0, filled(0, sums, lanes))
        for block in range(-(-count // _BLOCK)):
            runs = block * units
            for unit in range(units):
                _fetch_share(panels, panel * count + (block + 1) * _BLOCK, unit, units)
                summed = load(sums, unit, 0, lanes)
                for e in range(starts[runs + unit], starts[runs + unit + 1]):
                    row = panel * count + np.int64(rows[e])
                    summed += values[e] * load(panels, 0, row * _PANEL, lanes)
                store(sums, unit, 0, summed)
        for k in range(min(_PANEL, len(out) - panel * _PANEL)):
            for unit in range(units):
                out[np.uint64(panel * _PANEL + k), unit] = sums[unit, k]
