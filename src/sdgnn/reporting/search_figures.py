"""What GraphSAP's search did on the first split: its curves, and the architecture it found."""

from pathlib import Path
from typing import Any

import networkx as nx
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sdgnn import storage
from sdgnn.graphsap.architecture import read_architecture
from sdgnn.reporting import drawing
from sdgnn.reporting.runs import Runs
from sdgnn.reporting.scale import Scale
from sdgnn.wording import capitalised

_PARTS = {"train": ("Training nodes", "-"), "val": ("Validation nodes", "--")}
_OPERATIONS: dict[str, Any] = {
    "identity": (drawing.COLOURS[0], "-"),
    "max": (drawing.COLOURS[1], "--"),
}


def _first_split(runs: Runs) -> str:
    depth = runs.spec["runs"][0]["depth"]
    return f"Depth {depth}, on the first split." if depth else "On the first split."


def curves(runs: Runs, paths: list[Path]) -> tuple[Figure, storage.Meta]:
    """`paths` are the curves of the search and of the training."""
    stages = {"Search": paths[0], "Training from scratch": paths[1]}
    figure, panels = drawing.panels(4, 2, 1.8)
    (dataset,) = runs.spec["datasets"]
    scale = Scale(runs.metric(dataset))
    shown = [("loss", 1, "Loss"), (scale.metric, scale.factor, capitalised(scale.axis_label))]
    handles = {}
    for column, (stage, path) in enumerate(stages.items()):
        steps = storage.read_parquet(path)
        for name in ("train_ratio", "repeat"):
            steps = steps[steps[name] == steps[name].min()]
        for axes, (metric, factor, axis_label) in zip(panels[column::2], shown, strict=True):
            axes.set(title=stage, xlabel="Epoch" if column else "Step")
            if steps.empty:  # a given architecture is not searched for
                drawing.not_run(axes)
                continue
            for number, (part, (label, style)) in enumerate(_PARTS.items()):
                values = steps[f"{part}_{metric}"] * factor
                colour = drawing.COLOURS[number]
                (handles[label],) = axes.plot(steps["epoch"], values, style, color=colour)
            axes.set_ylabel(axis_label)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    drawing.legend(figure, handles)
    return figure, {"notes": [_first_split(runs)]}


def architecture(runs: Runs, paths: list[Path]) -> tuple[Figure, storage.Meta]:
    """Layers in a row, with their inputs as arcs above it and the readout below."""
    found = read_architecture(paths[0])
    layers = [0, *sorted(found.layers)]
    graph = nx.DiGraph()
    graph.add_nodes_from([*layers, "Readout"])
    for target, sources in [*found.layers.items(), ("Readout", found.readout)]:
        for source, operation in sources.items():
            graph.add_edge(source, target, operation=operation)

    # One unit is the distance from the first layer to the last, on both axes.
    positions: dict[int | str, tuple[float, float]] = {"Readout": (0.5, -0.17)}
    for n, layer in enumerate(layers):
        positions[layer] = n / max(len(layers) - 1, 1), 0.0
    diameter = min(26, 330 / len(layers))
    sizes = [diameter**2] * len(layers) + [40**2]
    figure = Figure(figsize=(drawing.WIDTH, 3.5), layout="constrained")
    axes = figure.subplots()
    nx.draw_networkx_nodes(
        graph, positions, node_size=sizes, node_color="#EEEEEE", edgecolors="black", ax=axes
    )
    labels = {layer: f"H{layer}" for layer in layers}
    nx.draw_networkx_labels(graph, positions, labels, font_size=min(8, diameter / 2.4), ax=axes)
    nx.draw_networkx_labels(graph, positions, {"Readout": "Readout"}, font_size=8, ax=axes)
    for source, target, operation in graph.edges(data="operation"):
        straight = target == "Readout" or layers.index(target) == layers.index(source) + 1
        colour, style = _OPERATIONS[operation]
        nx.draw_networkx_edges(
            graph,
            positions,
            [(source, target)],
            edge_color=colour,
            style=style,
            node_size=sizes,
            connectionstyle=f"arc3,rad={0 if straight else -0.5}",
            ax=axes,
        )
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.23, 0.27), aspect="equal")
    axes.set_axis_off()
    handles = {
        operation: Line2D([], [], color=colour, linestyle=style)
        for operation, (colour, style) in _OPERATIONS.items()
    }
    drawing.legend(figure, handles)
    note = "H0 is the input layer; layers that feed nothing are dropped."
    return figure, {"notes": [_first_split(runs), note]}
