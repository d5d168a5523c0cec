"""Parse GraphML, GEXF and Pajek into nodes and edges with their attributes as text.

networkx reads all three, but silently merges repeated nodes, invents undeclared ones, drops nested
ones and Pajek's partitions, and mixes drawing positions in among the attributes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

from sdgnn.errors import SdgnnError

Attributes = dict[str, str | None]


@dataclass
class Network:
    """Nodes by id, and edges as source, target, line and attributes."""

    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[tuple[str, str, int, Attributes]] = field(default_factory=list)
    two_way: list[bool] = field(default_factory=list)  # for each edge

    @property
    def directed(self) -> bool:
        return not all(self.two_way)

    def declare(self, name: str | None, path: Path, line: int) -> None:
        if not name or name in self.nodes:
            problem = f"the id {name!r} is repeated" if name else "a node has no id"
            raise SdgnnError(f"{path}, line {line}: {problem}.")
        self.nodes[name] = {}

    def join(self, source: str, target: str, line: int, values: Attributes, two_way: bool) -> None:
        self.edges.append((source, target, line, values))
        self.two_way.append(two_way)

    def finished(self) -> "Network":
        """Among directed edges, an undirected one goes both ways."""
        if self.directed:
            both = (edge for edge, two_way in zip(self.edges, self.two_way, strict=True) if two_way)
            self.edges += [(target, source, line, values) for source, target, line, values in both]
        return self


def _elements(
    file: BytesIO, path: Path, kind: str, network: Network, *tags: str
) -> Iterator[tuple[str, Any]]:
    """Each complete node, edge and element of `tags`. Nodes are declared as they open."""
    from lxml import etree

    graphs = 0
    wanted = [f"{{*}}{tag}" for tag in ("graph", "node", "edge", *tags)]
    try:
        for event, element in etree.iterparse(file, ("start", "end"), tag=wanted):
            tag, parent = element.tag.rpartition("}")[2], element.getparent()
            if event == "end":
                yield tag, element
                element.clear()
            elif tag == "node":
                network.declare(element.get("id"), path, element.sourceline)
            elif tag == "graph" and (parent is None or parent.getparent() is None):
                graphs += 1
                if graphs > 1:
                    line = element.sourceline
                    raise SdgnnError(f"{path}, line {line}: a second graph; keep one.")
    except etree.XMLSyntaxError as error:
        raise SdgnnError(f"{path} is not readable {kind}: {error}") from error


def read_graphml(file: BytesIO, path: Path) -> Network:
    network = Network()
    names: dict[str, str | None] = {}  # None for a key that holds yEd's drawing
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for tag, element in _elements(file, path, "GraphML", network, "key", "hyperedge"):
        if tag == "hyperedge":
            raise SdgnnError(f"{path}, line {element.sourceline}: an edge must have two ends.")
        if tag == "key":
            name = (
                None if element.get("yfiles.type") else element.get("attr.name", element.get("id"))
            )
            names[element.get("id")] = name
            for owner, values in defaults.items():
                default = element.findtext("{*}default")
                if name and default and element.get("for", "all") in (owner, "all"):
                    values[name] = default
        elif tag != "graph":
            values = dict(defaults[tag])
            for data in element.iterchildren("{*}data"):
                if name := names.get(data.get("key"), data.get("key")):
                    values[name] = data.text
            if tag == "node":
                network.nodes[element.get("id")] = values
            else:
                usual = element.getparent().get("edgedefault") == "directed"
                directed = element.get("directed", str(usual).lower()) in ("true", "1")
                ends = element.get("source"), element.get("target")
                network.join(*ends, element.sourceline, values, not directed)
    return network.finished()


def _gexf_values(element: Any, titles: dict[str, str], path: Path) -> Attributes:
    values: Attributes = {}
    for value in element.iterfind("{*}attvalues/{*}attvalue"):
        key = value.get("for", value.get("id"))
        if values.setdefault(name := titles.get(key, key), value.get("value")) != value.get(
            "value"
        ):
            raise SdgnnError(
                f"{path}, line {value.sourceline}: {name!r} changes over time. Export one moment."
            )
    return values


def read_gexf(file: BytesIO, path: Path) -> Network:
    network = Network()
    titles: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for tag, element in _elements(file, path, "GEXF", network, "attribute"):
        if tag == "attribute":
            owner = "edge" if element.getparent().get("class") == "edge" else "node"
            titles[owner][element.get("id")] = title = element.get("title", element.get("id"))
            if default := element.findtext("{*}default"):
                defaults[owner][title] = default
        elif tag != "graph":
            values = {key: element.get(key) for key in ("label", "weight") if element.get(key)}
            values |= defaults[tag] | _gexf_values(element, titles[tag], path)
            if tag == "node":
                network.nodes[element.get("id")] = values
            else:
                graph = next(element.iterancestors("{*}graph"), element)
                kind = element.get("type", graph.get("defaultedgetype"))
                ends = element.get("source"), element.get("target")
                network.join(*ends, element.sourceline, values, kind != "directed")
    return network.finished()


def _pajek_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("%"):
            yield number, [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]


def read_pajek(text: str, path: Path) -> Network:
    """A network, or a project of one network whose partitions and vectors become attributes."""
    network = Network()
    section, attribute, row = "", "", 0
    for line, cells in _pajek_lines(text):
        if cells[0].startswith("*"):
            section, row = cells[0].lower(), 0
            if section in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
                is_values = section in ("*partition", "*vector")
                attribute = (" ".join(cells[1:]) or section[1:]) if is_values else "*"
            elif section == "*network" and network.nodes:
                raise SdgnnError(f"{path}, line {line}: a second network; keep one.")
            elif section == "*vertices" and not attribute:
                count = int(cells[1]) if cells[1:] and cells[1].isdecimal() else 0
                if not 0 < count <= 10**7:
                    raise SdgnnError(f"{path}, line {line}: expected 1 to 10,000,000 vertices.")
                network.nodes = {str(number + 1): {} for number in range(count)}
            continue
        row += 1
        if attribute == "*":  # a section that says nothing of single nodes
            continue
        if (
            section == "*vertices"
            and (name := str(row) if attribute else cells[0]) in network.nodes
        ):
            # What follows a vertex's label is its drawing.
            value = cells[0] if attribute else next(iter(cells[1:]), None)
            network.nodes[name][attribute or "label"] = value
        elif section in ("*edges", "*arcs") and len(cells) > 1:
            has_weight = cells[2:] and not cells[2][:1].isalpha()
            weight: Attributes = {"weight": cells[2]} if has_weight else {}
            network.join(cells[0], cells[1], line, weight, section == "*edges")
        elif section in ("*edgeslist", "*arcslist"):
            for target in cells[1:]:
                network.join(cells[0], target, line, {}, section == "*edgeslist")
        elif section == "*matrix" and len(cells) == len(network.nodes):
            for column, cell in enumerate(cells, 1):
                if cell.strip("0."):
                    network.join(str(row), str(column), line, {"weight": cell}, False)
        else:
            raise SdgnnError(f"{path}, line {line}: not readable Pajek: {' '.join(cells)[:80]!r}.")
    return network.finished()
