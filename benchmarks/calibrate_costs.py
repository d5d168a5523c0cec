"""Bring the cost model in sdgnn/pipeline/costs.json into line with the fits of a finished run.

    python -m benchmarks.calibrate_costs RESULTS

It takes from them how many epochs fits last, and a factor on each model's time for an epoch.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.fit_times import write_costs
from sdgnn import storage
from sdgnn.pipeline import fit_costs
from sdgnn.pipeline.fit_costs import Size


def size_of(graph: str) -> Size | None:
    known = fit_costs.measured()["graphs"].get(graph)
    return Size(*known) if known and graph != "karate" else None


def fits(results: Path) -> Iterator[dict[str, Any]]:
    """Each fit of a network on a benchmark: what it took, and what the model expects."""
    for file in sorted(results.glob("runs/*/*/*.parquet")):
        settings, size = storage.read_meta(file)["settings"], size_of(file.parent.name)
        if not size or "training" not in settings or "depths" in settings:
            continue
        run = storage.read_parquet(file, ["train_ratio", "epochs", "cpu_seconds"])
        for ratio, epochs, seconds in run.itertuples(index=False):
            epoch = fit_costs.epoch(settings, size, ratio)
            yield {
                "run": file,
                "graph": file.parent.name,
                "model": epoch.model,
                "patiences": epochs / settings["training"]["patience"],
                "seconds": seconds,
                "for_its_rounds": epochs * epoch.seconds(),
                "expected": fit_costs.fit_seconds(settings, size, ratio),
            }


def searches(results: Path) -> Iterator[dict[str, Any]]:
    for file in sorted(results.glob("architectures/*/*/*/*.parquet")):
        meta = storage.read_meta(file)
        if size := size_of(file.parts[-3]):
            expected = fit_costs.search_seconds(meta["settings"], size)
            yield {
                "run": file.parent,
                "model": fit_costs.search_step(meta["settings"], size).model,
                "seconds": meta["cpu_seconds"],
                "for_its_rounds": expected,
                "expected": expected,
            }


def learning(made: pd.DataFrame) -> dict[str, float]:
    """How long each model goes on improving, against all models on the same graphs."""
    own = made["patiences"] - 1
    usual = own.groupby(made["graph"]).transform("mean")
    ratios = own.groupby(made["model"]).sum() / usual.groupby(made["model"]).sum()
    return ratios.round(2).to_dict()


def calibrate(results: Path) -> None:
    costs, made = fit_costs.measured(), pd.DataFrame(fits(results))
    for graph, patiences in made.groupby("graph")["patiences"].mean().items():
        costs["graphs"][graph] = Size(*costs["graphs"][graph])._replace(
            patiences=round(patiences, 1)
        )
    costs["learning"] |= learning(made)
    work = pd.concat([made, pd.DataFrame(searches(results))])
    for model, sums in work.groupby("model")[["seconds", "for_its_rounds"]].sum().iterrows():
        factor = sums["seconds"] / sums["for_its_rounds"]
        costs["models"][model] = [float(f"{factor * each:.3g}") for each in costs["models"][model]]
    write_costs(costs)

    runs = pd.DataFrame([*fits(results), *searches(results)]).groupby("run")
    expected, seconds = runs["expected"].sum(), runs["seconds"].sum()
    print(
        f"{len(seconds)} runs: {seconds.sum() / 60:.0f} minutes, {expected.sum() / 60:.0f} expected"
    )
    print("5th, 50th and 95th percentile of expected / measured:")
    print(np.percentile(expected / seconds, [5, 50, 95]).round(2))


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]))
