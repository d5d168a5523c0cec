"""Fit any method on every split of a run."""

from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.training.learner import fit_splits, with_device_used
from sdgnn.training.problem import Problem
from sdgnn.training.runs import curve_table, write_run
from sdgnn.training.splits import load_splits


def main(
    graph: Path,
    settings: dict[str, Any],
    output: Path,
    scores: Path,
    components: Path | None = None,
    embedding: Path | None = None,
    architectures: list[Path] = (),  # type: ignore[assignment]
    curves: Path | None = None,
) -> None:
    settings = with_device_used(settings)
    y, splits = load_splits(graph, settings["splits"])
    problem = Problem(graph, settings.get("device", "cpu"), components, embedding, architectures)
    history = write_run(fit_splits(problem, settings, splits), y, graph, settings, output, scores)
    if curves:
        storage.write_parquet(curves, curve_table(history, problem.task))


if __name__ == "__main__":
    run(main)
