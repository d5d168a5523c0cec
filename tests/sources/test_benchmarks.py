import hashlib
import pickle
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest

from sdgnn import load_dataset
from sdgnn.errors import SdgnnError
from sdgnn.sources.benchmarks import load_benchmark
from sdgnn.sources.catalogue import BENCHMARKS, Benchmark, RawFile
from sdgnn.sources.download import copy, download

COUNTS = {  # nodes, edges, features, classes, isolated nodes
    "acm": (3025, 13128, 1870, 3, 561),
    "amazon_computers": (13752, 245861, 767, 10, 281),
    "amazon_photo": (7650, 119081, 745, 8, 115),
    "citeseer": (3327, 4552, 3703, 6, 48),
    "coauthor_cs": (18333, 81894, 6805, 15, 0),
    "coauthor_physics": (34493, 247962, 8415, 5, 0),
    "cora": (2708, 5278, 1433, 7, 0),
    "dblp": (4057, 3528, 334, 4, 1466),
    "film": (7600, 26659, 932, 5, 0),
    "pubmed": (19717, 44324, 500, 3, 0),
    "texas": (183, 279, 1703, 5, 0),
    "tolokers": (11758, 519000, 10, 2, 0),
    "minesweeper": (10000, 39402, 7, 2, 0),
    "squirrel": (2223, 46998, 2089, 5, 0),
    "chameleon": (890, 8854, 2325, 5, 0),
}
FIXED = {  # splits, and their mean percentages of training, validation and test nodes
    **dict.fromkeys(["film", "texas", "squirrel", "chameleon"], (10, 48, 32, 20)),
    **dict.fromkeys(["tolokers", "minesweeper"], (10, 50, 25, 25)),
    **dict.fromkeys(["coauthor_cs", "coauthor_physics"], (1, 60, 20, 20)),
    **dict.fromkeys(["amazon_computers", "amazon_photo"], (1, 60, 20, 20)),
}
DIRECTED = {"film", "texas", "amazon_computers", "amazon_photo"}


def counts(graph):
    isolated = (np.diff(graph.adjacency.indptr) == 0).sum()
    return graph.num_nodes, graph.num_edges, graph.x.shape[1], len(graph.classes), isolated


@pytest.mark.parametrize("name", COUNTS)
def test_counts(shared_data, name):
    graph = load_dataset(name, mirror=shared_data / "graphs")
    assert counts(graph) == COUNTS[name]
    assert graph.directed == (name in DIRECTED)
    assert graph.meta["synthetic"] == (name == "minesweeper")
    assert list(graph.splits) == BENCHMARKS[name].every_split
    assert ("fixed" in graph.splits) == (name in FIXED)
    if name in FIXED:
        parts = graph.splits["fixed"]
        shares = [100 * np.mean(parts == part) for part in range(3)]
        assert [len(parts), *shares] == pytest.approx(FIXED[name], abs=0.6)
        assert parts.min() == 0


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "loader", "folder"),
    [
        ("cora", "Planetoid", "Cora"),
        ("citeseer", "Planetoid", "CiteSeer"),
        ("pubmed", "Planetoid", "PubMed"),
        ("texas", "WebKB", "texas"),
        ("film", "Actor", ""),
        ("amazon_photo", "Amazon", "Photo"),
    ],
)
def test_values_are_pygs(shared_data, tmp_path, monkeypatch, name, loader, folder):
    from torch_geometric import datasets

    raw, dataset = shared_data / "graphs" / name, getattr(datasets, loader)
    shutil.copytree(raw, tmp_path / folder / "raw")
    monkeypatch.setattr(dataset, "download", lambda self: pytest.skip("PyG needs more files"))
    theirs = (dataset(str(tmp_path), folder) if folder else dataset(str(tmp_path)))[0]
    ours = load_dataset(name, shared_data / "graphs")
    assert np.array_equal(ours.x.toarray(), theirs.x.numpy())
    assert np.array_equal(ours.y, theirs.y.numpy())
    edges = {frozenset(edge) for edge in theirs.edge_index.T.tolist() if edge[0] != edge[1]}
    assert set(map(frozenset, ours.edge_index.T.tolist())) == edges
    for parts in ours.splits.values() if "train_mask" in theirs else []:
        for part, mask in enumerate([theirs.train_mask, theirs.val_mask, theirs.test_mask]):
            assert np.array_equal(part == parts.T, mask.reshape(ours.num_nodes, -1).numpy())
    if name in ("texas", "film"):
        arcs = {(source, to) for source, to in theirs.edge_index.T.tolist() if source != to}
        assert set(zip(*ours.arcs.nonzero(), strict=True)) == arcs


