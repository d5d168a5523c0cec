"""What release 0.1.0 stored opens whole, with the right values. README.md says how it was made."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse

import sdgnn
from benchmarks import reference
from sdgnn import storage
from sdgnn.aggregation.components import load_components
from sdgnn.aggregation.store import load_embedding
from sdgnn.graphs.store import load_graph
from sdgnn.graphsap.architecture import read_architecture
from sdgnn.reporting.table import ResultTable
from sdgnn.sources.built_in import karate
from sdgnn.text.encode import encode_texts
from sdgnn.training.splits import make_splits

HERE = Path(__file__).parent
INPUTS, RESULTS = HERE / "inputs", HERE / "results"
PEOPLE = pd.read_csv(INPUTS / "people.csv")
SETTINGS = yaml.safe_load((HERE / "settings.yaml").read_bytes())


def stored_graph(name):
    return load_graph(RESULTS / "graphs" / name)


def dense(matrix):
    return sparse.csr_array(matrix).toarray()


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy as the working folder, for whatever may write."""
    monkeypatch.chdir(shutil.copytree(HERE, tmp_path / "project"))
    return Path.cwd()


@pytest.mark.parametrize("name", ["people", "public"])
def test_a_graph_with_dense_features(name):
    graph, links = stored_graph(name), pd.read_csv(INPUTS / "links.csv")
    assert list(graph.ids) == list(PEOPLE["name"])
    assert (graph.task, graph.classes) == ("classification", ["amber", "blue", "crème"])
    assert graph.y.tolist() == [0, 1, 2] * 18 + [-1] * 6
    assert np.array_equal(graph.x, PEOPLE[["a", "b", "c"]].to_numpy(np.float32))
    found = set(map(frozenset, graph.ids[graph.edge_index].T))
    assert found == set(map(frozenset, links.to_numpy()))


def test_a_public_split():
    graph, parts = stored_graph("public"), [0] * 12 + [1] * 18 + [2] * 24 + [-1] * 6
    assert graph.public_split.tolist() == parts
    assert graph.splits["public"].tolist() == [parts]
    assert (graph.meta["title"], graph.meta["synthetic"]) == (
        "Synthetic, with a public split",
        True,
    )
    assert stored_graph("people").splits == {}


def test_a_graph_with_sparse_features():
    graph, expected = stored_graph("karate"), karate()
    assert sparse.issparse(graph.x)
    assert np.array_equal(graph.x.toarray(), np.eye(34))
    for part in ("edge_index", "y", "ids", "classes"):
        assert np.array_equal(getattr(graph, part), getattr(expected, part))


@pytest.mark.parametrize("name", ["people", "karate"])
def test_components(name):
    graph = stored_graph(name)
    stored = load_components(RESULTS / "graphs" / name / "components.npz", graph.adjacency)
    found = sdgnn.components(graph.edge_index, graph.num_nodes)
    assert np.array_equal(stored.labels, found.labels)
    assert np.array_equal(stored.diversity, found.diversity)


@pytest.mark.parametrize(
    ("name", "method", "layers", "is_sparse"),
    [("people", "sdgnn_dgs0", 2, False), ("karate", "sdgnn_only1", 1, True)],
)
def test_embeddings(name, method, layers, is_sparse):
    graph, stored = stored_graph(name), load_embedding(RESULTS / "embeddings" / name / method)
    assert sparse.issparse(stored.matrix) == is_sparse
    z = np.hstack([dense(stored.matrix)[:, :width] for width in stored.widths])
    expected = reference.embed(dense(graph.x), graph.edge_index, layers=layers, activation="none")
    np.testing.assert_allclose(z, expected, atol=1e-6)


