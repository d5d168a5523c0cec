import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from sdgnn import SdgnnError, read_graph

X = np.array([[1.0, 0], [0, 2], [3, 0]])
ADJACENCY = np.array([[1, 1, 0], [0, 0, 0], [0, 0.5, 0]])
EDGES = np.array([[0, 2, 1, 0], [1, 1, 0, 0]])


def assert_is_the_path(graph):
    is_columns = graph.table is not None and graph.table.shape[1] == 2
    x = graph.table.to_numpy() if is_columns else sparse.csr_array(graph.x).toarray()
    assert x.tolist() == X.tolist()
    assert graph.edge_index.tolist() == [[0, 1, 1, 2], [1, 0, 2, 1]]
    assert (graph.y.tolist(), graph.classes) == ([1, -1, 0], ["0", "1"])
    assert graph.ids.tolist() == ["0", "1", "2"]


@pytest.mark.parametrize("edges", [ADJACENCY, ADJACENCY.astype(np.float16), EDGES, EDGES.T])
@pytest.mark.parametrize("labels", [[1, -1, 0], [1, np.nan, 0], [[0, 1], [0, 0], [1, 0]]])
def test_npy_files(tmp_path, edges, labels):
    files = [tmp_path / f"g_{part}.npy" for part in ("feat", "adj", "label")]
    for file, array in zip(files, (X, edges, labels), strict=True):
        np.save(file, array)
    assert_is_the_path(read_graph(*files))


def test_sparse_files_stay_sparse(tmp_path):
    sparse.save_npz(tmp_path / "x.npz", sparse.coo_matrix(X))
    sparse.save_npz(tmp_path / "a.npz", sparse.csc_array(ADJACENCY))
    graph = read_graph(tmp_path / "x.npz", tmp_path / "a.npz", np.array([1, -1, 0]))
    assert sparse.issparse(graph.x)
    assert_is_the_path(graph)


@pytest.mark.parametrize(
    ("x", "edges", "labels", "message"),
    [
        (X * np.nan, EDGES, [0, 1, 0], r"x\.npy: .*node 0, column 0 is NaN"),
        (X.astype(object), EDGES, [0, 1, 0], r"x\.npy .*Python objects"),
        (
            X,
            EDGES + 1,
            [0, 1, 0],
            r"a\.npy, row 1.*unknown node '3'.*one too high.*numbered_from: 1",
        ),
        (X, np.eye(4), [0, 1, 0], r"a\.npy: its shape is \(4, 4\)"),
        (X, EDGES, [0, 1], r"y\.npy has shape \(2,\), but there are 3 nodes"),
        (X, EDGES, np.ones((3, 2)), r"y\.npy, row 0 .*one label only"),
        (X, EDGES, [4, 4, 4], r"y\.npy.*single class"),
    ],
)
def test_a_fault_in_an_array_names_its_file(tmp_path, x, edges, labels, message):
    files = [tmp_path / name for name in ("x.npy", "a.npy", "y.npy")]
    for file, array in zip(files, (x, edges, labels), strict=True):
        np.save(file, array)
    with pytest.raises(SdgnnError, match=message):
        read_graph(*files)


@pytest.fixture
def network():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((node, {"a": a, "b": b}) for node, (a, b) in enumerate(X.tolist()))
    nx.set_node_attributes(graph, {0: 1, 2: 0}, "kind")
    graph.add_edges_from(EDGES.T.tolist())
    return graph


def test_networkx_and_graphml(network, tmp_path):
    assert_is_the_path(read_graph(network, label="kind"))
    nx.write_graphml(network, tmp_path / "g.graphml")
    assert_is_the_path(read_graph(tmp_path / "g.graphml", label="kind"))
    nx.set_node_attributes(network, dict(enumerate(X)), "vector")
    assert_is_the_path(read_graph(network, label="kind", features=["vector"]))
    del network.nodes[1]["a"]
    assert read_graph(network, label="kind").table["a"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('node id="2"', 'node id="1"', r"line \d+: the id '1' is repeated"),
        ('source="2"', 'source="9"', r"row \d+.*unknown node '9'"),
        ("3.0", "three", "node '2', column 'a': 'three' is not a plain number"),
    ],
)
def test_faults_in_graphml(network, tmp_path, old, new, message):
    (tmp_path / "g.graphml").write_text("\n".join(nx.generate_graphml(network)).replace(old, new))
    with pytest.raises(SdgnnError, match=message):
        read_graph(tmp_path / "g.graphml", label="kind")


def test_pyg_data():
    import torch
    from torch_geometric.data import Data

    data = Data(torch.tensor(X), torch.tensor(EDGES), y=torch.tensor([1, -1, 0]))
    assert_is_the_path(read_graph(data))
    bare = read_graph(Data(edge_index=data.edge_index, num_nodes=3))
    assert bare.x == pytest.approx(np.log1p([[1, 1], [2, 2], [1, 1]])) and not bare.labelled.any()
