import gzip

import networkx as nx
import pytest

from sdgnn import SdgnnError, read_graph


@pytest.fixture
def read(tmp_path):
    def run(name, text, **options):
        (tmp_path / name).write_text(text)
        return read_graph(tmp_path / name, label="topic", **options)

    return run


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("name", ["g.graphml", "g.gexf", "g.gml", "g.gml.gz"])
def test_what_networkx_writes(tmp_path, name, kind):
    network = kind()
    network.add_node("Åse", age=31, topic="red")
    network.add_node("b", age=45)
    network.add_node("c", topic="blue")
    network.add_weighted_edges_from([("b", "Åse", 2.5), ("b", "c", 1.0)])
    getattr(nx, f"write_{name.split('.')[1]}")(network, tmp_path / name)
    graph = read_graph(tmp_path / name, label="topic")
    assert (graph.ids.tolist(), graph.y.tolist()) == (list(network), [1, -1, 0])
    assert graph.table.to_dict("list") == {"age": [31, 45, None]}
    assert graph.directed == network.is_directed()
    assert graph.arcs.toarray().tolist() == nx.to_numpy_array(network).tolist()


def test_nested_graphml_keeps_its_nodes_and_not_its_drawing(read):
    graph = read(
        "g.graphml",
        """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:y">
        <key id="t" for="node" attr.name="topic"/><key id="g" yfiles.type="nodegraphics"/>
        <key id="a" for="node" attr.name="age"><default>9</default></key>
        <graph edgedefault="directed">
          <node id="a"><data key="t">red</data><data key="g"><y:Geometry x="1" y="2"/></data></node>
          <node id="b"><graph edgedefault="undirected">
            <node id="c"><data key="t">blue</data><data key="a">4</data></node>
            <edge source="c" target="a"/>
          </graph><data key="a">7</data></node>
          <edge source="a" target="b"/>
        </graph></graphml>""",
    )
    assert (graph.ids.tolist(), graph.y.tolist()) == (["a", "b", "c"], [1, -1, 0])
    assert graph.table.to_dict("list") == {"age": [9, 7, 4]}
    assert graph.arcs.toarray().tolist() == [[0, 1, 1], [0, 0, 0], [1, 0, 0]]


GEXF = """<gexf xmlns="http://www.gexf.net/1.3" xmlns:viz="urn:viz" version="1.3">
<graph defaultedgetype="directed">
<attributes class="node"><attribute id="0" title="topic"/>
<attribute id="1" title="age"><default>9</default></attribute></attributes>
<nodes>
<node id="a" label="Ann"><attvalues><attvalue for="0" value="red"/></attvalues>
<viz:position x="1" y="2"/></node>
<node id="b" label="Bo"><attvalues><attvalue for="0" value="blue"/><attvalue for="1" value="4"/>
</attvalues></node>
</nodes><edges><edge source="b" target="a" weight="3"/></edges></graph></gexf>"""


def test_gexf(read):
    graph = read("g.gexf", GEXF)
    assert graph.table.to_dict("list") == {"age": [9, 4]}
    assert graph.arcs.toarray().tolist() == [[0, 0], [3, 0]]
    with pytest.raises(SdgnnError, match="'topic' changes over time"):
        read("g.gexf", GEXF.replace('for="1"', 'for="0"'))


def test_gml_with_a_repeated_edge(read):
    nodes = 'node [ id 5 topic "a" n 1 graphics [ x 1 y 2 ] ] node [ id 7 topic "b" n 3 ]'
    graph = read("g.gml", f"graph [ directed 1 {nodes} {'edge [ source 7 target 5 ] ' * 2}]")
    assert (graph.ids.tolist(), list(graph.table)) == (["5", "7"], ["n"])
    assert graph.arcs.toarray().tolist() == [[0, 0], [1, 0]]


PAJEK = """*Network toy
% a comment
*Vertices 3
1 "Ann Lee" 0.1 0.2 0.5
2 "Bo" 0.3 0.4 0.5
3 Cy
*Arcs
1 2 2.5 c Blue
*Edgeslist
2 3
*Partition topic
*Vertices 3
1
2
1
*Vector age
*Vertices 3
31
45.5
28
"""


def test_a_pajek_project(read):
    graph = read("g.paj", PAJEK)
    assert (graph.ids.tolist(), graph.y.tolist()) == (["Ann Lee", "Bo", "Cy"], [0, 1, 0])
    assert graph.table.to_dict("list") == {"age": [31, 45.5, 28]}
    assert graph.arcs.toarray().tolist() == [[0, 2.5, 0], [0, 0, 1], [0, 1, 0]]
    assert read("g.paj", PAJEK.replace("Cy", "Bo")).ids.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize("name", ["g.gexf", "g.gml", "g.net", "g.graphml.gz"])
def test_each_format_has_a_limit(tmp_path, monkeypatch, name):
    for limit in "XML_BYTES", "NETWORK_TEXT_BYTES":
        monkeypatch.setattr(f"sdgnn.tables.limits.{limit}", 100)
    content = b" " * 101
    (tmp_path / name).write_bytes(gzip.compress(content) if "gz" in name else content)
    with pytest.raises(SdgnnError, match=r"limit (is|of) 100"):
        read_graph(tmp_path / name)
