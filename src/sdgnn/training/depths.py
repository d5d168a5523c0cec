"""Choose among runs that the workflow made at several depths, each in a job of its own."""

from collections import defaultdict

import pandas as pd

from sdgnn.training.choices import Settings, rank


def choose_depth(runs: list[pd.DataFrame], settings: Settings) -> pd.DataFrame:
    """Each split's best fit on its validation nodes. A split that some depth lacks is left out."""
    by_split = defaultdict(list)
    for row in pd.concat(runs).to_dict("records"):
        by_split[row["train_ratio"], row["repeat"]].append(row)
    complete = [rows for _, rows in sorted(by_split.items()) if len(rows) == len(runs)]
    return pd.DataFrame(min(rows, key=lambda row: rank(row, settings)) for rows in complete)
