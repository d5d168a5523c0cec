"""Place nodes in the plane by t-SNE of a model's class scores."""

import numpy as np
from sklearn.manifold import TSNE


def project(scores: np.ndarray, nodes: int, iterations: int, seed: int) -> dict[str, np.ndarray]:
    """`nodes`, a sample that depends on the graph's size and `seed` alone, and their `points`.

    A single score, such as a predicted number, needs no projection: it is both coordinates.
    """
    chosen = np.sort(np.random.default_rng(seed).permutation(len(scores))[:nodes])
    scores = scores[chosen]
    if scores.shape[1] == 1:
        return {"nodes": chosen, "points": scores.repeat(2, axis=1)}
    if not np.ptp(scores, axis=0).any():  # a collapsed model: t-SNE would divide by zero
        return {"nodes": chosen, "points": np.zeros((len(chosen), 2), np.float32)}
    perplexity = min(30, (len(chosen) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=iterations, angle=0.7, random_state=seed % 2**32)
    return {"nodes": chosen, "points": tsne.fit_transform(scores)}
