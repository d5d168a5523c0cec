"""One dataset of the study: a journal's papers or all of them, first as texts, then as a graph."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import Graph
from sdgnn.graphs.store import load_adjacency, save_adjacency
from sdgnn.pubmed import plan
from sdgnn.pubmed.batches import read_batches, write_batches
from sdgnn.pubmed.journals import find_journal, ranked_journal
from sdgnn.pubmed.records import SCHEMA

FEWEST = 20  # labelled papers: a training share of 5% then holds one
_TEXTS = pa.schema([SCHEMA.field(name) for name in ("pmid", "title", "abstract")])


def _check_size(labels: pd.Series, what: str) -> None:
    if labels.count() < FEWEST:
        raise SdgnnError(
            f"{what} is too small to split: it has {labels.count()} labelled papers in "
            f"pubmed.years, and needs {FEWEST}."
        )
    if labels.nunique() == 1:
        only = labels.dropna().iloc[0]
        raise SdgnnError(f"{what} has one class only: every labelled paper is {only!r}.")


def split_off(study: Path, journal: str | int | None, folder: Path) -> None:
    """Write the nodes, edges and texts of a `journal`, by name or rank, or of the whole study."""
    selected = study.with_name(plan.records_of(study.name))
    papers = storage.read_parquet(study / "papers.parquet")
    source = storage.read_meta(selected / "years.parquet")
    if journal is None:
        title, what = f"PubMed {', '.join(map(str, source['years']))}", "The year subgraph"
        rows = np.arange(len(papers))
    else:
        if isinstance(journal, int):
            title = ranked_journal(journal, storage.read_parquet(selected / "papers.parquet"))
        else:
            title = find_journal(journal, storage.read_parquet(selected / "journals.parquet"))
        what = f"pubmed.journals: {title!r}"
        rows = np.flatnonzero(papers["journal"] == title)
    papers = papers.iloc[rows]
    if study.name == plan.NLM:
        title += " (NLM's rule)"
        what += ", under NLM's rule (`report: {exclude: [journals_nlm]}` leaves that out),"
    _check_size(papers["label"], what)

    labelled = papers.dropna(subset="label")
    counts = labelled["topics"].map(len)
    meta = {
        "title": title,
        "synthetic": study.name == "synthetic",
        "note": storage.read_meta(study / "papers.parquet")["note"],
        "sources": source["sources"],
        "topics": [int(counts.min()), int(counts.max())],
        "classes": list(counts.groupby(labelled["label"]).min().sort_values().index),
    }
    pmids = pd.Index(papers["pmid"])
    texts = (
        table.filter(pmids.get_indexer(table["pmid"].to_numpy()) >= 0)
        for table in read_batches(selected / "years.parquet", _TEXTS.names)
    )
    write_batches(folder / "texts.parquet", _TEXTS, texts, {})
    save_adjacency(load_adjacency(study)[rows][:, rows].sorted_indices(), folder)
    storage.write_parquet(folder / "nodes.parquet", papers[["pmid", "label"]], meta)


def assemble(folder: Path, shards: list[Path]) -> Graph:
    """The graph of a folder from `split_off`, with the vectors in `shards` as its features."""
    nodes = storage.read_parquet(folder / "nodes.parquet")
    meta = storage.read_meta(folder / "nodes.parquet")
    classes = meta.pop("classes")
    pmids = pd.Index(nodes["pmid"])
    x = np.empty((0, 0), np.float32)
    for shard in map(storage.read_arrays, shards):
        if len(shard["pmids"]):
            if not x.size:
                x = np.empty((len(nodes), shard["vectors"].shape[1]), np.float32)
            x[pmids.get_indexer(shard["pmids"])] = shard["vectors"]
    y = pd.Index(classes).get_indexer(nodes["label"])
    ids = nodes["pmid"].astype("str").to_numpy()
    return Graph(x, load_adjacency(folder), y, ids, classes, meta=meta)
