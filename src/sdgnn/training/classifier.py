"""The SDGNN paper's classifier on an embedding."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sdgnn.aggregation.embedding import Embedding
from sdgnn.device import resolve
from sdgnn.models.base import Inputs
from sdgnn.models.mlp import MLP
from sdgnn.tasks import task_of
from sdgnn.training.checkpoint import Checkpoint
from sdgnn.training.learner import progress
from sdgnn.training.loop import Recipe, fit_one, scores_from
from sdgnn.training.runs import Fit, State
from sdgnn.training.splits import Split
from sdgnn.training.threads import count_workers, fit_in_threads


def classify(
    z: Embedding,
    y: np.ndarray,
    splits: Sequence[Split],
    recipe: Recipe,
    device: str,
    width: int | None = None,
    keep: bool = False,
    checkpoints: Mapping[int, Checkpoint] | None = None,
) -> Iterator[Fit]:
    """A fit for each split, with `width` scores for each node; by default as many as `y` needs."""
    data = Inputs(z.matrix, width or task_of(y).width(y), resolve(device), widths=z.widths)

    def build(_: Split) -> MLP:
        return MLP(data, recipe.hidden, recipe.dropout, 2)

    def fit(split: Split) -> Fit:
        return fit_one(build, data, y, split, recipe, keep, checkpoints)

    bytes_each = 12 * z.matrix.size + 32 * recipe.hidden * (sum(z.widths) + len(y))
    if (workers := count_workers(data.device, len(splits), bytes_each)) > 1:
        return iter(fit_in_threads(fit, splits, workers))
    # Not `fit_all`, whose hold on the global generators would stall fits in other threads.
    return map(fit, progress(splits))


def classifier_scores(
    state: State, z: Embedding, recipe: Recipe, device: str, width: int
) -> np.ndarray:
    data = Inputs(z.matrix, width, resolve(device), widths=z.widths)
    return scores_from(state, lambda: MLP(data, recipe.hidden, recipe.dropout, 2), data)
