"""Take the nodes and edges out of a networkx graph, or a GraphML, GEXF, GML or Pajek file."""

import re
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from sdgnn.errors import SdgnnError
from sdgnn.sources.network_files import Network, read_gexf, read_graphml, read_pajek
from sdgnn.sources.parts import Parts
from sdgnn.tables import limits
from sdgnn.tables.files import read_bytes, read_text
from sdgnn.tables.raw import Column, RawTable, to_column


def _table(
    source: str, keys: Mapping[str, Column], records: Sequence[Mapping[Any, Any]], rows: np.ndarray
) -> RawTable:
    """The `keys`, followed by a column for each attribute that any record has."""
    names = list(dict.fromkeys(name for record in records for name in record))
    columns = list(keys.values())
    for name in names:
        values: list[Any] = [record.get(name) for record in records]
        columns.append(to_column([v.tolist() if hasattr(v, "tolist") else v for v in values]))
    return RawTable(source, [*keys, *map(str, names)], columns, rows)


def _node_table(source: str, ids: Sequence[str], records: Sequence[Mapping[Any, Any]]) -> RawTable:
    return _table(source, {"": to_column(ids)}, records, np.array(ids, object))


def _from_file(path: Path, network: Network, notes: Sequence[str] = ()) -> Parts:
    nodes = _node_table(str(path), list(network.nodes), list(network.nodes.values()))
    nodes.notes.extend(notes)
    sources, targets, lines, records = (
        zip(*network.edges, strict=True) if network.edges else [()] * 4
    )
    ends = {"from": to_column(sources), "to": to_column(targets)}
    edges = _table(str(path), ends, records, np.array(lines, int))
    return Parts(nodes, edges, "keys", network.directed, id_column=0)


def from_networkx(network: Any, source: str) -> Parts:
    defaults = network.graph.get("node_default", {})
    records = [defaults | attributes for _, attributes in network.nodes(data=True)]
    nodes = _node_table(source, [str(node) for node in network], records)
    number = {node: position for position, node in enumerate(network)}
    sources, targets, records = [], [], []
    for start, end, attributes in network.edges(data=True):
        sources.append(number[start])
        targets.append(number[end])
        records.append(attributes)
    ends = {"from": np.array(sources, int), "to": np.array(targets, int)}
    keys = {name: to_column(numbers) for name, numbers in ends.items()}
    edges = _table(source, keys, records, np.arange(len(records)) + 1)
    return Parts(nodes, edges, "positions", network.is_directed(), id_column=0)


def _xml(read: Callable[[BytesIO, Path], Network]) -> Callable[[Path], Parts]:
    return lambda path: _from_file(path, read(BytesIO(read_bytes(path, limits.XML_BYTES)), path))


def _named_by_labels(parts: Parts) -> Parts:
    """GML and Pajek only number their nodes. The labels are the ids, if each has its own."""
    if (at := parts.nodes.find("label")) is not None:
        labels = parts.nodes.text(at)
        if len(labels.drop_null().unique()) == len(labels):
            parts.id_column = at
    return parts


def _gml(path: Path) -> Parts:
    import networkx as nx

    text, notes = read_text(path, limits.NETWORK_TEXT_BYTES)
    # networkx refuses a repeated edge unless the file announces them.
    if not re.search(r"\bmultigraph\s+1", text):
        text = re.sub(r"(?m)(^|\s)graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    try:
        network = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise SdgnnError(f"{path} is not readable GML: {error}") from error
    parts = from_networkx(network, str(path))
    parts.nodes.notes.extend(notes)
    return _named_by_labels(parts)


def _pajek(path: Path) -> Parts:
    text, notes = read_text(path, limits.NETWORK_TEXT_BYTES)
    return _named_by_labels(_from_file(path, read_pajek(text, path), notes))


NETWORK_FILES = {
    ".graphml": _xml(read_graphml),
    ".gexf": _xml(read_gexf),
    ".gml": _gml,
    ".net": _pajek,
    ".paj": _pajek,
}
