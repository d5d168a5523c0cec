"""The bi-level search (Eqs. 9 to 12): α on validation nodes, the weights on training nodes."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from tqdm import tqdm

from sdgnn.errors import SdgnnError
from sdgnn.graphsap.architecture import OPERATIONS, Architecture, discretise
from sdgnn.graphsap.network import Network
from sdgnn.models.base import Inputs
from sdgnn.ops.noise import seeded_noise
from sdgnn.ops.replay import repeated
from sdgnn.training.adam import Adam
from sdgnn.training.checkpoint import NOT_KEPT, Checkpoint, Progress
from sdgnn.training.loop import Targets, seeded
from sdgnn.training.machine_state import tuned_for_training
from sdgnn.training.splits import Split

_STEP = 8  # the finite difference's length, in square roots of the machine's precision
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
        self._vector = parameters_to_vector(self.weights).detach()
        vector_to_parameters(self._vector, self.weights)  # from here on they are views of it
        self._of_weights = Adam(self.weights, recipe.lr, recipe.weight_decay)
        self._of_alpha = Adam([self.alpha], recipe.alpha_lr, recipe.alpha_weight_decay)

    def tensors(self) -> list[Tensor]:
        """All that a step changes."""
        return [self._vector, self.alpha, *self._of_weights.tensors(), *self._of_alpha.tensors()]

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
        finite difference in w, taken on one smooth piece of the loss, so it needs no second
        derivatives and errs by little more than rounding.
        """
        if not self.recipe.unrolled:
            with self._weights_fixed():
                loss, accuracy = self.loss(self.val, self.alpha)
                return torch.autograd.grad(loss, self.alpha)[0], loss.detach(), accuracy
        gamma, start = self.recipe.lr, self._vector.clone()
        tape: deque[Any] = deque()
        with self.network.replaying(tape):
            here, descent = self._gradients(self.loss(self.train, self.alpha)[0])

        self._vector.sub_(descent, alpha=gamma)
        loss, accuracy = self.loss(self.val, self.alpha)
        direct, direction = self._gradients(loss)

        epsilon = torch.finfo(start.dtype).eps
        step = _STEP * epsilon**0.5 / direction.norm().clamp(min=epsilon)
        self._vector.copy_(start + step * direction)
        with self._weights_fixed(), self.network.replaying(tape):
            (ahead,) = torch.autograd.grad(self.loss(self.train, self.alpha)[0], self.alpha)
        self._vector.copy_(start)
        return direct - gamma * (ahead - here) / step, loss.detach(), accuracy

    def _gradients(self, loss: Tensor) -> tuple[Tensor, Tensor]:
        """That of α, and those of the weights as one vector."""
        of_alpha, *of_weights = torch.autograd.grad(loss, [self.alpha, *self.weights])
        return of_alpha, torch.cat([gradient.reshape(-1) for gradient in of_weights])

    @contextmanager
    def _weights_fixed(self) -> Iterator[None]:
        """Spare the work on the weights' gradients."""
        self.network.requires_grad_(False)
        try:
            yield
        finally:
            self.network.requires_grad_(True)

    def step(self) -> Tensor:
        """One step of α, then one of the weights. Returns a row of the curves."""
        self.alpha.grad, *on_val = self.alpha_gradient()
        self._of_alpha.step()
        loss, accuracy = self.loss(self.train, self.alpha.detach())
        loss.backward()
        self._of_weights.step()
        return torch.stack([loss.detach(), accuracy, *on_val])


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
    data: Inputs,
    y: np.ndarray,
    split: Split,
    depth: int,
    recipe: SearchRecipe,
    checkpoint: Checkpoint = NOT_KEPT,
) -> tuple[Architecture, np.ndarray]:
    """The architecture found on one split's training and validation nodes, and the curves."""
    curves: list[list[float]] = []
    alphas: list[np.ndarray] = []
    with seeded(split.seed + 2, data.device):
        state = Search(data, y, split, depth, recipe)
    take_step = repeated(state.step, data.device)
    with seeded_noise(split.seed + 4) as noise, tuned_for_training(), torch.enable_grad():
        steps = checkpoint.steps(recipe.steps, Progress(state.tensors(), noise, [curves, alphas]))
        for step in tqdm(steps, total=recipe.steps, disable=None, delay=1, leave=False):
            curves.append(take_step().tolist())
            alphas.append(state.alpha.detach().cpu().numpy().copy())
            if step - 1 - best_step(curves) >= recipe.patience:
                break
    if not state.alpha.isfinite().all():
        raise SdgnnError("The search diverged: scale the features, or lower `graphsap.search.lr`.")
    return discretise(alphas[best_step(curves)]), np.array(curves)
