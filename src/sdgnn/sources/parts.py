"""What every kind of input is brought to, before any column has a role."""

from dataclasses import dataclass, field, replace

import numpy as np

from sdgnn.graphs.graph import Matrix
from sdgnn.tables.raw import RawTable

NO_EDGES = RawTable("", [], [], np.arange(0))  # of an input that holds only nodes


@dataclass
class Parts:
    """A row for each node and for each edge, and what came apart from those.

    Attributes:
        form: how the first two columns of `edges` refer to nodes. "keys": by the first column
            of `nodes`. "positions": by their order, from 0. "array": by ids or by their order.
            Of a "table", not even the columns are known.
        directed: what the input says of its edges; None if an undirected one is listed both ways.
        id_column: the column of ids, if the input says which it is.
        matrix: features that are taken as they are.
        features: feature columns from a table of their own, in the order of the nodes.
        labels: one column of labels from an array.
        from_arrays: whether the nodes' columns were arrays, in which a label of -1 is none.
        masks: the nodes of each part (train, val, test), each as nodes × splits.
    """

    nodes: RawTable
    edges: RawTable = field(default_factory=lambda: NO_EDGES)
    form: str = "table"
    directed: bool | None = False
    id_column: int | None = None
    matrix: Matrix | None = None
    features: RawTable | None = None
    labels: RawTable | None = None
    from_arrays: bool = False
    masks: dict[int, np.ndarray] = field(default_factory=dict)

    def of_nodes(self, rows: np.ndarray) -> "Parts":
        """These parts with only some of the nodes. The edges stay as they are."""
        return replace(
            self,
            nodes=self.nodes.take(rows),
            matrix=None if self.matrix is None else self.matrix[rows],
            labels=None if self.labels is None else self.labels.take(rows),
            features=None if self.features is None else self.features.take(rows),
            masks={part: mask[rows] for part, mask in self.masks.items()},
        )
