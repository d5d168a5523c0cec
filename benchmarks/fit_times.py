"""Time each model's epochs, and write the cost model's coefficients to sdgnn/pipeline/costs.json.

    python -m benchmarks.fit_times DATA

The number of epochs that fits take comes from a whole run, by `calibrate_costs.py`.
"""

import json
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.optimize import nnls

from sdgnn import load_dataset
from sdgnn.aggregation.options import Options
from sdgnn.aggregation.write import write_embedding
from sdgnn.graphs.graph import Graph
from sdgnn.graphsap.learner import search_split
from sdgnn.methods import METHODS
from sdgnn.pipeline import fit_costs, plan
from sdgnn.pipeline.defaults import default_config
from sdgnn.pipeline.fit_costs import Size, Work
from sdgnn.sources.catalogue import BENCHMARKS, BUILT_IN
from sdgnn.training.choices import Settings, with_values
from sdgnn.training.learner import learner
from sdgnn.training.neighbourhoods import components_of
from sdgnn.training.problem import Problem
from sdgnn.training.splits import make_splits

DEPTHS = {
    "texas": (2, 32),
    "cora": (2, 8, 32),
    "dblp": (),
    "amazon_photo": (2, 8),
    "coauthor_cs": (2, 8),
}
DEEP = ["gcn", "gat", "sgc", "jknet", "mlp", "graphsage", "dagnn", "gcnii", "densegcn", "resgcn"]
SHALLOW = [name for name, entry in METHODS.items() if entry.kind == "baseline"]

Sample = tuple[Work, float]


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def warm(call: Callable[[], object]) -> float:
    """The first call may compile kernels."""
    return min(cpu_seconds(call), cpu_seconds(call))


def each_round(run: Callable[[int], object]) -> float:
    """The time that one more epoch or step adds to `run(rounds)`."""
    one = warm(partial(run, 1))
    more = int(np.clip(0.06 / one, 2, 30))
    whole = cpu_seconds(partial(run, 1 + more))
    return max((whole - one) / more, whole / (more + 4))


def samples(graph: Graph, name: str, size: Size) -> Iterator[Sample]:
    config, problem = default_config() | {"device": "cpu"}, Problem(graph, "cpu")
    splits = {ratio: make_splits(graph.y, "ratios", [ratio], 1, 0) for ratio in (0.15, 0.6)}

    def epochs(settings: Settings, ratio: float = 0.6) -> Sample:
        def run(count: int) -> None:
            short = with_values(settings, {"training.epochs": count})
            list(learner(problem, short).fit(splits[ratio], False))

        return fit_costs.epoch(settings, size, ratio), each_round(run)

    def steps(settings: Settings) -> Sample:
        def run(count: int) -> None:
            search_split(problem, with_values(settings, {"search.steps": count}), splits[0.6][0])

        return fit_costs.search_step(settings, size), each_round(run)

    for method in SHALLOW:
        if method != "sat" or size.nodes < 5000:
            yield epochs(plan.run_settings(config, "ratios", name, method))
    for depth in DEPTHS[name]:
        deep = partial(plan.run_settings, config, "random_60_20_20", name)
        for method in DEEP:
            yield epochs(deep(method) | {"depth": depth})
        for layer in ("gcn", "gat") if depth == 2 or size.nodes < 3000 else ("gcn",):
            yield epochs(deep("graphsap_random") | {"depth": depth, "layer": layer})
            yield steps(deep("graphsap") | {"depth": depth, "layer": layer})
    yield from sdgnn_samples(problem, config, size, splits)


def sdgnn_samples(problem, config, size: Size, splits: dict) -> Iterator[Sample]:
    deeper = ["sdgnn_dgs0_depth4", "sdgnn_sgcn_depth4"] if size.nodes < 3000 else []
    dense = ["sdgnn_sgcn"] if size.nodes < 10_000 else []
    for method in ["sdgnn_dgs0", *dense, *deeper]:
        settings = plan.run_settings(config, "ratios", "", method)
        with tempfile.TemporaryDirectory() as folder:
            parts = problem.x, problem.cached(components_of), Path(folder)
            seconds = warm(partial(write_embedding, *parts, **settings["embedding"]))
            yield fit_costs.embedding(Options(**settings["embedding"]), size), seconds
            classifier = learner(Problem(problem.graph, "cpu", embedding=Path(folder)), settings)

            def run(split: list, count: int, classifier=classifier) -> None:
                classifier.recipe = replace(classifier.recipe, epochs=count)
                list(classifier.fit(split, False))

            for ratio, split in splits.items():
                yield fit_costs.epoch(settings, size, ratio), each_round(partial(run, split))


def coefficients(found: list[Sample]) -> list[float]:
    """Those, none of them negative, with the least relative error."""
    terms = np.array([np.array(work.terms, float) / seconds for work, seconds in found])
    scale = np.maximum(terms.max(axis=0), 1e-30)
    return [float(f"{each:.3g}") for each in nnls(terms / scale, np.ones(len(found)))[0] / scale]


def write_costs(costs: dict[str, Any]) -> None:
    text = json.dumps(costs, indent=1)
    fit_costs.MEASURED.write_text(re.sub(r"\n {3}|\n {2}(?=\])", "", text) + "\n")
    fit_costs.measured.cache_clear()


def measure(data: str) -> None:
    torch.set_num_threads(1)
    before = fit_costs.measured()
    patiences = {name: Size(*size).patiences for name, size in before["graphs"].items()}
    sizes, found = {}, defaultdict(list)
    for name in [*BUILT_IN, *BENCHMARKS]:
        if name in BUILT_IN or Path(data, "graphs", name).is_dir():
            graph = load_dataset(name, mirror=Path(data, "graphs"))
            values = graph.x.nnz if sparse.issparse(graph.x) else graph.x.size
            counts = graph.num_nodes, graph.num_edges, graph.x.shape[1], int(values)
            sizes[name] = Size(*counts, len(graph.classes))
            if name in patiences:
                sizes[name] = sizes[name]._replace(patiences=patiences[name])
    for name in DEPTHS:
        graph = load_dataset(name, mirror=Path(data, "graphs"))
        for work, seconds in samples(graph, name, sizes[name]):
            found[work.model].append((work, seconds))
    models = {model: coefficients(each) for model, each in sorted(found.items())}
    write_costs(before | {"graphs": sizes, "models": models})
    errors = [work.seconds() / seconds for each in found.values() for work, seconds in each]
    low, middle, high = np.percentile(errors, [5, 50, 95])
    print(f"{len(errors)} timings; model / measured: {low:.2f}, {middle:.2f}, {high:.2f}")
    print("(5th, 50th and 95th percentiles)")


if __name__ == "__main__":
    measure(*sys.argv[1:])
