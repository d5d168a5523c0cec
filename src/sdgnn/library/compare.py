"""`sdgnn.compare`: several methods on the same splits."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdgnn import protocols
from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import Graph
from sdgnn.library.request import (
    named_entry,
    planned,
    require_graph,
    set_by,
    setting_names,
    with_keywords,
)
from sdgnn.own_code import name_of
from sdgnn.pipeline.entries import Entry
from sdgnn.training.learner import fit_splits, learner
from sdgnn.training.problem import Problem
from sdgnn.training.runs import run_row
from sdgnn.training.splits import make_splits


def compare(
    graph: Graph,
    methods: Iterable[Any] | Mapping[str, Any],
    protocol: str = "ratios",
    ratios: Sequence[float] | None = None,
    repeats: int | None = None,
    seed: int = 0,
    device: str = "auto",
    **settings: Any,
) -> pd.DataFrame:
    """Fit each method on every split, as the workflow does, and return a row for each fit.

    Args:
        graph: from `read_graph` or `load_dataset`.
        methods: names, torch modules' classes, `file.py:Class`, or entries as under `methods` in
            the config; or a mapping from each row's name to one of these.
        protocol: how the labelled nodes are split.
        ratios: training shares, where the protocol takes them; by default the paper's nine.
        repeats: splits for each ratio: by default 5, or all stored splits if there are more.
        seed: decides the splits and the initial weights.
        device: `auto` (CUDA when it is there), `cpu` or `cuda`.
        settings: such as `epochs=50`, for every method that has the setting, unless its
            entry sets it. A class of your own has those that its `__init__` names.

    Returns:
        The columns of a run file, with `protocol` and each method's `title`.
    """
    require_graph(graph, "compare")
    general = {"seed": seed, "device": device} | _split_arguments(graph, protocol, ratios, repeats)
    plans = {
        name: planned(name, entry, protocol, **general)
        for name, entry in _entries(methods, settings).items()
    }
    problem, title, rows = Problem(graph, device), graph.meta.get("title", "graph"), []
    for _, run in plans.values():
        if run["kind"] == "own":
            learner(problem, run)  # a wrong file or keyword shows before any method trains
    for name, (method, run) in plans.items():
        splits = make_splits(graph.y, **run["splits"], stored=graph.splits)
        names = {"dataset": title, "protocol": protocol, "method": name, "title": method.title}
        try:
            rows += [names | run_row(fit, graph.y, run) for fit in fit_splits(problem, run, splits)]
        except SdgnnError as error:
            raise SdgnnError(f"In the row {name}: {error}") from error.__cause__
    frame = pd.DataFrame(rows)
    frame.attrs = {
        "protocol": protocol,
        "task": graph.task,
        "title": title,
        "data": _digest(graph),
        "synthetic": graph.meta.get("synthetic", False),
        "titles": {name: method.title for name, (method, _) in plans.items()},
        "settings": {
            name: json.loads(json.dumps(run, default=_as_text)) for name, (_, run) in plans.items()
        },
    }
    return frame


def _split_arguments(graph: Graph, protocol: str, ratios: Any, repeats: Any) -> dict[str, Any]:
    entry = protocols.protocol(protocol)
    if repeats is None:
        repeats = max(protocols.PAPER_REPEATS, len(graph.splits.get(entry.needs or "", ())))
    if ratios is None:
        return {"repeats": repeats}
    if not entry.takes_ratios:
        raise SdgnnError(f"The protocol {protocol!r} has its own shares, and takes no `ratios`.")
    return {"repeats": repeats, "ratios": np.atleast_1d(ratios)}


def _entries(methods: Any, settings: Mapping[str, Any]) -> dict[str, Entry]:
    if isinstance(methods, Mapping):
        named = [named_entry(method, name) for name, method in methods.items()]
    else:
        single = isinstance(methods, str) or not isinstance(methods, Iterable)
        named = [named_entry(method) for method in ([methods] if single else methods)]
    if not named:
        raise SdgnnError("`compare` needs at least one method.")
    found: dict[str, Entry] = {}
    used: set[str] = set()
    known: set[str] = set()
    for name, entry in named:
        if name in found:
            raise SdgnnError(
                f"Two methods are called {name!r}. Pass a mapping from a name to each method."
            )
        has = setting_names(name, entry) if settings else set()
        keywords = {key: value for key, value in settings.items() if key in has - set_by(entry)}
        found[name] = with_keywords(entry, keywords)
        used, known = used | set(keywords), known | has
    if unknown := set(settings) - known:
        raise SdgnnError(
            f"None of these methods has the setting {min(unknown)!r}. What a class takes through "
            '**kwargs goes in its entry: {"model": Net, "settings": {...}}.'
        )
    if unused := set(settings) - used:
        raise SdgnnError(f"{min(unused)!r} has no effect: each method that has it sets its own.")
    return found


def _digest(graph: Graph) -> str:
    """What tells two graphs of one name apart: their labels, edges and number of features."""
    digest = hashlib.sha256(str(graph.x.shape).encode())
    for values in (graph.y, graph.adjacency.indptr, graph.adjacency.indices):
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def _as_text(value: Any) -> str:
    """pandas copies `attrs` at every step and stores them as JSON, so they hold no objects."""
    return name_of(value) if isinstance(value, type) else repr(value)
