"""Gather a finished run into one folder, with its commit and its cost, as the reference."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.pipeline import costs, paths
from sdgnn.sources.catalogue import BENCHMARKS, BUILT_IN
from sdgnn.training.runs import versions

_FOLDERS = ("runs", "tables", "figures", Path(paths.RESULTS_PICTURES).name)
# Their logs leave out what a killed or an earlier job did; the fits keep their own times.
_FITTING = {*costs.FITTING, *costs.SEARCHING}


def copy(files: list[Path], folder: Path) -> None:
    """Each of `files` to its place under `folder`, in place of what an earlier gathering left."""
    for name in _FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)
    for file in (each for path in files for each in (path, *path.glob("[!.]*")) if each.is_file()):
        with storage.atomic(folder / file.relative_to(paths.RESULTS)) as partial:
            shutil.copyfile(file, partial)


def describe(runs: list[Path], searches: list[Path]) -> dict[str, Any]:
    """The index's `runs`, which another table may take, and the devices, versions and cost."""
    settings = {file: storage.read_meta(file)["settings"] for file in runs}
    fitted = {file: each for file, each in settings.items() if "depths" not in each}
    devices = {each.get("device", "cpu") for each in fitted.values()}
    return {
        "devices": sorted({name for each in devices for name in each.split(" and ")}),
        "versions": versions(),
        "cost": _cost(fitted, searches),
        "runs": {
            "/".join(paths.run_key(file)): each
            for file, each in fitted.items()
            if _can_be_taken(paths.run_key(file)[1], each)
        },
    }


def _can_be_taken(dataset: str, settings: dict[str, Any]) -> bool:
    """Only where names and settings say all: not with a user's graph, model or architecture."""
    is_known = dataset in BENCHMARKS or dataset in BUILT_IN
    return is_known and settings["kind"] != "own" and "file" not in settings


def _cost(fitted: dict[Path, dict[str, Any]], searches: list[Path]) -> dict[str, int]:
    """In seconds. Two names for the same fits count once."""
    distinct = {(file.parent, json.dumps(s, sort_keys=True)): file for file, s in fitted.items()}
    fits = [storage.read_parquet(file, ["cpu_seconds"]) for file in distinct.values()]
    logs = Path(paths.LOGS)
    others = [
        float(seconds)
        for log in logs.rglob("*.log")
        if log.relative_to(logs).parts[0] not in _FITTING
        for seconds in re.findall(r"Done in (\S+) CPU", log.read_text("utf-8", "replace"))
    ]
    return {
        "fits": sum(map(len, fits)),
        "fits_cpu_seconds": round(sum(each["cpu_seconds"].sum() for each in fits)),
        "searches": len(searches),
        "searches_cpu_seconds": round(sum(storage.read_meta(s)["cpu_seconds"] for s in searches)),
        "other_jobs": len(others),
        "other_jobs_cpu_seconds": round(sum(others)),
    }


def section(index: dict[str, Any]) -> str:
    """The end of the results page."""
    cost, devices = index["cost"], " and ".join(index["devices"])
    rows = "".join(
        f"| {name.replace('_', ' ')} | {cost[name]:,} | {cost[f'{name}_cpu_seconds'] / 60:.1f} |\n"
        for name in ("fits", "searches", "other_jobs")
    )
    return (
        f"\n## This run\n\nCommit {index['commit']} made it, on {devices}.\n\n"
        f"| | number | CPU minutes |\n|---|--:|--:|\n{rows}\n"
        "Snakemake's own time is not counted, nor that of importing torch.\n"
    )
