"""Search GraphSAP's connections at one depth, on one split."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.graphsap.architecture import Architecture, write_architecture
from sdgnn.graphsap.learner import search_split
from sdgnn.pipeline import fit_store
from sdgnn.pipeline.job import run
from sdgnn.training.checkpoint import Checkpoint, OutOfTime, deadline_in
from sdgnn.training.learner import with_device_used
from sdgnn.training.problem import Problem
from sdgnn.training.runs import curve_table
from sdgnn.training.splits import Split, load_splits


def stored_search(
    problem: Problem, settings: dict[str, Any], split: Split, file: Path, deadline: float
) -> dict[str, Any]:
    """The search that `file` holds, which is made first if need be."""
    if (stored := fit_store.load(file)) is not None:
        return stored
    start, checkpoint = time.process_time(), Checkpoint.beside(file, deadline)
    architecture, history = search_split(problem, settings, split, checkpoint)
    found = {
        "architecture": architecture.to_text(),
        "curves": history,
        "cpu_seconds": checkpoint.earlier_cpu_seconds + time.process_time() - start,
        "device": with_device_used(settings)["device"],
    }
    fit_store.save(file, **found)
    checkpoint.discard()
    return found


def main(
    graph: Path,
    settings: dict[str, Any],
    code: str,
    output: Path,
    curves: Path | None = None,
    seconds: int = 0,
) -> None:
    """`output` is the architecture. With `seconds`, it only says that a job searched so long."""
    deadline, problem = deadline_in(seconds), Problem(graph, settings["device"])
    split = load_splits(graph, settings["splits"])[1][-1]
    file = fit_store.FitStore(graph, settings, code).file(split)
    if seconds:
        with suppress(OutOfTime):
            stored_search(problem, settings, split, file, deadline)
        return storage.write_json(output, {"settings": settings, "code": code})
    found = stored_search(problem, settings, split, file, deadline)
    if curves:
        meta = {
            "settings": settings | {"device": str(found["device"])},
            "cpu_seconds": float(found["cpu_seconds"]),
        }
        storage.write_parquet(curves, curve_table([(split, found["curves"])], problem.task), meta)
    write_architecture(output, Architecture.from_text(str(found["architecture"])))


if __name__ == "__main__":
    run(main)
