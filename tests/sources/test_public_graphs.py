"""Public graphs, as their authors saved them."""

import pytest

from sdgnn import read_graph

AIR = {
    "label": "country",
    "missing": [],
    "keep_nodes": {"~label": "airport"},
    "keep_edges": {"~label": "route"},
    "ignore": ["region", "desc"],
}
# The files, the settings, and the numbers of nodes, edges and classes.
GRAPHS = [
    ("openflights/airports.dat", "openflights/routes.dat", {"label": 11}, (7698, 18858, 7)),
    (
        "german_credit/german.csv",
        "german_credit/german_edges.txt",
        {"label": "GoodCustomer"},
        (1000, 21742, 2),
    ),
    (
        "air_routes/air-routes-latest-nodes.csv",
        "air_routes/air-routes-latest-edges.csv",
        AIR,
        (3504, 25488, 232),
    ),
    ("twitch/ENGB_target.csv", "twitch/ENGB_edges.csv", {"label": "mature"}, (7126, 35324, 2)),
    ("twitch/PTBR_target.csv", "twitch/PTBR_edges.csv", {"label": "views"}, (1912, 31299, 0)),
    ("gexf/divided-they-blog.gexf", None, {"label": "value"}, (1224, 16715, 2)),
    ("gml/polblogs.gml", None, {"label": "value"}, (1490, 16705, 2)),
    ("pajek/polBooks.paj", None, {"label": "position"}, (105, 441, 3)),
]


@pytest.mark.parametrize(
    ("nodes", "edges", "settings", "counts"), GRAPHS, ids=[g[0] for g in GRAPHS]
)
def test_a_public_graph_loads_as_it_is(shared_data, nodes, edges, settings, counts):
    folder = shared_data / "tables"
    graph = read_graph(folder / nodes, edges and folder / edges, **settings)
    assert (graph.num_nodes, graph.num_edges, len(graph.classes)) == counts
