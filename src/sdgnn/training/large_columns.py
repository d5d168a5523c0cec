"""Bring columns of large values, on which the classifier's fixed step size fails, to about one."""

import numpy as np
from scipy import sparse

from sdgnn.graphs.graph import Matrix

LARGE = 16.0  # the benchmarks' features reach 1.3, and those of text encoders a few units
_BLOCK = 2**22  # values held in float64 at a time


def _column_sums(z: Matrix) -> np.ndarray:
    """For each column: the number of its non-zeros, their sum, and the sum of their squares."""
    sums, step = np.zeros((3, z.shape[1])), max(1, _BLOCK * z.shape[0] // z.size)
    for start in range(0, z.shape[0], step):
        block = z[start : start + step].astype(np.float64)
        sums += [(block != 0).sum(axis=0), block.sum(axis=0), (block * block).sum(axis=0)]
    return sums


def scale_large_columns(z: Matrix) -> Matrix:
    """`z` itself, unless the non-zeros of some column have a root mean square above `LARGE`.

    Such a column is standardised. If it is mostly zero, it is divided by that root instead, and
    so stays sparse.
    """
    values = z if isinstance(z, np.ndarray) else z.data
    blocks = np.array_split(values, 1 + values.size // _BLOCK)  # so that a file is read once
    if all(block.min(initial=0) >= -LARGE and block.max(initial=0) <= LARGE for block in blocks):
        return z
    size = z.shape[0]
    count, total, squares = _column_sums(z)
    typical = np.sqrt(squares / np.maximum(count, 1))
    if not (large := typical > LARGE).any():
        return z
    centred = large & (count > size / 2)
    mean = np.where(centred, total / size, 0)
    # A spread below float32's precision is rounding, which must not be blown up.
    spread = np.sqrt(np.maximum(squares / size - mean**2, (1e-6 * typical) ** 2))
    divisor = np.select([centred, large], [spread, typical], 1)
    if isinstance(z, np.ndarray):
        scaled = z / divisor.astype(np.float32)
        scaled -= (mean / divisor).astype(np.float32)
        return scaled
    means = sparse.csr_array(np.ones((size, 1))) @ sparse.csr_array(mean[None])
    return sparse.csr_array((z - means) / divisor, dtype=np.float32)
