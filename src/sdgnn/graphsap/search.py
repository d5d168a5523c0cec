"""The bi-level search (Eqs. 9 to 12): α on validation nodes, the weights on training nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from tqdm import trange

from sdgnn.errors import SdgnnError
from sdgnn.graphsap.architecture import OPERATIONS, Architecture, discretise
from sdgnn.graphsap.network import Network
from sdgnn.models.base import Inputs
from sdgnn.training.adam import Adam
from sdgnn.training.loop import Targets, seeded
from sdgnn.training.splits import Split

_SMOOTHING = 9  # steps
_CLEAR_FALL = 0.02  # of the loss


@dataclass(frozen=True)
class SearchRecipe:
    steps: int = 150
    patience: int = 20
    unrolled: bool = True
    alpha_lr: float = 0.003
    alpha_weight_decay: float = 1e-3
    hidden: int = 32
    dropout: float = 0.5
    lr: float = 0.005
    weight_decay: float = 1e-3
    layer: str = "gcn"
    lam: float = 0.5


class Search:
    """The network with every connection, and the logits α of each one's operations (Eq. 6)."""

    def __init__(
        self, data: Inputs, y: np.ndarray, split: Split, depth: int, recipe: SearchRecipe
    ) -> None:
        self.data, self.recipe = data, recipe
        self.train = Targets(y, split.train, split.train, data.device)
        self.val = Targets(y, split.val, split.train, data.device)
        every = torch.ones(depth + 1, depth + 1).tril()[..., None].repeat(1, 1, 2)
        numbers = list(range(1, depth + 1))
        self.network = Network(
            data, recipe.hidden, recipe.dropout, numbers, every, recipe.layer, recipe.lam
        ).to(data.device)
        alpha = 1e-3 * torch.randn(depth + 1, depth + 1, len(OPERATIONS))
        self.alpha = alpha.to(data.device).requires_grad_()
        self.weights = list(self.network.parameters())
        self._of_weights = Adam(self.weights, recipe.lr, recipe.weight_decay)
        self._of_alpha = Adam([self.alpha], recipe.alpha_lr, recipe.alpha_weight_decay)

    def loss(self, part: Targets, alpha: Tensor) -> tuple[Tensor, Tensor]:
        """Loss and main metric, with dropout on validation nodes too.

        Dropout's noise raises every maximum. Without it here, α would favour `max` merely to
        restore the scale that the weights were trained at.
        """
        connections = alpha.softmax(2)[..., :2] * self.network.connections
        scores = self.network(self.data, part.rows, connections)
        return part.loss(scores), part.score(scores)

    def alpha_gradient(self) -> tuple[Tensor, Tensor, Tensor]:
        """Eq. 12's ∇α L_val(w − γ ∇w L_train(w, α), α), with that validation loss and accuracy.

        By the chain rule it is ∇α L_val − γ (∂²L_train / ∂α ∂w) ∇w L_val. The second term is a
        central difference in w, taken on one smooth piece of the loss, so it needs no second
        derivatives and is exact but for rounding.
        """
        if not self.recipe.unrolled:
            loss, accuracy = self.loss(self.val, self.alpha)
            return torch.autograd.grad(loss, self.alpha)[0], loss, accuracy
        gamma, start = self.recipe.lr, parameters_to_vector(self.weights).detach()
        tape: list[Any] = []

        def training_gradient(at: Tensor, alpha: Tensor, of: list[Tensor]) -> Tensor:
            vector_to_parameters(at, self.weights)
            with self.network.replaying(tape):
                return _flat(torch.autograd.grad(self.loss(self.train, alpha)[0], of))

        descent = training_gradient(start, self.alpha.detach(), [*self.weights])
        vector_to_parameters(start - gamma * descent, self.weights)
        loss, accuracy = self.loss(self.val, self.alpha)
        direct, *of_weights = torch.autograd.grad(loss, [self.alpha, *self.weights])
        direction = _flat(of_weights)
        limits = torch.finfo(start.dtype)
        step = limits.eps ** (1 / 3) / direction.norm().clamp(min=limits.eps)
        ahead = training_gradient(start + step * direction, self.alpha, [self.alpha])
        behind = training_gradient(start - step * direction, self.alpha, [self.alpha])
        vector_to_parameters(start, self.weights)
        return direct - gamma * ((ahead - behind) / (2 * step)).view_as(direct), loss, accuracy

    def step(self) -> list[float]:
        """One step of α, then one of the weights. Returns a row of the curves."""
        self.alpha.grad, *on_val = self.alpha_gradient()
        self._of_alpha.step()
        loss, accuracy = self.loss(self.train, self.alpha.detach())
        loss.backward()
        self._of_weights.step()
        return [figure.item() for figure in (loss, accuracy, *on_val)]


def _flat(tensors: Any) -> Tensor:
    return torch.cat([tensor.reshape(-1) for tensor in tensors])


def best_step(curves: list[list[float]]) -> int:
    """The last step at which the validation loss, smoothed against dropout's noise, clearly fell.

    Later the weights overfit. The loss then stays level only because `zero` wins connection after
    connection to shrink the scores, so a least value on that level is no better architecture.
    """
    _, _, losses, _ = np.array(curves).T
    smoothed, best = uniform_filter1d(losses, _SMOOTHING, mode="nearest"), 0
    for step, loss in enumerate(smoothed):
        if loss < (1 - _CLEAR_FALL) * smoothed[best]:
            best = step
    return best


def search(
    data: Inputs, y: np.ndarray, split: Split, depth: int, recipe: SearchRecipe
) -> tuple[Architecture, np.ndarray]:
    """The architecture found on one split's training and validation nodes, and the curves."""
    curves, alphas = [], []
    with seeded(split.seed + 2, data.device):
        state = Search(data, y, split, depth, recipe)
        for step in trange(recipe.steps, disable=None, delay=1, leave=False):
            curves.append(state.step())
            alphas.append(state.alpha.detach().cpu().numpy().copy())
            if step - best_step(curves) >= recipe.patience:
                break
    if not state.alpha.isfinite().all():
        raise SdgnnError("The search diverged: scale the features, or lower `graphsap.search.lr`.")
    return discretise(alphas[best_step(curves)]), np.array(curves)
