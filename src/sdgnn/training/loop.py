"""The one training loop: full-batch Adam with early stopping.

Each fit trains alone, on any device, so its scores depend on its own split and settings only.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sdgnn.errors import SdgnnError
from sdgnn.models.base import Inputs, Model
from sdgnn.ops.noise import seeded_noise
from sdgnn.ops.replay import repeated
from sdgnn.tasks import METRICS, task_of
from sdgnn.training.adam import Adam
from sdgnn.training.checkpoint import NOT_KEPT, Checkpoint, Progress
from sdgnn.training.learner import progress
from sdgnn.training.machine_state import tuned_for_training
from sdgnn.training.runs import Fit, State, nested, part
from sdgnn.training.splits import Split

Build = Callable[[Split], Model]
_SEEDING = threading.RLock()  # all threads share the global generators
_BLOCK = 2**26  # feature values that a per-node model scores at a time


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults are the SDGNN paper's."""

    hidden: int = 128
    dropout: float = 0.7
    lr: float = 0.01
    weight_decay: float = 1e-4
    epochs: int = 200
    patience: int = 30
    monitor: str = "loss"


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch, NumPy and `random` inside the block, and leave the caller's state as it was."""
    with _SEEDING, torch.random.fork_rng([device] if device.type == "cuda" else []):
        of_python, of_numpy = random.getstate(), np.random.get_state()
        torch.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed % 2**32)
        try:
            yield
        finally:
            random.setstate(of_python)
            np.random.set_state(of_numpy)


class Targets:
    """The targets of some nodes, on a device.

    A network learns numbers as standard scores among the `training` nodes: in their `units`.
    """

    def __init__(
        self, y: np.ndarray, nodes: np.ndarray, training: np.ndarray, device: torch.device
    ) -> None:
        self.task = task_of(y)
        self.units = origin, unit = self.task.units(y[training])
        self.rows = torch.tensor(nodes, dtype=torch.long, device=device)
        is_number = y.dtype.kind == "f"
        self.truth = (y[nodes] - origin) / unit if is_number else y[nodes]
        kind = torch.get_default_dtype() if is_number else torch.long
        self.values = torch.tensor(self.truth, dtype=kind, device=device)

    def loss(self, scores: Tensor) -> Tensor:
        return self.task.training_loss(self.values, scores)

    def score(self, scores: Tensor) -> Tensor:
        """The task's main metric."""
        return self.task.training_score(self.values, scores)

    def shortfall(self, watched: str, scores: Tensor, loss: float, main: float) -> float:
        """What early stopping lowers. The loss stands in for a metric that these nodes lack."""
        if watched == "loss" or not np.isfinite(loss):
            return loss
        metric, value = METRICS[watched], main
        if watched != self.task.main_metric:
            value = metric.measure(self.truth, self.task.estimates(scores.cpu().numpy()))
        if not np.isfinite(value):
            return loss
        return -value if metric.higher_is_better else value


def _tensors(model: Model) -> list[Tensor]:
    return [*model.parameters(), *model.buffers()]


@torch.no_grad()
def _copy(targets: list[Tensor], sources: list[Tensor]) -> None:
    for target, source in zip(targets, sources, strict=True):
        target.copy_(source)


