"""The CPU seconds that a fit is expected to take, from its settings and the size of its graph.

An epoch's time is a sum of terms, such as depth × edges × width. `benchmarks/fit_times.py` measures
their coefficients for each model, on one thread, and writes them to `costs.json`.
`benchmarks/calibrate_costs.py` scales them to a whole run's fits. It adds how long training goes on
improving on each graph, and under `learning` a factor on that for each model.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sdgnn.aggregation.options import Options
from sdgnn.training.choices import Settings

MEASURED = Path(__file__).with_name("costs.json")
_OWN_MODEL = 5  # a guess: so many times the time of a GCN of width 128 on dense features
_SEARCH_STEPS = 0.8  # the share of its steps that a search takes before it stops


class Size(NamedTuple):
    """A graph, with the `values` that its features store.

    Training on it stops, on average, after `patiences` times the patience.
    """

    nodes: float
    edges: float
    features: float
    values: float
    classes: int = 5
    patiences: float = 2.5


class Work(NamedTuple):
    """One epoch, search step or embedding: the `model` whose coefficients go with these terms."""

    model: str
    terms: list[float]

    def seconds(self) -> float:
        coefficients = measured()["models"].get(self.model) or measured()["models"]["gat:GAT"]
        return sum(a * b for a, b in zip(coefficients, self.terms, strict=True))


@cache
def measured() -> dict[str, Any]:
    return json.loads(MEASURED.read_bytes())


def embedding_values(options: Options, size: Size) -> float:
    """Each layer appends a block, which has a value wherever a neighbour's row has one."""
    width, values = size.features, size.values
    if options.steps:
        return size.nodes * options.widths(int(width))[-1]
    for _ in options.groups:
        empty = 1 - min(1, values / (size.nodes * width))
        values += size.nodes * width * (1 - empty ** (2 * size.edges / size.nodes))
        width *= 2
    return values


def embedding(options: Options, size: Size) -> Work:
    values = embedding_values(options, size)
    name = "dense embedding" if options.steps else "sparse embedding"
    return Work(name, [1, values, values * size.edges / size.nodes])


def _network(model: str, hidden: int, depth: int, size: Size) -> Work:
    states = size.nodes * hidden
    if model == "sat:SAT":  # every node attends to every other
        return Work(model, [depth, depth * states, depth * size.nodes**2])
    once = [1, size.values * hidden, size.features * hidden, states]
    each_layer = [depth * term for term in (1, states, states * hidden, size.edges * hidden)]
    return Work(model, [*once, *each_layer, depth**2, depth**2 * states])


def search_step(settings: Settings, size: Size) -> Work:
    hidden = settings["search"]["hidden"]
    return _network(f"search with {settings['layer']}", hidden, settings["depth"], size)


def epoch(settings: Settings, size: Size, ratio: float) -> Work:
    """An epoch of a baseline, of GraphSAP or of SDGNN's classifier, with `ratio` nodes training."""
    hidden = settings["training"]["hidden"]
    if settings["kind"] == "sdgnn":
        options = Options(**settings["embedding"])
        weights = hidden * sum(options.widths(int(size.features)))
        products = hidden * embedding_values(options, size)
        name = "dense classifier" if options.steps else "sparse classifier"
        return Work(name, [1, weights, products, ratio * products, ratio * size.nodes * hidden])
    model = settings.get("model") or f"graphsap with {settings['layer']}"
    return _network(model, hidden, settings["depth"] or 4, size)


def auto_seconds(size: Size, effort: float = 1) -> float:
    """Within a factor of three on the benchmarks. A large graph is held to `auto.budget`."""
    return max(1, effort) * min(0.3 + 1e-3 * size.nodes, 12 + 3e-4 * size.nodes)


def search_seconds(settings: Settings, size: Size) -> float:
    steps = math.ceil(_SEARCH_STEPS * settings["search"]["steps"])
    return steps * search_step(settings, size).seconds()


def fit_seconds(settings: Settings, size: Size, ratio: float) -> float:
    """One fit with one value for each setting, without its embedding or search."""
    if settings["kind"] == "majority":
        return 1e-6 * size.nodes
    if settings["kind"] == "auto":
        return auto_seconds(size, settings["effort"])
    if settings["kind"] == "own":
        dense = size._replace(values=size.nodes * size.features)
        work, times = _network("gcn:GCN", 128, 2, dense), _OWN_MODEL
    else:
        work, times = epoch(settings, size, ratio), 1
    improving = (size.patiences - 1) * measured()["learning"].get(work.model, 1)
    epochs = min(settings["training"]["epochs"], (1 + improving) * settings["training"]["patience"])
    return epochs * times * work.seconds()
