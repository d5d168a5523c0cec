"""`sdgnn.evaluate`: score an embedding as the SDGNN paper does."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import torch

from sdgnn.aggregation.embedding import Embedding
from sdgnn.errors import SdgnnError
from sdgnn.graphs.arrays import to_features
from sdgnn.graphs.graph import UNLABELLED, Matrix
from sdgnn.protocols import PAPER_RATIOS
from sdgnn.training.classifier import classify
from sdgnn.training.large_columns import scale_large_columns
from sdgnn.training.loop import Recipe
from sdgnn.training.runs import measure
from sdgnn.training.splits import make_splits


def evaluate(
    z: Any,
    y: Any,
    ratios: Sequence[float] = PAPER_RATIOS,
    repeats: int = 5,
    seed: int = 0,
    device: str = "auto",
) -> pd.DataFrame:
    """Train the paper's classifier on random splits and return a row for each fit.

    Args:
        z: a row for each node; NumPy, SciPy sparse or torch. Columns whose values are typically
            above 16 are scaled first; all others are used as they are, as in the workflow.
        y: each node's class as an integer, or -1 to leave the node out of every split.
        ratios: training shares. A tenth of the labelled nodes validate and the rest test.
        repeats: random splits for each ratio.
        seed: decides the splits and the initial weights.
        device: `auto` (CUDA when it is there), `cpu` or `cuda`.
    """
    embedding = z if isinstance(z, Embedding) else without_repeats(to_features(z))
    labels = _labels(y, embedding.matrix.shape[0])
    embedding = Embedding(scale_large_columns(embedding.matrix), embedding.widths)
    shares = np.atleast_1d(ratios)
    if shares.dtype.kind != "f" or not len(shares) or not ((shares > 0) & (shares < 0.9)).all():
        raise SdgnnError(f"`ratios` must be shares between 0 and 0.9, such as 0.45; got {ratios}.")
    for name, value, least in (("repeats", repeats, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise SdgnnError(f"`{name}` must be a whole number from {least} up; got {value!r}.")
    splits = make_splits(labels, "ratios", shares.tolist(), repeats, seed)
    fits = classify(embedding, labels, splits, Recipe(), device)
    return pd.DataFrame([measure(fit, labels) for fit in fits])


def _labels(y: Any, num_nodes: int) -> np.ndarray:
    """Check `y` and number its classes from 0 without gaps."""
    y = np.asarray(y.cpu() if isinstance(y, torch.Tensor) else y)
    if y.shape != (num_nodes,):
        raise SdgnnError(
            f"`y` must hold a label for each of {num_nodes} rows; got shape {y.shape}."
        )
    if y.dtype.kind not in "biuf" or not (np.isfinite(y) & (y == y // 1) & (y >= -1)).all():
        raise SdgnnError("`y` must hold class numbers from 0 up, or -1 for an unlabelled node.")
    classes = np.unique(y[y != UNLABELLED])
    if len(classes) < 2:
        raise SdgnnError(f"`y` must hold at least two classes; it has {len(classes)}.")
    return np.where(y == UNLABELLED, UNLABELLED, np.searchsorted(classes, y))


def without_repeats(z: Matrix) -> Embedding:
    """Recognise Jumping Knowledge's [h1, ..., hL], where each layer begins with the one before."""
    total = z.shape[1]
    for layers in range(total.bit_length(), 1, -1):
        first, rest = divmod(total, 2**layers - 1)
        widths = tuple(first * 2**layer for layer in range(layers))
        if rest:
            continue
        last = z[:, -widths[-1] :]
        if not any((z[:, w - first : 2 * w - first] != last[:, :w]).sum() for w in widths[:-1]):
            return Embedding(last, widths)
    return Embedding(z, (total,))