@pytest.mark.parametrize(("method", "hits"), [("majority", 5), ("gcn", 0), ("sdgnn_dgs0", 12)])
def test_a_runs_accuracy_follows_from_its_scores_on_todays_split(method, hits):
    path, y = RESULTS / f"runs/ratios/people/{method}.parquet", stored_graph("people").y
    run, about = storage.read_parquet(path), storage.read_meta(path)
    scores = storage.read_arrays(RESULTS / f"scores/ratios/people/{method}.npz")
    assert (len(run), about["settings"]["splits"]["seed"], scores["train_ratio"]) == (4, 3, 0.6)
    test = make_splits(y, "ratios", [0.6], repeats=1, seed=3)[0].test
    assert (scores["scores"][test].argmax(1) == y[test]).sum() == hits
    assert run.query("train_ratio == 0.6 and repeat == 0")["accuracy"].item() == hits / len(test)


def test_an_architecture_and_its_curves():
    folder = RESULTS / "architectures/random_60_20_20/karate/graphsap_depth2"
    found = read_architecture(folder / "split_1.json")
    assert found.layers == {1: {0: "max"}, 2: {0: "max", 1: "max"}}
    assert found.readout == {1: "identity", 2: "max"}
    assert storage.read_parquet(folder / "split_1.parquet")["epoch"].tolist() == [1, 2, 3, 4, 5]


def test_a_table():
    cells = ResultTable.read(RESULTS / "tables/mine.parquet").cells
    values = cells.query("method == 'sdgnn_dgs0'")["value"]
    np.testing.assert_allclose(values, [0.7516, 0.7643, 0.7579], atol=1e-4)


def test_a_table_of_papers():
    papers, expected = sdgnn.read_pubmed(INPUTS / "papers.parquet"), stored_graph("journal_1")
    written = pd.read_parquet(INPUTS / "papers.parquet")
    for column in ("pmid", "year", "journal", "title", "abstract"):
        assert papers[column].tolist() == written[column].tolist()
    for column in ("topics", "references"):
        assert list(map(list, papers[column])) == list(map(list, written[column]))
    assert set(map(int, expected.ids)) < set(papers["pmid"])


def test_the_text_cache_gives_hits_without_encoding(copy, monkeypatch):
    def refuse(*arguments, **options):
        raise AssertionError("a cached text was encoded again")

    monkeypatch.setattr("sdgnn.text.encoder.Encoder", refuse)
    journal = stored_graph("journal_1")
    papers = pd.read_parquet(INPUTS / "papers.parquet").set_index("pmid")
    abstracts = papers.loc[journal.ids.astype(int), ["title", "abstract"]]
    for texts, graph in [(abstracts, journal), (PEOPLE[["note"]], stored_graph("notes"))]:
        cache = copy / "results/cache/text"
        vectors = encode_texts(texts.to_numpy().tolist(), "inputs/encoder", cache, "cpu")
        assert np.array_equal(vectors, graph.x)


def test_every_stored_file_passes_its_checks():
    readers = {
        ".parquet": storage.read_parquet,
        ".npz": storage.read_arrays,
        ".json": storage.read_json,
    }
    files = [path for path in RESULTS.rglob("*") if path.suffix in readers]
    assert len(files) == 48
    for path in files:
        assert len(readers[path.suffix](path))


def test_the_configuration_keeps_every_value(copy, load_config):
    def holds(found, given):
        if isinstance(given, dict):
            return all(holds(found[key], value) for key, value in given.items())
        return found == given

    assert holds(load_config(SETTINGS), SETTINGS)


def test_the_workflow_makes_a_new_table_from_the_stored_runs(copy, snakemake):
    table = {"kind": "ratios", "title": "New", "methods": ["majority", "gcn", "sdgnn_dgs0"]}
    config = SETTINGS | {"tables": SETTINGS["tables"] | {"new": table}}
    snakemake(copy, "results/tables/new_people.tex", "--allowed-rules", "table", config=config)
    cells = ResultTable.read(copy / "results/tables/new_people.parquet").cells
    found = cells.query("method == 'sdgnn_dgs0' and train_ratio == 0.3")["value"].item()
    assert found == pytest.approx((26 + 24) / 66)
