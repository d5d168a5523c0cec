"""A run: the scores of one method's fits on one dataset, a row for each fit."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sdgnn import __version__, storage
from sdgnn.tasks import task_of
from sdgnn.training.splits import Split, make_splits

CURVES = ["train_loss", "train_accuracy", "val_loss", "val_accuracy"]
_PACKAGES = ("numba", "numpy", "scipy", "torch", "torch-geometric")
log = logging.getLogger("sdgnn")


@dataclass(frozen=True)
class Fit:
    """A trained model's class scores (logits) for every node, and its `CURVES` by epoch."""

    split: Split
    scores: np.ndarray
    seconds: float
    curves: np.ndarray = field(default_factory=lambda: np.empty((0, len(CURVES))))


def measure(fit: Fit, y: np.ndarray) -> dict[str, Any]:
    """A fit's row: every metric of the task on the test nodes, then on the validation nodes."""
    split, task = fit.split, task_of(y)
    held_out = y[split.val], fit.scores[split.val]
    return {
        "train_ratio": split.ratio,
        "repeat": split.repeat,
        **task.measure(y[split.test], fit.scores[split.test]),
        **{f"val_{name}": value for name, value in task.measure(*held_out).items()},
        "val_loss": task.loss(*held_out),
        "epochs": len(fit.curves),
        "seconds": fit.seconds,
    }


def curve_table(curves: Iterable[tuple[Split, np.ndarray]]) -> pd.DataFrame:
    """Curves in long form: a row for each split and epoch."""
    return pd.concat(
        pd.DataFrame(
            {"train_ratio": split.ratio, "repeat": split.repeat, "epoch": np.arange(len(curve)) + 1}
            | dict(zip(CURVES, curve.T, strict=True))
        )
        for split, curve in curves
    )


def load_splits(graph: Path, settings: dict[str, Any]) -> tuple[np.ndarray, list[Split]]:
    """A stored graph's labels, and its splits under the arguments of `make_splits`."""
    nodes = storage.read_parquet(graph / "nodes.parquet")
    y = nodes["y"].to_numpy()
    public = {"public": nodes["public_split"].to_numpy()} if "public_split" in nodes else None
    return y, make_splits(y, **settings, stored=public)


def write_run(
    fits: Iterable[Fit],
    y: np.ndarray,
    graph: Path,
    settings: dict[str, Any],
    run: Path,
    scores: Path,
) -> list[tuple[Split, np.ndarray]]:
    """Store the run, and the scores of the middle ratio's first fit. Returns the fits' curves."""
    ratios = settings["splits"]["ratios"]
    rows, curves = [], []
    for fit in fits:
        rows.append(measure(fit, y))
        curves.append((fit.split, fit.curves))
        log.info("%s", ", ".join(f"{key} {value:.4g}" for key, value in rows[-1].items()))
        if fit.split.repeat == 0 and (not ratios or fit.split.ratio == ratios[len(ratios) // 2]):
            storage.write_arrays(scores, scores=fit.scores, train_ratio=fit.split.ratio)
    about = storage.read_meta(graph / "nodes.parquet")
    meta = {
        "settings": settings,
        "versions": {"sdgnn": __version__} | {name: version(name) for name in _PACKAGES},
        "data": about["sha256"],
        "title": about.get("title", graph.name),
        "synthetic": about.get("synthetic", False),
    }
    names = {"dataset": graph.name, "method": run.stem}
    frame = pd.DataFrame([names | row | {"depth": settings.get("depth", 0)} for row in rows])
    storage.write_parquet(run, frame, meta)
    return curves