@pytest.fixture
def papers_mirror(shared_data, tmp_path):
    """The files of the papers' graphs alone."""
    for name, entry in BENCHMARKS.items():
        for file in entry.files if entry.papers else []:
            (tmp_path / "mirror" / name).mkdir(parents=True, exist_ok=True)
            (tmp_path / "mirror" / name / file).symlink_to(shared_data / "graphs" / name / file)
    return tmp_path / "mirror"


def test_only_fixed_needs_the_split_files(papers_mirror, shared_data, snakemake, tmp_path):
    assert load_dataset("texas", papers_mirror).splits == {}
    with pytest.raises(SdgnnError, match="mirror has no folder"):
        load_dataset("tolokers", papers_mirror)
    config = {"mirror": str(papers_mirror), "repeats": 2}
    planned = snakemake(tmp_path, "data", "--dry-run", config=config).stdout
    assert "texas/out1" in planned and "texas_split" not in planned and "tolokers" not in planned
    snakemake(tmp_path, "results/runs/ratios/texas/majority.parquet", config=config)
    config["mirror"] = str(shared_data / "graphs")
    snakemake(tmp_path, fixed := "results/runs/fixed/texas/majority.parquet", config=config)
    assert pd.read_parquet(tmp_path / fixed)["test_nodes"].tolist() == [37, 37]


def test_a_changed_file_is_named_and_not_unpickled(tmp_path):
    (tmp_path / "ind.cora.x").write_bytes(pickle.dumps([]))
    with pytest.raises(SdgnnError, match=r"ind\.cora\.x is not the file at https://.*Delete it"):
        load_benchmark("cora", tmp_path)


def test_built_in_graphs():
    assert counts(load_dataset("Karate")) == (34, 78, 34, 2, 0)
    graph = load_dataset("digits")
    assert counts(graph) == (1797, 12339, 64, 10, 0)
    assert np.diff(graph.adjacency.indptr).min() == 10


@pytest.fixture
def server(tmp_path):
    (tmp_path / "served").mkdir()
    (tmp_path / "served/a.txt").write_bytes(b"content")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


DIGEST = hashlib.sha256(b"content").hexdigest()


def test_download(server, tmp_path):
    download(RawFile(f"{server}/a.txt", DIGEST), tmp_path / "raw/a.txt")
    assert [path.read_bytes() for path in (tmp_path / "raw").iterdir()] == [b"content"]


def test_a_dataset_is_downloaded_once(server, tmp_path, monkeypatch):
    files = {}
    for name, content in {
        "x.txt": b"1 0\n0 1\n",
        "y.txt": b"0\n1\n",
        "e.txt": b"0 1\n1 0\n",
    }.items():
        (tmp_path / "served" / name).write_bytes(content)
        files[name] = RawFile(f"{server}/{name}", hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(BENCHMARKS, "pair", Benchmark("A pair", "sdcn", files))
    monkeypatch.setenv("SDGNN_GRAPHS", str(tmp_path / "cache"))
    assert counts(load_dataset("pair")) == (2, 1, 2, 2, 0)
    shutil.rmtree(tmp_path / "served")
    assert counts(load_dataset("pair")) == counts(load_dataset("pair", mirror=tmp_path / "cache"))
    with pytest.raises(SdgnnError, match="Did you mean 'pair'"):
        load_dataset("pairs")


@pytest.mark.parametrize(("file", "digest"), [("absent.txt", DIGEST), ("a.txt", "0" * 64)])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(server, tmp_path, file, digest):
    with pytest.raises(SdgnnError) as error:
        download(RawFile(f"{server}/{file}", digest), tmp_path / "raw" / file)
    assert f"{server}/{file}" in str(error.value)
    assert str(tmp_path / "raw" / file) in str(error.value)
    assert not list((tmp_path / "raw").iterdir())


def test_a_wrong_file_in_the_mirror_is_not_copied(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"other")
    with pytest.raises(SdgnnError, match="Replace it in the mirror"):
        copy(tmp_path / "a.txt", RawFile("its URL", DIGEST), tmp_path / "raw/a.txt")
    assert not (tmp_path / "raw/a.txt").exists()
