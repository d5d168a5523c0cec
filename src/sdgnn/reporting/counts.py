"""Tables of what was counted and timed: graphs, aggregation seconds, the PubMed funnel."""

from pathlib import Path

from sdgnn import storage
from sdgnn.pipeline.catalogue import Spec
from sdgnn.reporting import published
from sdgnn.reporting.grid import NOT_RUN
from sdgnn.reporting.runs import dataset_titles
from sdgnn.reporting.scale import EMPTY
from sdgnn.reporting.table import Cell, ResultTable, describe
from sdgnn.wording import listing


def _shown(value: float | str | None) -> Cell:
    if value is None or isinstance(value, str):
        return {"text": value or EMPTY}
    return {"value": value, "text": f"{value:,.0f}"}


def _graph_metas(paths: list[Path]) -> dict[str, storage.Meta]:
    return {path.parent.name: storage.read_meta(path) for path in paths if path.suffix}


def _digests(titles: dict[str, str], metas: dict[str, storage.Meta]) -> storage.Meta:
    return {"data": {titles[dataset]: meta["sha256"] for dataset, meta in metas.items()}}


def graphs(spec: Spec, paths: list[Path]) -> ResultTable:
    """Our counts beside the paper's. `paths` are the graphs' `nodes.parquet`."""
    metas = _graph_metas(paths)
    titles = dataset_titles(spec["datasets"], metas)
    theirs = {
        dataset: published.counts(spec.get("published"), published.key(dataset, title))
        for dataset, title in titles.items()
    }
    names = ["nodes", "edges", "features", "classes"]
    names += ["topics"] * any("topics" in meta for meta in metas.values())
    cells = []
    for dataset, title in titles.items():
        ours = dict(metas.get(dataset, dict.fromkeys(names, NOT_RUN)))
        if dataset in metas:
            ours |= {"classes": len(ours["classes"]) or None}
            ours |= {"topics": "–".join(map(str, ours.get("topics") or []))}
        for name in names:
            cell = {"row": title, "column": name.capitalize(), "dataset": dataset}
            paper = _shown(theirs[dataset].get(name))
            cells.append(cell | _shown(ours[name]) | {"published": paper.get("value")})
            if any(name in each for each in theirs.values()):
                cells.append(cell | paper | {"column": f"{cell['column']} (paper)"})
    notes = ["Edges are undirected, without self-loops or repeats."]
    if "topics" in names:
        notes.append("Topics is the least and the greatest number of topics of a paper.")
    if others := [titles[d] for d in metas if published.key(d, titles[d]) is None]:
        notes.append(f"Not among the paper's four journals: {listing(others)}.")
    notes += dict.fromkeys(meta.get("note", "") for meta in metas.values())
    about = describe(spec, [*titles.values()], notes, corner="Dataset")
    table = ResultTable.of(cells, about | {"provenance": _digests(titles, metas)})
    table.cells["difference"] = table.cells["value"] - table.cells["published"]
    return table


def seconds(spec: Spec, paths: list[Path]) -> ResultTable:
    """`paths` are the graphs' `nodes.parquet` and the folders of their embeddings."""
    metas = _graph_metas(paths)
    titles = dataset_titles(spec["datasets"], metas)
    timings = {
        (path.parent.name, path.name): storage.read_json(path / "embedding.json")
        for path in paths
        if not path.suffix
    }
    cells = []
    for run in spec["runs"]:
        dataset, method = run["dataset"], run["method"]
        paper = published.seconds(dataset).get(published.row_for(method))
        column = spec["titles"][method].removeprefix("SDGNN-")
        cell = {"row": titles[dataset], "column": column, "dataset": dataset, "method": method}
        cell |= {"published": paper, "text": NOT_RUN}
        if timing := timings.get((dataset, method)):
            cell |= {"value": timing["seconds"], "text": f"{timing['seconds']:.3f}"}
            cell |= {"difference": None if paper is None else timing["seconds"] - paper}
        cells.append(cell | {"text": cell["text"] + ("" if paper is None else f" ({paper:.2f})")})
    notes = []
    if threads := sorted({timing["threads"] for timing in timings.values()}):
        notes.append(
            f"Wall time of one aggregation (threads: {listing(threads)}), finding the "
            "neighbourhood components included, while other jobs may be running."
        )
    if any(cell["published"] for cell in cells):
        notes.append("In brackets, the paper's time on its authors' hardware.")
    about = describe(spec, [*titles.values()], notes, corner="Dataset")
    return ResultTable.of(cells, about | {"provenance": _digests(titles, metas)})


def funnel(spec: Spec, paths: list[Path]) -> ResultTable:
    """`paths` is one corpus's `funnel.parquet`."""
    cells = [
        {"row": step["step"], "column": name.capitalize()} | _shown(step[name])
        for step in storage.read_parquet(paths[0]).to_dict("records")
        for name in ("reason", "dropped", "kept")
    ]
    notes = ["The corpus is synthetic."] * (spec["datasets"] == ["synthetic"])
    notes.append(storage.read_meta(paths[0]).get("note", ""))
    return ResultTable.of(cells, describe(spec, spec["datasets"], notes, corner="Step", labels=2))
