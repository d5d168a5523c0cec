"""GAT's attention-weighted mean. PyG's holds a message for each edge; on CPU this does not."""

from typing import Any

import torch
from torch import Tensor, nn

from sdgnn.errors import SdgnnError
from sdgnn.ops import kernels
from sdgnn.ops.intrinsics import lanes_of
from sdgnn.ops.kernels import SLOPE
from sdgnn.ops.noise import dropout
from sdgnn.ops.operators import Pattern, array
from sdgnn.ops.products import matmul

HEADS = 8  # as in GAT's paper


class Attention(nn.Module):
    """Attention over `width` columns, of which column k belongs to head k mod `heads`."""

    def __init__(self, width: int, dropout: float, heads: int = HEADS) -> None:
        super().__init__()
        if width % heads:
            raise SdgnnError(f"GAT has {heads} heads, so `hidden` must be a multiple of {heads}.")
        self.rate, self.heads = dropout, heads
        bound = (6 / (heads + width // heads)) ** 0.5  # Glorot, as in PyG
        self.vectors = nn.Parameter(torch.empty(2, width // heads, heads).uniform_(-bound, bound))

    def forward(self, pattern: Pattern, x: Tensor) -> Tensor:
        """Average `x` over each row of `pattern`, which must hold the diagonal."""
        both = torch.diag_embed(self.vectors).permute(1, 2, 0, 3).reshape(-1, 2 * self.heads)
        source, target = matmul(x, both).split(self.heads, dim=1)
        attend: Any = _Attend.apply if x.is_cpu else portable_attend
        rate = self.rate if self.training else 0
        return attend(pattern, x.unflatten(1, (-1, self.heads)), source, target, rate).flatten(1)


def portable_attend(
    pattern: Pattern, x: Tensor, source: Tensor, target: Tensor, rate: float
) -> Tensor:
    """The same for any device, by PyG's softmax."""
    from torch_geometric.utils import scatter, softmax

    owner = torch.repeat_interleave(pattern.indptr.diff(), output_size=len(pattern.indices)).long()
    scores = nn.functional.leaky_relu(source[pattern.indices] + target[owner], SLOPE)
    weights = dropout(softmax(scores, owner, num_nodes=len(x)), rate, training=True)
    return scatter(weights[:, None] * x[pattern.indices], owner, dim_size=len(x))


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, pattern: Pattern, x: Tensor, source: Tensor, target: Tensor, rate: float
    ) -> Tensor:
        rows, heads = (array(pattern.indptr), array(pattern.indices)), lanes_of(x.shape[2])
        scores = kernels.shifted_scores(*rows, array(source), array(target), heads)
        weights = torch.from_numpy(scores).exp_()
        kept = dropout(weights, rate, training=True)
        sums, totals = kernels.weighted_sum(*rows, array(weights), array(kept), array(x), heads)
        out = torch.from_numpy(sums).div_(torch.from_numpy(totals))
        ctx.rows, ctx.heads = rows, heads
        ctx.save_for_backward(torch.from_numpy(totals), weights, kept, x, source, target, out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        totals, *saved = ctx.saved_tensors
        found = kernels.gradients(*ctx.rows, *map(array, saved), array(grad / totals), ctx.heads)
        return None, *map(torch.from_numpy, found), None
