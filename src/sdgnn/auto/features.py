"""Feature scalings and a low-rank summary. None of them sees a label.

Each takes a dict `learned`, and adds what it lacks. Given the dict of another graph, it therefore
treats these features as that graph's were treated.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import randomized_svd

from sdgnn.graphs.graph import Matrix
from sdgnn.training.runs import State

_RANK = 128


def _dense(x: Matrix) -> np.ndarray:
    return x if isinstance(x, np.ndarray) else x.toarray()


def _learn_scalings(x: Matrix) -> State:
    values = x if isinstance(x, np.ndarray) else x.data
    if 2 * np.count_nonzero(values) >= x.shape[0] * x.shape[1]:
        scaler = StandardScaler().fit(_dense(x))
        return {"mean": scaler.mean_, "scale": scaler.scale_}
    counts = sparse.csr_array(x)
    present = (counts != 0).sum(0)
    unit = present / np.maximum(abs(counts).sum(0), 1e-30)  # a column's typical entry becomes 1
    rarity = np.log((1 + x.shape[0]) / (1 + present)) + 1
    return {"tf-idf": unit * rarity, "counts": unit}


def scalings(x: Matrix, learned: State) -> dict[str, Matrix]:
    """Versions of `x` whose rows are about 1 long. The first is the main one.

    A matrix that is mostly zero is taken for counts and stays sparse; any other is standardised.
    """
    if not learned:
        learned |= _learn_scalings(x)
    if "mean" in learned:
        scaler = StandardScaler()
        scaler.mean_, scaler.scale_ = learned["mean"], learned["scale"]
        return {"standardised": scaler.transform(_dense(x)) / x.shape[1] ** 0.5}
    counts = sparse.csr_array(x)
    weighted = {name: counts @ sparse.diags_array(learned[name]) for name in ("tf-idf", "counts")}
    return {name: sparse.csr_array(normalize(v), dtype=np.float32) for name, v in weighted.items()}


def summary(x: Matrix, learned: State) -> np.ndarray:
    """At most 128 centred, dense columns that hold most of `x`."""
    if x.shape[1] <= _RANK:
        z = _dense(x)
    elif "basis" in learned:
        z = normalize(x @ learned["basis"].T)
    else:
        rank = min(_RANK, x.shape[0])
        left, scale, learned["basis"] = randomized_svd(x, rank, n_iter=3, random_state=0)
        z = normalize(left * scale)
    return np.ascontiguousarray(z - learned.setdefault("centre", z.mean(0)), dtype=np.float32)
