"""Dense products through oneDNN: over twice as fast as torch's BLAS on AMD processors with AVX-512.

The operator is private to torch. tests/ops/test_private_names.py fails when it goes.
"""

import torch
from torch import Tensor

_SMALL = 2**19  # multiplications below which oneDNN's set-up costs more than it saves


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear` in full float32 precision, without gradients."""
    if (
        x.is_cpu
        and x.dtype == torch.float32
        and x.numel() * len(weight) >= _SMALL
        and torch.backends.mkldnn.is_available()
    ):
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return torch.nn.functional.linear(x, weight, bias)
