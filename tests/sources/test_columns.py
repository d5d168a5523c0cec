"""Which columns are features, and what a read graph keeps and says of them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from sdgnn import SdgnnError, read_graph
from sdgnn.graphs.store import load_graph, load_labels, save_graph

N = 30
random = np.random.default_rng(0)
NODES = pd.DataFrame(
    {
        "id": [f"n{number}" for number in range(N)],
        "age": pd.array([None, *random.integers(20, 70, N - 1)], "Int64"),
        "stamp": 1_700_000_000.5 + random.permutation(N),
        "city": random.choice(["Köln", "Oslo", None], N),
        "member": random.random(N) > 0.5,
        "joined": pd.Timestamp("2021-03-04 05:06:07") + pd.to_timedelta(np.arange(N) * 41, "D"),
        "bio": [" ".join(random.choice(["moss", "fern", "oak", "elm"], 6)) for _ in range(N)],
        "fold": ["train", "val", "test"] * 10,
        "topic": ["red", "blue"] * 15,
    }
)
EDGES = pd.DataFrame({"from": NODES["id"], "to": np.roll(NODES["id"], 1), "weight": 2.5})


def dense(x):
    return sparse.csr_array(x).toarray()


@pytest.fixture(scope="module")
def graph():
    return read_graph(NODES, EDGES, "topic", split="fold", directed=True)


def test_the_table_keeps_types_gaps_and_precision(graph):
    types = ["Int64", "float64", "category", "boolean", "datetime64[us]", "str"]
    assert list(map(str, graph.table.dtypes)) == types
    for name, column in graph.table.items():
        assert column.dropna().tolist() == NODES[name].dropna().tolist()
    assert graph.x.dtype == np.float32 and np.abs(graph.x).max() < 10


SAVERS = {
    "a.csv": lambda table, path: table.to_csv(path, index=False),
    "a.csv.gz": lambda table, path: table.to_csv(path, na_rep="\\N"),
    "german.csv": lambda table, path: table.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y %H:%M:%S"
    ),
    "us.txt": lambda table, path: table.to_csv(
        path, index=False, sep="\t", encoding="utf-16", date_format="%m/%d/%Y %I:%M:%S %p"
    ),
    "a.xlsx": lambda table, path: table.to_excel(path, index=False),
    "a.parquet": lambda table, path: table.set_index("id").to_parquet(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_the_usual_saved_forms_read_alike(graph, tmp_path, name):
    SAVERS[name](NODES, tmp_path / name)
    again = read_graph(tmp_path / name, EDGES, "topic", split="fold")
    pd.testing.assert_frame_equal(again.table, graph.table)
    assert np.array_equal(dense(again.x), dense(graph.x)) and np.array_equal(again.y, graph.y)
    assert ("Windows-1252" in str(again)) == (name == "german.csv")


def test_a_graph_is_stored_whole(graph, tmp_path):
    save_graph(graph, tmp_path)
    again = load_graph(tmp_path)
    pd.testing.assert_frame_equal(again.table, graph.table)
    assert (again.encoding, again.directed, str(again)) == (graph.encoding, True, str(graph))
    assert np.array_equal(again.arcs.toarray(), graph.arcs.toarray())
    assert np.array_equal(load_labels(tmp_path).splits["fixed"], graph.splits["fixed"])


def test_a_few_new_nodes_are_encoded_as_the_old(graph):
    few = NODES.head(6).assign(city=[*"ABCDE", "Oslo"], age=None, topic=None).iloc[:, ::-1]
    other = read_graph(few, EDGES[1:3], "topic")
    assert "city" not in other.table and not other.labelled.any()
    expected = graph.encoding.transform(few.astype({"age": float, "city": "category"}))
    assert np.array_equal(dense(other.encoded_by(graph.encoding)), dense(expected))
    with pytest.raises(SdgnnError, match="columns that the nodes lack: 'stamp'"):
        read_graph(few.drop(columns="stamp"), EDGES[1:3], "topic").encoded_by(graph.encoding)


def test_the_summary(graph):
    text = str(read_graph(NODES.assign(name=NODES["id"]), EDGES, "topic", ignore="bio"))
    for line in (
        "30 nodes, 30 edges (weighted)",
        "label topic: 2 classes on 30 nodes: blue (15), red (15)",
        "ends of an edge: from, to",
        "feature (number): age (1 empty), stamp",
        "feature (date): joined",
        "left out (ignored): bio",
        "left out (names or ids): name",
        "left out (a split, but not named in `split`): fold",
    ):
        assert line in text
    assert "fixed split: 10 train, 10 val, 10 test" in str(graph)


def columns_of(**more):
    return list(read_graph(NODES[["id", "age", "topic"]].assign(**more), EDGES, "topic").table)[1:]


def test_ids_names_row_numbers_and_drawings_are_no_features():
    distinct, spot = random.permutation(N) * 17, random.random(N)
    assert not columns_of(SUID=distinct, selected=spot > 0.5, name=distinct, n=np.arange(N) + 1)
    assert not columns_of(Label=NODES["id"] + " the Great", email=NODES["id"] + "@example.org")
    assert not columns_of(X=spot, Y=spot, Size=spot, Color="#ff0000", timeset=None)
    real = {"x": spot, "y": spot, "size": distinct, "index": spot, "cost_per_node": spot}
    assert columns_of(**real) == list(real)


def test_codes_are_categories():
    codes = {
        "group_id": np.arange(N) % 3,
        "area": ["01", "02"] * 15,
        "k": pd.Categorical([1, 2] * 15),
    }
    table = read_graph(NODES[["id", "topic"]].assign(**codes), EDGES, "topic").table
    assert list(map(str, table.dtypes)) == ["category"] * 3


def test_pyg_data_from_networkx_keeps_its_attributes():
    from torch_geometric.utils import from_networkx

    club = nx.karate_club_graph()
    nx.set_node_attributes(club, {node: 20.5 + node % 7 for node in club}, "age")
    graph, direct = (read_graph(each, label="club") for each in (from_networkx(club), club))
    assert (graph.classes, list(graph.table), graph.directed) == (direct.classes, ["age"], False)
    assert np.array_equal(graph.x, direct.x) and np.array_equal(graph.y, direct.y)
    assert np.array_equal(graph.arcs.toarray(), nx.to_numpy_array(club))
    assert read_graph(from_networkx(nx.path_graph(3, nx.DiGraph))).directed


def test_pyg_masks():
    import torch
    from torch_geometric.data import Data

    data = Data(torch.eye(4) * 99, torch.tensor([[0, 1], [1, 0]]), y=torch.tensor([0, 1, 0, 1]))
    data.train_mask, data.val_mask, data.test_mask = torch.eye(4, dtype=bool)[:3]
    graph = read_graph(data)
    assert graph.splits["fixed"].tolist() == [[0, 1, 2, -1]]
    assert graph.table is None and graph.x.tolist() == data.x.tolist()
    data.train_mask = torch.eye(4, dtype=bool)[:, [0, 3]]
    assert read_graph(data).splits["fixed"].tolist() == [[0, 1, 2, -1], [-1, 1, 2, 0]]
    data.val_mask = data.test_mask
    with pytest.raises(SdgnnError, match=r"node 2 .* is in two"):
        read_graph(data)
    assert not read_graph(data, split=[]).splits


def test_labels_taken_out_as_an_array_do_not_stay_as_a_feature():
    assert "topic" not in read_graph(NODES, EDGES, NODES["topic"].to_numpy()).table


@pytest.mark.parametrize("form", ["[{}, {}]", "[ {}\n {} ]", "{{{},{}}}"])
def test_lists_of_numbers_saved_as_text_stay_numbers(read_files, form):
    cells = form.format(0.5, -2), "", form.format("1.", "2.5e-01")
    rows = "".join(f'{at},"{cell}",{"pqp"[at]}\n' for at, cell in enumerate(cells))
    graph = read_files("id,embedding,topic\n" + rows, "from,to\n0,2\n")
    assert graph.x.tolist() == [[0.5, -2], [0, 0], [1, 0.25]]
