"""A panel for each method: t-SNE coloured by the true class, or predicted against true numbers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sdgnn import storage
from sdgnn.graphs.store import Labels, load_labels
from sdgnn.reporting import captions, drawing
from sdgnn.reporting.runs import Runs
from sdgnn.wording import percent

_MOST_CLASSES = 21

# A method's panel, the nodes that it shows, their points, and the area of a marker.
Panel = tuple[Axes, np.ndarray, np.ndarray, float]
Projections = dict[str, dict[str, np.ndarray]]


def _panels(runs: Runs, projections: Projections, panels: list[Axes]) -> Iterator[Panel]:
    """Title every panel, and yield those whose method was run."""
    names = runs.spec["methods"]
    for name, axes in zip(names, panels, strict=True):
        axes.set_title(runs.method_title(name))
        if name not in projections:
            drawing.not_run(axes)
            continue
        nodes, points = projections[name]["nodes"], projections[name]["points"]
        yield axes, nodes, points, np.clip(24_000 / len(nodes) / max(len(names), 2), 1.5, 24)


def _draw_classes(figure: Figure, panels: Iterator[Panel], labels: Labels) -> None:
    y, classes = labels.y, labels.classes
    sizes = np.bincount(y[y >= 0], minlength=len(classes))
    named = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CLASSES])
    grey: dict[str, Any] = {"color": drawing.GREY, "marker": "."}
    series = [("unlabelled or other", ~np.isin(y, named), grey)]
    series += [(f"{classes[c]} ", y == c, drawing.look(n)) for n, c in enumerate(named)]
    for axes, nodes, points, area in panels:
        for _, members, look in series:
            across, up = points[members[nodes]].T
            axes.scatter(across, up, s=area, linewidths=0, rasterized=True, **look)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#CCCCCC")
    handles = {
        label: Line2D([], [], linestyle="", markersize=5, **look)
        for label, members, look in series
        if members.any()
    }
    drawing.legend(figure, handles, title="True class")


def _draw_numbers(panels: Iterator[Panel], y: np.ndarray) -> None:
    span = [np.nanmin(y), np.nanmax(y)]
    for axes, nodes, points, area in panels:
        axes.plot(span, span, color=drawing.GREY, linewidth=0.6)
        axes.scatter(
            y[nodes], points[:, 0], s=area, linewidths=0, rasterized=True, **drawing.look(0)
        )
        axes.set(xlabel="True", ylabel="Predicted")


def draw(runs: Runs, paths: list[Path]) -> tuple[Figure, storage.Meta]:
    """`paths` are the graph's `nodes.parquet`, then a projection for each method that was run."""
    labels = load_labels(paths[0].parent)
    projections = {path.stem: storage.read_arrays(path) for path in paths[1:]}
    count = len(runs.spec["methods"])
    figure, panels = drawing.panels(count, 4, 1.9 if count > 2 else 3.2)
    sample = next(iter(projections.values()))["nodes"]
    parts: storage.Meta = {}
    if labels.task == "regression":
        _draw_numbers(_panels(runs, projections, panels), labels.y)
        sample = sample[~np.isnan(labels.y[sample])]
        parts["title"] = f"Predicted against true values on {runs.title(paths[0].parent.name)}"
    else:
        _draw_classes(figure, _panels(runs, projections, panels), labels)

    ratios = {
        runs.method_title(name): percent(float(found["train_ratio"]))
        for name, found in projections.items()
    }
    usual = max(ratios.values(), key=list(ratios.values()).count)
    others = ", ".join(f"{title}: {at}" for title, at in ratios.items() if at != usual)
    note = (
        f"Each panel shows {len(sample):,} of {len(labels.y):,} nodes, training nodes included, "
        f"from one fit on {usual} of the labelled nodes{f' ({others})' if others else ''}."
    )
    return figure, parts | {"notes": [note, *captions.not_run(runs)]}