@torch.no_grad()
def _score_all(model: Model, data: Inputs, units: Sequence[float]) -> np.ndarray:
    model.eval()
    step = max(1, _BLOCK // data.num_features) if model.per_node else data.num_nodes
    blocks = torch.arange(data.num_nodes, device=data.device).split(step)
    scores = torch.cat([model(data, rows.clone()) for rows in blocks]).cpu().numpy()
    origin, unit = units
    return scores if (origin, unit) == (0, 1) else origin + unit * scores.astype(np.float64)


def _best_epoch(shortfalls: list[float]) -> int:
    """The first epoch, from 1, with the least shortfall; 0 if none is finite."""
    return int(np.nanargmin([np.inf, *shortfalls]))


def fit_one(
    build: Build,
    data: Inputs,
    y: np.ndarray,
    split: Split,
    recipe: Recipe,
    keep: bool = False,
    checkpoints: Mapping[int, Checkpoint] | None = None,
) -> Fit:
    """Train a model, and go back to its best weights. With `keep`, the fit's state holds them.

    Several threads may call this at once, for models that draw from `ops.noise` alone.
    `checkpoints` go by the split's seed, and serve the models whose whole state is in tensors.
    """
    start = time.perf_counter()
    with seeded(split.seed, data.device):
        model = build(split).to(data.device)
    train, val = (Targets(y, nodes, split.train, data.device) for nodes in (split.train, split.val))
    watched = val.task.watched(recipe.monitor)
    optimiser = Adam(list(model.parameters()), recipe.lr, recipe.weight_decay)
    kept = [tensor.detach().clone() for tensor in _tensors(model)]
    checkpoint = (checkpoints or {}).get(split.seed, NOT_KEPT) if model.replayable else NOT_KEPT
    curves: list[np.ndarray] = []
    shortfalls: list[float] = []

    def train_and_validate() -> tuple[Tensor, Tensor]:
        scores = model.train()(data, train.rows)
        loss = train.loss(scores)
        loss.backward()
        optimiser.step()
        memo.clear()
        with torch.no_grad():
            held_out = model.eval()(data, val.rows)
            figures = loss, train.score(scores), val.loss(held_out), val.score(held_out)
            return torch.stack(figures), held_out.detach()

    memo: list[Any] = []
    if data.device.type == "cpu":  # a CUDA graph can take nothing over from its last run
        model.memo = memo
    run_epoch = (
        repeated(train_and_validate, data.device) if model.replayable else train_and_validate
    )
    with seeded_noise(split.seed + 1) as noise, tuned_for_training(), torch.enable_grad():
        tensors = [*_tensors(model), *kept, *optimiser.tensors()]
        for epoch in checkpoint.steps(
            recipe.epochs, Progress(tensors, noise, [curves, shortfalls])
        ):
            figures, held_out = run_epoch()
            curves.append(figures.cpu().numpy())
            shortfalls.append(float(val.shortfall(watched, held_out, *curves[-1][2:])))
            if (best_epoch := _best_epoch(shortfalls)) == epoch:
                _copy(kept, _tensors(model))
            if epoch - best_epoch >= recipe.patience:
                break
    model.memo = None
    if not _best_epoch(shortfalls):
        raise SdgnnError("The validation loss is not finite: scale the features, or lower `lr`.")
    _copy(_tensors(model), kept)
    state = _state(model, train.units) if keep else {}
    everyone = _score_all(model, data, train.units)
    seconds = checkpoint.earlier_seconds + time.perf_counter() - start
    return Fit(split, everyone, seconds, np.stack(curves), state)


def fit_all(
    build: Build,
    data: Inputs,
    y: np.ndarray,
    splits: Sequence[Split],
    recipe: Recipe,
    keep: bool = False,
    checkpoints: Mapping[int, Checkpoint] | None = None,
) -> Iterator[Fit]:
    """A fit for each split in turn. Whatever generator a model draws from is seeded."""
    for split in progress(splits):
        with seeded(split.seed + 3, data.device):
            fit = fit_one(build, data, y, split, recipe, keep, checkpoints)
        yield fit


def _state(model: Model, units: Sequence[float]) -> State:
    weights = {name: t.numpy(force=True) for name, t in model.state_dict().items()}
    return nested("weights", weights) | {"units": np.array(units, np.float64)}


def scores_from(state: State, build: Callable[[], Model], data: Inputs) -> np.ndarray:
    """Every node's scores, by the weights that a fit kept, on its own graph or another."""
    weights = {name: torch.tensor(values) for name, values in part(state, "weights").items()}
    with seeded(0, data.device):
        model = build().to(data.device)
        try:
            model.load_state_dict(weights)
        except RuntimeError as error:
            cause = " ".join(str(error).split())
            raise SdgnnError(f"The fitted weights do not suit this model. {cause}") from error
        return _score_all(model, data, state["units"].tolist())
