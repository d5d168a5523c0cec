"""What a method learns from: a graph in memory, or a stored one whose parts load when used."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from sdgnn import storage
from sdgnn.graphs.graph import Graph, Matrix
from sdgnn.graphs.store import load_adjacency, load_features, load_graph, load_labels
from sdgnn.tasks import task_of
from sdgnn.training.checkpoint import Checkpoint

T = TypeVar("T")


class Problem:
    """A graph's features, edges and targets, and the device to work on.

    The workflow computes some steps in jobs of their own, and passes their files here. A method
    computes whatever is not passed.

    Attributes:
        width: how many scores a node gets.
    """

    def __init__(
        self,
        graph: Graph | Path,
        device: str,
        components: Path | None = None,
        embedding: Path | None = None,
    ) -> None:
        labels = load_labels(graph) if isinstance(graph, Path) else graph
        self._graph, self.device = graph, device
        self.y, self.task, self.width = labels.y, task_of(labels.y), max(1, len(labels.classes))
        self.classes = labels.classes
        self.components_file, self.embedding_folder = components, embedding
        self.architecture_files: Sequence[Path] = ()  # one for each split that is to be fitted
        self.checkpoints: dict[int, Checkpoint] = {}  # by the seed of the split
        self._cache: dict[Any, Any] = {}

    @cached_property
    def x(self) -> Matrix:
        return load_features(self._graph) if isinstance(self._graph, Path) else self._graph.x

    @cached_property
    def adjacency(self) -> csr_array:
        graph = self._graph
        return load_adjacency(graph) if isinstance(graph, Path) else graph.adjacency

    @cached_property
    def ids(self) -> np.ndarray:
        if isinstance(self._graph, Path):
            return storage.read_parquet(self._graph / "nodes.parquet", ["id"])["id"].to_numpy()
        return self._graph.ids

    @cached_property
    def graph(self) -> Graph:
        """The whole graph. A stored one is read once, and then serves `x` and `adjacency` too."""
        if isinstance(self._graph, Path):
            self._graph = load_graph(self._graph)
        return self._graph

    def cached(self, build: Callable[["Problem"], T]) -> T:
        """`build(self)`, computed once for all methods and settings."""
        if build not in self._cache:
            self._cache[build] = build(self)
        return self._cache[build]
