"""What `auto` holds in memory. Imports nothing, as the workflow reads it too."""

FOLDS = 5  # the fits behind predictions, which run at once


def bytes_of_a_fit(feature_bytes: float, nodes: int, width: int) -> int:
    return int(3 * feature_bytes) + nodes * (2000 + 200 * width)
