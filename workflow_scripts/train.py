"""Fit any method on every split of a run."""

from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.pipeline.fitting import Run
from sdgnn.pipeline.job import run
from sdgnn.training.checkpoint import deadline_in
from sdgnn.training.runs import curve_table, write_run


def main(
    graph: Path,
    settings: dict[str, Any],
    code: str,
    output: Path,
    scores: Path | None = None,
    components: Path | None = None,
    embedding: Path | None = None,
    architectures: list[Path] = (),  # type: ignore[assignment]
    curves: Path | None = None,
    part: int = 0,
    parts: int = 0,
    seconds: int = 0,
) -> None:
    """With `parts`, only store that `part` of the fits, and say so in `output`.

    With `seconds`, that work stops after so long, and a later job goes on with it.
    """
    deadline = deadline_in(seconds)
    method = Run(graph, settings, code, components, embedding, architectures)
    if parts:
        method.fit_part(part, parts, deadline)
        return storage.write_json(output, {"settings": settings, "code": code})
    fits = method.fits()
    if "device" in settings:
        settings = settings | {"device": " and ".join(sorted({fit.device for fit in fits}))}
    write_run(output, (fit.row for fit in fits), method.splits, graph, settings)
    if scores:
        firsts = [fit for fit in fits if fit.split.repeat == 0]
        shown = firsts[len(firsts) // 2]  # that of the middle ratio
        storage.write_arrays(scores, scores=shown.array("scores"), train_ratio=shown.split.ratio)
    if curves:
        history = ((fit.split, fit.array("curves")) for fit in fits)
        storage.write_parquet(curves, curve_table(history, method.problem.task))


if __name__ == "__main__":
    run(main)
