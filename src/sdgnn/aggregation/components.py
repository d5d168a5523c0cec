"""The connected components of every node's neighbourhood, and so its structural diversity."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from sdgnn import storage
from sdgnn.aggregation.row_kernel import HaltingKernel, RowKernel, stopwatch
from sdgnn.aggregation.rows import Neighbours, longest, neighbours, span
from sdgnn.errors import SdgnnError
from sdgnn.ops.compiler import helper
from sdgnn.ops.intrinsics import is_set, prefetch


@dataclass(frozen=True)
class Components:
    """The components of the subgraph that each node's neighbours induce.

    Attributes:
        adjacency: the graph.
        labels: the component of each entry of `adjacency.indices`. A node's components are
            numbered from 0, in the order of their smallest members.
        diversity: each node's number of components.
        seconds: the time that finding them took.
    """

    adjacency: csr_array
    labels: np.ndarray
    diversity: np.ndarray
    seconds: float = 0.0

    def __len__(self) -> int:
        return len(self.diversity)

    def __getitem__(self, node: int) -> list[np.ndarray]:
        """The node's components, each a sorted array of node ids."""
        if not -len(self) <= node < len(self):
            raise IndexError(f"Node {node} is out of range: there are {len(self)} nodes.")
        start, stop = self.adjacency.indptr[node % len(self) :][:2]
        labels = self.labels[start:stop]
        members = self.adjacency.indices[start:stop][np.argsort(labels, kind="stable")]
        return np.split(members.astype(np.int64), np.bincount(labels).cumsum())[:-1]


@RowKernel
def _orient_edges(
    start: int, stop: int, graph: Neighbours, rank: np.ndarray, upward: np.ndarray
) -> None:
    """Keep each edge at its end of lower rank, so that no hub has a long list.

    Node v's list is at `upward[indptr[v] + v]`: its length, then its members.
    """
    for v in range(start, stop):
        head = graph.indptr[v] + v
        at = head + 1
        for entry in span(graph, v):
            u = graph.indices[entry]
            upward[at] = u
            at += (rank[u] > rank[v]) | ((rank[u] == rank[v]) & (u > v))
        upward[head] = at - head - 1


@helper
def _hash(node: int, bits: int) -> np.uint64:
    return np.uint64(node) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits)


@helper
def _root(parent: np.ndarray, child: int) -> np.int64:
    i = np.int64(child)
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i


@HaltingKernel
def _find_components(
    start: int,
    stop: int,
    halt: np.ndarray,
    graph: Neighbours,
    upward: np.ndarray,
    labels: np.ndarray,
    diversity: np.ndarray,
    table: np.ndarray,
    slots: np.ndarray,
) -> None:
    """Union-find over each node's neighbours, with `labels` as the parents until it is done.

    `table` hashes a neighbour to its place in the list, plus one. It is zero before and after.
    """
    last = len(graph.indices) - 1
    for v in range(start, stop):
        if is_set(halt):
            return
        first = graph.indptr[v]
        nodes = graph.indices[first : graph.indptr[v + 1]]
        parent = labels[first : graph.indptr[v + 1]]
        bits = 12
        while 1 << bits < 16 * len(nodes):
            bits += 1
        for i, u in enumerate(nodes):
            slot = _hash(u, bits)
            while table[slot]:
                slot += np.uint64(1)
            parent[i], table[slot], slots[i] = i, i + 1, slot
        count = len(nodes)
        for i, u in enumerate(nodes):
            if count == 1:
                break
            prefetch(graph.indptr, graph.indices[min(first + i + 24, last)])
            soon = graph.indices[min(first + i + 12, last)]
            prefetch(upward, graph.indptr[soon] + soon)
            prefetch(upward, graph.indptr[soon] + soon + 10)
            head, root = graph.indptr[u] + u, _root(parent, i)
            for w in upward[head + 1 : head + 1 + upward[head]]:
                slot = _hash(w, bits)
                while table[slot]:
                    if nodes[table[slot] - 1] == w:
                        other = _root(parent, table[slot] - 1)
                        if other != root:
                            parent[max(root, other)] = root = min(root, other)
                            count -= 1
                        break
                    slot += np.uint64(1)
        # A parent precedes its child, so it already holds its component's number.
        count = 0
        for i in range(len(nodes)):
            table[slots[i]] = 0
            is_root = parent[i] == i
            parent[i] = count if is_root else parent[parent[i]]
            count += is_root
        diversity[v] = count


def find_components(adjacency: csr_array) -> Components:
    """Find every node's components, in O(E · sqrt(E)) at worst and about O(E) on real graphs."""
    clock = stopwatch()
    graph, size = neighbours(adjacency), adjacency.shape[0]
    # Any order of the nodes is correct; one byte of log-degree each stays in the cache.
    rank = (np.log2(np.diff(graph.indptr) + 1, dtype=np.float32) * 8).astype(np.uint8)
    upward = np.empty(adjacency.nnz + size, np.uint32)
    _orient_edges(graph.indptr, 2, graph, rank, upward)
    labels, diversity = np.empty(adjacency.nnz, np.int32), np.empty(size, np.int64)
    most = longest(graph.indptr)
    _find_components(
        graph.indptr,
        32,
        graph,
        upward,
        labels,
        diversity,
        scratch=lambda: (np.zeros(4097 + 33 * most, np.int32), np.empty(most, np.uint64)),
    )
    return Components(adjacency, labels, diversity, clock())


def _fingerprint(adjacency: csr_array) -> int:
    graph = neighbours(adjacency)
    return zlib.crc32(graph.indices.data, zlib.crc32(graph.indptr.data))


def save_components(components: Components, path: Path) -> None:
    storage.write_arrays(
        path,
        labels=components.labels,
        diversity=components.diversity,
        seconds=components.seconds,
        graph=_fingerprint(components.adjacency),
    )


def load_components(path: Path, adjacency: csr_array) -> Components:
    """The stored components of `adjacency`; those of another graph are refused."""
    arrays = storage.read_arrays(path)
    with storage.reading(path):
        if arrays["graph"] != _fingerprint(adjacency):
            raise SdgnnError(f"{path} belongs to another graph. Delete it and run again.")
        return Components(
            adjacency, arrays["labels"], arrays["diversity"], float(arrays["seconds"])
        )
