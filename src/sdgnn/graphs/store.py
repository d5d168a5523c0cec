"""A graph on disk: `nodes.parquet`, `edges.npz` and `features.npz` in one folder."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from sdgnn import storage
from sdgnn.graphs.graph import Graph, Matrix

_TABLE = "table:"  # what sets a feature column's name apart from the others in nodes.parquet
_CSR = ("data", "indices", "indptr")


class Labels(NamedTuple):
    """What there is to predict in a graph, named as in `Graph`."""

    y: np.ndarray
    classes: list[str]
    task: str
    splits: dict[str, np.ndarray]


def _split_columns(name: str, count: int) -> list[str]:
    return [f"{name}_split_{number}" if number else f"{name}_split" for number in range(count)]


def _node_columns(graph: Graph) -> pd.DataFrame:
    columns = {"id": pd.array(graph.ids, dtype="str"), "y": graph.y}
    for name, parts in graph.splits.items():
        columns |= zip(_split_columns(name, len(parts)), parts, strict=True)
    if graph.table is None:
        return pd.DataFrame(columns)
    table = graph.table.add_prefix(_TABLE).reset_index(drop=True)
    return pd.concat([pd.DataFrame(columns), table], axis=1)


def save_adjacency(adjacency: csr_array, folder: Path, arcs: csr_array | None = None) -> None:
    edges = {"indices": adjacency.indices, "indptr": adjacency.indptr}
    if arcs is not None:
        edges |= {f"arc_{part}": getattr(arcs, part) for part in _CSR}
    storage.write_arrays(folder / "edges.npz", **edges)


def save_graph(graph: Graph, folder: Path) -> None:
    """Store `graph`. The footer of `nodes.parquet` adds its counts and a digest of its content."""
    x, adjacency = graph.x, graph.adjacency
    features: dict[str, Any]
    if isinstance(x, np.ndarray):
        features = {"dense": x}
    else:
        features = {"data": x.data, "indices": x.indices, "indptr": x.indptr, "shape": x.shape}

    digest = hashlib.sha256()
    for array in (*features.values(), adjacency.indices, adjacency.indptr, graph.y):
        digest.update(np.ascontiguousarray(array).data)
    if graph.encoding is not None:
        features["encoding"] = np.frombuffer(json.dumps(graph.encoding.state()).encode(), np.uint8)
    meta = graph.meta | {
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "features": x.shape[1],
        "classes": graph.classes,
        "task": graph.task,
        "splits": {name: len(parts) for name, parts in graph.splits.items()},
        "directed": graph.directed,
        "sha256": digest.hexdigest(),
    }
    storage.write_arrays(folder / "features.npz", **features)
    save_adjacency(adjacency, folder, graph.arcs)
    storage.write_parquet(folder / "nodes.parquet", _node_columns(graph), meta)


def _features(arrays: dict[str, np.ndarray]) -> Matrix:
    if "dense" in arrays:
        return arrays["dense"]
    return csr_array(tuple(arrays[part] for part in _CSR), shape=tuple(arrays["shape"]))


def _adjacency(arrays: dict[str, np.ndarray]) -> csr_array:
    indices, indptr = arrays["indices"], arrays["indptr"]
    size = len(indptr) - 1
    return csr_array((np.ones(len(indices), bool), indices, indptr), shape=(size, size))


def load_features(folder: Path) -> Matrix:
    return _features(storage.read_arrays(folder / "features.npz"))


def load_adjacency(folder: Path) -> csr_array:
    return _adjacency(storage.read_arrays(folder / "edges.npz"))


def load_labels(folder: Path) -> Labels:
    """A graph's labels, task and splits, without reading its features or edges."""
    meta = storage.read_meta(folder / "nodes.parquet")
    # A footer that lists no splits may still stand over the column of a public one.
    counts = meta.get("splits", {"public": 1})
    columns = {name: _split_columns(name, count) for name, count in counts.items()}
    wanted = ["y", *(column for names in columns.values() for column in names)]
    nodes = storage.read_parquet(folder / "nodes.parquet", wanted)
    splits = {
        name: np.stack([nodes[column].to_numpy(np.int8) for column in names])
        for name, names in columns.items()
        if names[0] in nodes
    }
    y = nodes["y"].to_numpy(copy=True)
    return Labels(y, meta["classes"], meta.get("task", "classification"), splits)


def load_graph(folder: Path) -> Graph:
    nodes = storage.read_parquet(folder / "nodes.parquet")
    meta = storage.read_meta(folder / "nodes.parquet")
    features = storage.read_arrays(folder / "features.npz")
    edges = storage.read_arrays(folder / "edges.npz")
    adjacency = _adjacency(edges)
    table, encoding, arcs = None, None, None
    if "encoding" in features:
        from sdgnn.tables.encoding import Encoding

        encoding = Encoding.from_state(json.loads(features["encoding"].tobytes()))
    if names := [name for name in nodes if name.startswith(_TABLE)]:
        table = nodes[names].rename(columns=lambda name: name.removeprefix(_TABLE))
    if "arc_data" in edges:
        arcs = csr_array(tuple(edges[f"arc_{part}"] for part in _CSR), shape=adjacency.shape)
    return Graph(
        x=_features(features),
        adjacency=adjacency,
        ids=nodes["id"].to_numpy(),
        **load_labels(folder)._asdict(),
        table=table,
        encoding=encoding,
        directed=meta.pop("directed", False),
        arcs=arcs,
        meta={key: value for key, value in meta.items() if key not in Labels._fields},
    )
