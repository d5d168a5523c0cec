"""Constant matrices (features, adjacencies) that multiply trainable tensors.

A sparse product is one `embedding_bag`, on CPU and CUDA alike, and its gradient is the same
product with the transpose, so no tensor with a row per edge is ever built.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sdgnn.ops.dense import linear
from sdgnn.ops.noise import dropout, keep_scale

_DENSE_ABOVE = 0.2  # share of non-zeros from which a dense product is the faster one


class Operator(ABC):
    """A constant matrix: `operator @ tensor` is differentiable in the tensor."""

    @abstractmethod
    def times(self, dense: Tensor) -> Tensor: ...

    @abstractmethod
    def transposed_times(self, dense: Tensor) -> Tensor: ...

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)


class Dense(Operator):
    def __init__(self, matrix: Tensor) -> None:
        self.matrix = matrix

    def times(self, dense: Tensor) -> Tensor:
        return linear(self.matrix, dense.T)

    def transposed_times(self, dense: Tensor) -> Tensor:
        return linear(dense.T, self.matrix.T).T

    def dropout(self, rate: float, training: bool) -> "Dense":
        return Dense(dropout(self.matrix, rate, training))


class Pattern:
    """Where a CSR matrix has entries."""

    def __init__(self, matrix: csr_array, device: torch.device) -> None:
        self._matrix, self.device = matrix, device
        kind = torch.int32 if matrix.nnz < 2**31 else torch.int64
        self.indptr = torch.tensor(matrix.indptr, dtype=kind, device=device)
        self.indices = torch.tensor(matrix.indices, dtype=kind, device=device)

    @cached_property
    def transposed(self) -> tuple["Pattern", Tensor]:
        """The transpose's pattern, and where each of its entries stands in this one."""
        source = self._matrix
        numbers = np.arange(source.nnz, dtype=source.indptr.dtype)
        flipped = csr_array((numbers, source.indices, source.indptr), source.shape).T.tocsr()
        return Pattern(flipped, self.device), torch.as_tensor(flipped.data, device=self.device)


class Sparse(Operator):
    def __init__(self, pattern: Pattern, values: Tensor) -> None:
        self.pattern, self.values = pattern, values

    @classmethod
    def of(cls, matrix: csr_array, device: torch.device) -> "Sparse":
        values = torch.tensor(matrix.data, dtype=torch.get_default_dtype(), device=device)
        return cls(Pattern(matrix, device), values)

    @cached_property
    def _transposed(self) -> "Sparse":
        pattern, order = self.pattern.transposed
        return Sparse(pattern, self.values.index_select(0, order))

    def times(self, dense: Tensor) -> Tensor:
        return torch.nn.functional.embedding_bag(
            self.pattern.indices,
            dense.detach().contiguous(),
            self.pattern.indptr,
            mode="sum",
            per_sample_weights=self.values,
            include_last_offset=True,
        )

    def transposed_times(self, dense: Tensor) -> Tensor:
        return self._transposed.times(dense)

    def dropout(self, rate: float, training: bool) -> "Sparse":
        if not (training and rate):
            return self
        return Sparse(self.pattern, keep_scale(self.values, rate).mul_(self.values))


def density(matrix: np.ndarray | csr_array) -> float:
    """The share of non-zeros; of a large dense matrix, in a sample of its rows."""
    if isinstance(matrix, np.ndarray):
        sample = matrix[:: max(1, len(matrix) // 4096)]
        return int(np.count_nonzero(sample)) / sample.size
    return matrix.nnz / (matrix.shape[0] * matrix.shape[1])


def to_operator(matrix: np.ndarray | csr_array, device: torch.device) -> Dense | Sparse:
    """`matrix` in the form that multiplies faster, however it is stored now."""
    if density(matrix) < _DENSE_ABOVE:
        return Sparse.of(csr_array(matrix), device)
    dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    tensor = torch.from_numpy(np.require(dense, requirements=["C", "W"]))
    return Dense(tensor.to(device, torch.get_default_dtype()))


def array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, operator: Operator, dense: Tensor) -> Tensor:
        ctx.operator = operator
        return operator.times(dense)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        return None, ctx.operator.transposed_times(grad)
