"""The splits of a run, from a graph in memory or on disk. `sdgnn.protocols` makes them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sdgnn import protocols, storage
from sdgnn.graphs.graph import has_label
from sdgnn.graphs.store import load_labels
from sdgnn.protocols import Split

__all__ = ["Split", "load_splits", "make_splits"]


def make_splits(
    y: np.ndarray,
    protocol: str,
    ratios: Sequence[float],
    repeats: int,
    seed: int,
    stored: Mapping[str, np.ndarray] | None = None,
) -> list[Split]:
    """Every split of a run, by ratio and then by repeat.

    `y` holds classes or numbers. `public` and `fixed` need `stored`, which is `graph.splits`.
    """
    labelled = has_label(np.asarray(y))
    return protocols.protocol(protocol).splits(labelled, ratios, repeats, seed, stored or {})


def load_splits(graph: Path, settings: dict[str, Any]) -> tuple[np.ndarray, list[Split]]:
    """A stored graph's labels, and its splits under the arguments of `make_splits`."""
    labels = load_labels(graph)
    stored, beside = labels.splits, graph / "fixed_splits.npz"
    if protocols.protocol(settings["protocol"]).needs not in (None, *stored) and beside.exists():
        stored = stored | {"fixed": storage.read_arrays(beside)["fixed"]}
    return labels.y, make_splits(labels.y, **settings, stored=stored)
