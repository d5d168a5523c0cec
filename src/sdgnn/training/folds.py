"""Folds of labelled nodes that are alike in their labels."""

import numpy as np


def deal(
    y: np.ndarray, nodes: np.ndarray, folds: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Shuffle `nodes`, order them by label, and deal them out like cards."""
    shuffled = random.permutation(nodes)
    ordered = shuffled[np.argsort(y[shuffled], kind="stable")]
    return [np.sort(ordered[k::folds]) for k in range(folds)]
