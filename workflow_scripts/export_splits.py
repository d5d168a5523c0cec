"""List the part that each node has in each split."""

from pathlib import Path
from typing import Any

import pandas as pd

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.protocols import PARTS
from sdgnn.training.splits import load_splits


def main(graph: Path, settings: dict[str, Any], output: Path) -> None:
    ids = storage.read_parquet(graph / "nodes.parquet")["id"].array
    frame = pd.concat(
        pd.DataFrame(
            {"train_ratio": s.ratio, "repeat": s.repeat, "part": part, "id": ids[getattr(s, part)]}
        )
        for s in load_splits(graph, settings)[1]
        for part in PARTS
    )
    storage.write_parquet(output, frame, {"settings": settings})


if __name__ == "__main__":
    run(main)
