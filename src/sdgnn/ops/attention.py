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
        return attend(pattern, x.unflatten(1, (-1, self.heads)), source, target, rate)[0].flatten(1)


def portable_attend(
    pattern: Pattern, x: Tensor, source: Tensor, target: Tensor, rate: float
) -> tuple[Tensor]:
    """The same for any device, by PyG's softmax."""
    from torch_geometric.utils import scatter, softmax

    owner = torch.repeat_interleave(pattern.indptr.diff()).long()
    scores = nn.functional.leaky_relu(source[pattern.indices] + target[owner], SLOPE)
    weights = dropout(softmax(scores, owner, num_nodes=len(x)), rate, training=True)
    return (scatter(weights[:, None] * x[pattern.indices], owner, dim_size=len(x)),)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(pattern: Pattern, x: Tensor, source: Tensor, target: Tensor, rate: float) -> Any:
        rows = array(pattern.indptr), array(pattern.indices)
        heads = lanes_of(x.shape[2])
        weights = torch.from_numpy(
            kernels.shifted_scores(*rows, array(source), array(target), heads)
        )
        kept = dropout(weights.exp_(), rate, training=True)
        sums, totals = kernels.weighted_sum(*rows, array(weights), array(kept), array(x), heads)
        return torch.from_numpy(sums).div_(torch.from_numpy(totals)), (weights, kept, totals)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.pattern, ctx.attention = inputs[0], output[1]
        ctx.save_for_backward(*inputs[1:4], output[0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor, _: None) -> tuple[Tensor | None, ...]:
        weights, kept, totals = ctx.attention
        given = ctx.pattern.indptr, ctx.pattern.indices, weights, kept, *ctx.saved_tensors
        scaled = array(grad / torch.from_numpy(totals))
        found = kernels.gradients(*map(array, given), scaled, lanes_of(grad.shape[2]))
        return None, *map(torch.from_numpy, found), None

    @staticmethod
    def vmap(info: Any, dims: Any, pattern: Pattern, *inputs: Any) -> Any:
        batched = torch.vmap(portable_attend, dims, randomness=info.randomness)
        return batched(pattern, *inputs), (0,)
