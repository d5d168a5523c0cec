"""`sdgnn.NodeEstimator`: any method as a scikit-learn estimator on one graph."""

from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import Graph
from sdgnn.library.model import fit, node_numbers
from sdgnn.library.request import require_graph
from sdgnn.tasks import METRICS, TASKS

_OWN = ("graph", "method", "seed", "device")


def _has_classes(estimator: "NodeEstimator") -> bool:
    return estimator.graph.task == "classification"


class NodeEstimator(BaseEstimator):
    """`X` is a column of node numbers. A fit sees all features and edges, and `X`'s labels alone.

    `y` holds those nodes' labels, as names or as `graph.y` has them; without it they are the
    graph's. The arguments are those of `sdgnn.fit`, and every setting is a parameter.

    Attributes:
        model_: the fitted model, which can be saved or applied to another graph.
        classes_: the labels in `y`, in the order of `predict_proba`.
    """

    def __init__(
        self,
        graph: Graph,
        method: Any = "auto",
        seed: int = 0,
        device: str = "auto",
        **settings: Any,
    ) -> None:
        self.graph, self.method, self.seed, self.device = graph, method, seed, device
        self.settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OWN} | self.settings

    def set_params(self, **params: Any) -> Self:
        for name in _OWN:
            setattr(self, name, params.pop(name, getattr(self, name)))
        self.settings = self.settings | params
        return self

    def __sklearn_clone__(self) -> Self:
        """Clones share the graph, which nothing changes."""
        return type(self)(
            self.graph, self.method, self.seed, self.device, **deepcopy(self.settings)
        )

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        shown = (
            f"{name}={value!r}" for name, value in self.get_params().items() if name != "graph"
        )
        return f"NodeEstimator({', '.join(shown)})"

    def __sklearn_tags__(self) -> Tags:
        require_graph(self.graph, "NodeEstimator")
        tags = super().__sklearn_tags__()
        if _has_classes(self):
            return replace(tags, estimator_type="classifier", classifier_tags=ClassifierTags())
        return replace(tags, estimator_type="regressor", regressor_tags=RegressorTags())

    def fit(self, X: Any, y: Any = None) -> Self:
        require_graph(self.graph, "NodeEstimator")
        nodes, labels = self._labelled(X, y)
        if _has_classes(self):
            self.classes_, codes = np.unique(labels, return_inverse=True)
            targets = np.full(self.graph.num_nodes, -1)
            targets[nodes] = codes
            graph = replace(self.graph, y=targets, classes=self._class_names(nodes, labels))
        else:
            targets = np.full(self.graph.num_nodes, np.nan)
            targets[nodes] = labels
            graph = replace(self.graph, y=targets)
        self.model_ = fit(graph, self.method, self.seed, self.device, nodes, **self.settings)
        self.scores_ = self.model_.scores(graph)
        return self

    def predict(self, X: Any) -> np.ndarray:
        predicted = TASKS[self.graph.task].predictions(self._scores(X))
        return self.classes_[predicted] if _has_classes(self) else predicted

    @available_if(_has_classes)
    def predict_proba(self, X: Any) -> np.ndarray:
        return TASKS[self.graph.task].estimates(self._scores(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy, or R², on the labelled nodes of `X`."""
        nodes, labels = self._labelled(X, y)
        if _has_classes(self):
            return float(np.mean(self.predict(nodes) == labels))
        return METRICS["r2"].measure(labels.astype(float), self.predict(nodes))

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.scores_[node_numbers(self.graph, X)]

    def _labelled(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The nodes of `X` that have a label, and those labels. -1 is the class of none."""
        nodes = node_numbers(self.graph, X)
        labels = self.graph.y[nodes] if y is None else np.asarray(y).reshape(-1)
        if len(labels) != len(nodes):
            raise SdgnnError(f"X has {len(nodes):,} nodes, but y has {len(labels):,} labels.")
        known = ~pd.isna(labels)
        if _has_classes(self) and labels.dtype.kind in "if":
            known &= labels != -1
        self._check_task(labels[known])
        return nodes[known], labels[known]

    def _check_task(self, labels: np.ndarray) -> None:
        """The graph decides between classes and a number, and `y` must agree."""
        if _has_classes(self):
            suits, found = labels.dtype.kind != "f" or not (labels % 1).any(), "fractions"
        else:
            suits, found = not any(isinstance(label, str) for label in labels), "text"
        if not suits:
            raise SdgnnError(
                f"y holds {found}, but this graph's task is {self.graph.task}. Read the graph "
                "with the `label` that you want to predict."
            )

    def _class_names(self, nodes: np.ndarray, labels: np.ndarray) -> list[str]:
        if labels.dtype.kind in "iu" and np.array_equal(labels, self.graph.y[nodes]):
            return [self.graph.classes[number] for number in self.classes_]
        return [str(label) for label in self.classes_]
