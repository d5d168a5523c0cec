"""The one training loop: full-batch Adam with early stopping, for one split or many at once."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call, stack_module_state
from tqdm import tqdm

from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import UNLABELLED
from sdgnn.models.base import Inputs, Model
from sdgnn.ops.noise import seeded_noise
from sdgnn.training.adam import Adam
from sdgnn.training.runs import Fit
from sdgnn.training.splits import Split

Build = Callable[[Split], Model]
_SEEDING = threading.RLock()  # all threads share torch's generator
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


# glibc keeps freed memory up to twice the largest block freed so far (32 MiB at most). Without
# this, it returns each epoch's tensors to the system, and page faults take a quarter of the time.
torch.empty(31 * 2**20, dtype=torch.uint8)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch inside the block, and leave the caller's random state as it was."""
    with _SEEDING, torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


class Targets:
    """The labels of one part of several splits, over the union of their nodes."""

    def __init__(self, y: np.ndarray, parts: Sequence[np.ndarray], device: torch.device) -> None:
        rows = np.unique(np.concatenate(parts))
        labels = np.stack([np.where(np.isin(rows, part), y[rows], UNLABELLED) for part in parts])
        self.rows = torch.as_tensor(rows, device=device)
        self.labels = torch.as_tensor(labels, device=device).long()
        self.counts = (self.labels != UNLABELLED).sum(1)

    def loss(self, scores: Tensor) -> Tensor:
        """Each split's mean cross-entropy, from scores of shape splits × rows × classes."""
        # Classes in the middle: torch then vectorises over the rows, not over a handful of classes.
        losses = torch.nn.functional.cross_entropy(
            scores.transpose(1, 2), self.labels, ignore_index=UNLABELLED, reduction="none"
        )
        return losses.sum(1) / self.counts

    def accuracy(self, scores: Tensor) -> Tensor:
        return (scores.argmax(2) == self.labels).sum(1) / self.counts


class _Batch:
    """Models of one shape, run as one. Every tensor of `state` has a leading axis of models."""

    def __init__(self, models: Sequence[Model], data: Inputs) -> None:
        self.model, self.data = models[0], data
        self.stacked = stack_module_state(list(models)) if len(models) > 1 else None
        if self.stacked:
            self.parameters = list(self.stacked[0].values())
            self.state = [t.detach() for t in (*self.parameters, *self.stacked[1].values())]
        else:
            self.parameters = list(self.model.parameters())
            self.state = [t.detach()[None] for t in (*self.parameters, *self.model.buffers())]

    def __call__(self, rows: Tensor, training: bool) -> Tensor:
        if self.model.training != training:
            self.model.train(training)
        with torch.set_grad_enabled(training):
            if not self.stacked:
                return self.model(self.data, rows)[None]
            return torch.vmap(
                lambda state: functional_call(self.model, state, (self.data, rows)),
                randomness="same",
            )(self.stacked)

    def score_all(self) -> np.ndarray:
        data = self.data
        step = max(1, _BLOCK // data.num_features) if self.model.per_node else data.num_nodes
        blocks = torch.arange(data.num_nodes, device=data.device).split(step)
        return torch.cat([self(rows.clone(), False) for rows in blocks], dim=1).cpu().numpy()


def _copy(targets: list[Tensor], sources: list[Tensor], chosen: np.ndarray) -> None:
    which = slice(None) if chosen.all() else torch.as_tensor(np.flatnonzero(chosen))
    for target, source in zip(targets, sources, strict=True):
        target[which] = source[which]


def fit_together(
    build: Build, data: Inputs, y: np.ndarray, splits: Sequence[Split], recipe: Recipe
) -> list[Fit]:
    """Train a model for each split, as one batch. Each stops, and keeps its best weights, alone."""
    start = time.perf_counter()
    models = []
    for split in splits:
        with seeded(split.seed, data.device):
            models.append(build(split).to(data.device))
    batch = _Batch(models, data)
    train = Targets(y, [split.train for split in splits], data.device)
    val = Targets(y, [split.val for split in splits], data.device)
    optimiser = Adam(batch.parameters, recipe.lr, recipe.weight_decay)
    kept = [tensor.clone() for tensor in batch.state]
    best, best_epoch = np.full(len(splits), np.inf), np.zeros(len(splits), int)
    curves = []
    with seeded_noise(splits[0].seed + 1, data.device):
        for epoch in range(1, recipe.epochs + 1):
            running = epoch - best_epoch <= recipe.patience
            if not running.any():
                break
            scores = batch(train.rows, training=True)
            loss = train.loss(scores)
            loss.sum().backward()
            optimiser.step()

            held_out = batch(val.rows, training=False)
            figures = loss, train.accuracy(scores), val.loss(held_out), val.accuracy(held_out)
            curves.append(torch.stack(figures, dim=1).detach().cpu().numpy())
            watched = curves[-1][:, 2] if recipe.monitor == "loss" else -curves[-1][:, 3]
            if (better := running & (watched < best)).any():
                best[better], best_epoch[better] = watched[better], epoch
                _copy(kept, batch.state, better)
    if not best_epoch.all():
        raise SdgnnError("The validation loss is not finite: scale the features, or lower `lr`.")
    _copy(batch.state, kept, best_epoch > 0)
    scores_by_split, history = batch.score_all(), np.stack(curves, axis=1)
    seconds = (time.perf_counter() - start) / len(splits)
    return [
        Fit(split, scores_by_split[i], seconds, history[i, : best_epoch[i] + recipe.patience])
        for i, split in enumerate(splits)
    ]


def fit_all(
    build: Build,
    data: Inputs,
    y: np.ndarray,
    splits: Sequence[Split],
    recipe: Recipe,
    batch_size: int | None = None,
) -> Iterator[Fit]:
    """A fit for each split: one at a time on CPU, and on CUDA as many as fit on the card."""
    size = batch_size or (len(splits) if data.device.type == "cuda" else 1)
    done = 0
    with tqdm(total=len(splits), unit="fit", disable=None, delay=1, leave=False) as bar:
        while done < len(splits):
            try:
                fits = fit_together(build, data, y, splits[done : done + size], recipe)
            except torch.OutOfMemoryError:
                if size == 1:
                    raise
                size = (size + 1) // 2
                continue
            done += len(fits)
            bar.update(len(fits))
            yield from fits
