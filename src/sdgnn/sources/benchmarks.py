"""Read the public benchmarks' raw files, to the same values as PyTorch Geometric's loaders."""

import pickle
import warnings
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sdgnn.errors import unknown
from sdgnn.graphs.arrays import to_adjacency
from sdgnn.graphs.graph import UNUSED, Graph
from sdgnn.sources.catalogue import BENCHMARKS, RawFile
from sdgnn.sources.download import check


class _Raw(NamedTuple):
    """`one_way`: the file lists each undirected edge once, so its order is no direction."""

    x: Any
    edge_index: Any
    y: np.ndarray
    splits: Mapping[str, np.ndarray] = {}
    one_way: bool = False


def _split(size: int, members: Sequence[Any]) -> np.ndarray:
    """Each node's part, from whatever indexes the training, validation and test nodes."""
    parts = np.full(size, UNUSED, np.int8)
    for part, nodes in enumerate(members):
        parts[nodes] = part
    return parts


class _Unpickler(pickle.Unpickler):
    """Planetoid's pickles name a SciPy module that is deprecated."""

    def find_class(self, module: str, name: str) -> Any:
        return sparse.csr_matrix if name == "csr_matrix" else super().find_class(module, name)


def _unpickle(path: Path) -> Any:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # Python 2's dtypes
        return _Unpickler(file, encoding="latin1").load()


def _planetoid(*paths: Path) -> _Raw:
    _, tx, allx, y, ty, ally, neighbours = map(_unpickle, paths[:-1])
    test = np.loadtxt(paths[-1], np.int64)
    size = test.max() + 1
    # Citeseer lists no row for 15 nodes: they keep zero features and label 0.
    nodes = np.r_[: len(ally), test]
    known = sparse.vstack([allx, tx], format="coo")
    x = sparse.coo_array((known.data, (nodes[known.row], known.col)), (size, known.shape[1]))
    labels = np.zeros(size, np.int64)
    labels[nodes] = np.r_[ally, ty].argmax(axis=1)
    public = _split(size, [slice(len(y)), slice(len(y), len(y) + 500), test])
    source = np.repeat(list(neighbours), list(map(len, neighbours.values())))
    return _Raw(x, [source, list(chain(*neighbours.values()))], labels, {"public": public[None]})


def _geom_gcn(edges: Path, nodes: Path) -> _Raw:
    header, *lines = nodes.read_text("ascii").splitlines()
    rows = sorted((line.split("\t") for line in lines), key=lambda row: int(row[0]))
    values = [np.array(row[1].split(","), np.int32) for row in rows]
    if "feature_amount" in header:  # Film lists the columns that are 1, some of them twice
        owners = np.repeat(np.arange(len(rows)), list(map(len, values)))
        x = sparse.csr_array((np.ones(len(owners), bool), (owners, np.concatenate(values))))
    else:
        x = np.stack(values)
    labels = np.array([row[2] for row in rows], np.int64)
    return _Raw(x, np.loadtxt(edges, np.int64, skiprows=1).T, labels)


def _sdcn(features: Path, labels: Path, edges: Path) -> _Raw:
    return _Raw(np.loadtxt(features, np.float32), np.loadtxt(edges, np.int64).T, np.loadtxt(labels))


def _npz(path: Path) -> _Raw:
    with np.load(path) as arrays:
        x, adjacency = (
            sparse.csr_array(
                tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(arrays[f"{name}_shape"]),
            )
            for name in ("attr", "adj")
        )
        return _Raw(x > 0, adjacency.tocoo().coords, arrays["labels"])


def _heterophilous(path: Path) -> _Raw:
    with np.load(path) as arrays:
        y = arrays["node_labels"]
        masks = zip(*(arrays[f"{part}_masks"] for part in ("train", "val", "test")), strict=True)
        fixed = np.stack([_split(len(y), members) for members in masks])
        return _Raw(arrays["node_features"], arrays["edges"].T, y, {"fixed": fixed}, one_way=True)


_READERS: dict[str, Any] = {
    "planetoid": _planetoid,
    "geom_gcn": _geom_gcn,
    "sdcn": _sdcn,
    "npz": _npz,
    "heterophilous": _heterophilous,
}


def _verified(files: dict[str, RawFile], folder: Path) -> list[Path]:
    for file, source in files.items():
        check(folder / file, source, "Delete it and run again.")
    return [folder / file for file in files]


def _arcs(edge_index: np.ndarray, size: int) -> sparse.csr_array:
    """A 1 for each distinct edge in the direction given, without self-loops."""
    source, target = edge_index[:, edge_index[0] != edge_index[1]]
    arcs = sparse.csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    return arcs.astype(np.float32)


def load_benchmark(name: str, raw_folder: Path) -> Graph:
    """The benchmark whose `files` are in `raw_folder`; all are checked before any is parsed."""
    if name not in BENCHMARKS:
        raise unknown("benchmark", name, BENCHMARKS)
    benchmark = BENCHMARKS[name]
    raw = _READERS[benchmark.layout](*_verified(benchmark.files, Path(raw_folder)))

    x = sparse.csr_array(raw.x, dtype=np.float32)
    x.eliminate_zeros()
    x.sort_indices()
    x.indices, x.indptr = sparse.safely_cast_index_arrays(x)
    y = raw.y.astype(np.int64)
    edge_index = np.asarray(raw.edge_index, np.int32)
    adjacency = to_adjacency(edge_index, len(y))
    arcs = adjacency if raw.one_way else _arcs(edge_index, len(y))
    directed = arcs.nnz < adjacency.nnz
    return Graph(
        x=x,
        adjacency=adjacency,
        y=y,
        ids=np.arange(len(y)).astype(str),
        classes=[str(label) for label in range(y.max() + 1)],
        splits=dict(raw.splits),
        directed=directed,
        arcs=arcs if directed else None,
        meta={
            "title": benchmark.title,
            "synthetic": benchmark.synthetic,
            "sources": {file: source.sha256 for file, source in benchmark.files.items()},
        },
    )


def load_split_files(name: str, raw_folder: Path, size: int) -> np.ndarray:
    """The fixed splits in the `split_files` of a benchmark of `size` nodes, as splits × nodes."""
    splits = []
    for path in _verified(BENCHMARKS[name].split_files, raw_folder):
        with np.load(path) as arrays:
            if "train_mask" in arrays:  # some are bytes, which would index as node numbers
                members = [arrays[f"{part}_mask"] > 0 for part in ("train", "val", "test")]
            else:
                members = [arrays[part] for part in ("train", "valid", "test")]
        splits.append(_split(size, members))
    return np.stack(splits)
