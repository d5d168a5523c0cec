"""Search GraphSAP's connections at one depth, on one split."""

from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.graphsap.architecture import write_architecture
from sdgnn.graphsap.learner import search_split
from sdgnn.pipeline.job import run
from sdgnn.training.learner import with_device_used
from sdgnn.training.problem import Problem
from sdgnn.training.runs import curve_table
from sdgnn.training.splits import load_splits


def main(graph: Path, settings: dict[str, Any], architecture: Path, curves: Path) -> None:
    settings = with_device_used(settings)
    problem, split = (
        Problem(graph, settings["device"]),
        load_splits(graph, settings["splits"])[1][-1],
    )
    found, history = search_split(problem, settings, split)
    table = curve_table([(split, history)], problem.task)
    storage.write_parquet(curves, table, {"settings": settings})
    write_architecture(architecture, found)


if __name__ == "__main__":
    run(main)
