"""The CPU time and disk space that each job is expected to take, before any input exists.

They give the estimate of a dry run, the time that a cluster job asks for, and the number of jobs
over which a long run's fits are spread. Work that is too long for one job is done in legs, each of
which goes on from the last one's checkpoint.
"""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sdgnn import storage
from sdgnn.aggregation.options import Options
from sdgnn.auto.memory import FOLDS
from sdgnn.errors import SdgnnError
from sdgnn.pipeline import fit_costs, paths, plan
from sdgnn.pipeline.config import Config
from sdgnn.pipeline.fit_costs import Size
from sdgnn.protocols import PROTOCOLS
from sdgnn.sources.user_datasets import user_datasets
from sdgnn.training.choices import Settings, candidates

MB = 1e6
FITTING = ("auto", "classify", "fit_part", "majority", "train_baseline", "train_graphsap")
SEARCHING = ("search_graphsap", "search_leg")
JOB_SECONDS = 240  # of fits in one job, so that it ends within 15 minutes on a far slower core
LEG_SECONDS = 600  # after which every leg but the last stops
_LEGS_SUFFICE_FOR = 2  # times the expected time
_WITH_CHECKPOINTS = ("baseline", "graphsap", "sdgnn")

_JOURNAL = Size(nodes=500, edges=50, features=768, values=500 * 768, classes=2, patiences=1.6)
_PAPERS_A_SECOND = 6
_SNAKEMAKE = 0.05  # seconds to schedule and start any job

# Seconds and MB of the jobs whose cost hardly depends on a graph. The rest count as `_SMALL`.
_FLAT = {
    "download_benchmark": (0.1, 3),
    "figure": (2, 0.3),
    "report_page": (2, 1),
    "results_page": (1, 1),
    "table": (0.5, 0.06),
}
_SMALL = (0.1, 0.05)


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    disk_mb: float


def _foreseen_size(config: Config, dataset: str) -> Size:
    """A graph's size as far as the configuration tells it, which building it does not change."""
    if own := user_datasets(config["datasets"]).get(dataset):
        size = sum(Path(file).stat().st_size for file in own.files if Path(file).is_file())
        return Size(nodes=1 + size / 200, edges=size / 40, features=16, values=size / 12)
    known = fit_costs.measured()["graphs"].get(dataset)
    return Size(*known) if known else _JOURNAL


def size_of(config: Config, dataset: str) -> Size:
    """That of the stored graph, where there is one."""
    folder = paths.path(paths.GRAPH_DIR, dataset=dataset)
    if dataset in config["datasets"] or dataset not in fit_costs.measured()["graphs"]:
        with suppress(OSError, SdgnnError):
            values = (folder / "features.npz").stat().st_size / 4
            meta = storage.read_meta(folder / "nodes.parquet")
            counts = (max(1, meta[name]) for name in ("nodes", "edges", "features"))
            return Size(*counts, values, max(1, len(meta["classes"])))  # type: ignore[call-arg]
    return _foreseen_size(config, dataset)


def _ratios(splits: Settings) -> list[float]:
    return splits["ratios"] or [getattr(PROTOCOLS[splits["protocol"]], "train", None) or 0.5]


def _fits(settings: Settings, size: Size) -> list[float]:
    """The seconds of each fit behind a run, with any search that is no job of its own."""
    seconds = []
    for _, each in candidates(settings):
        searches = "search" in each and not plan.searches_apart(settings)
        search = fit_costs.search_seconds(each, size) if searches else 0
        for ratio in _ratios(each["splits"]):
            seconds += [search + fit_costs.fit_seconds(each, size, ratio)] * each["splits"][
                "repeats"
            ]
    return seconds


def _count_legs(settings: Settings, seconds: float) -> int:
    if settings["kind"] not in _WITH_CHECKPOINTS:
        return 1
    return max(1, math.ceil(_LEGS_SUFFICE_FOR * seconds / LEG_SECONDS))


def _share_of_leg(seconds: float, leg: int, legs: int) -> float:
    left = max(0, seconds - (leg - 1) * LEG_SECONDS)
    return left if leg == legs else min(left, LEG_SECONDS)


def count_parts(config: Config, protocol: str, dataset: str, method: str) -> int:
    """The shares of a run's fits that are made ahead of it; none, if its own job is short."""
    settings = plan.run_settings(config, protocol, dataset, method)
    fits = _fits(settings, _foreseen_size(config, dataset))
    in_one_job = max(1, int(JOB_SECONDS * len(fits) / sum(fits)))
    parts = math.ceil(len(fits) / in_one_job)
    is_long = parts > 1 or _count_legs(settings, sum(fits)) > 1
    return parts if is_long and settings["kind"] != "majority" else 0


def legs_of_part(config: Config, run: Sequence[str], part: int, parts: int) -> int:
    """The jobs that make one such share in turn. `run` is a protocol, a dataset and a method."""
    settings = plan.run_settings(config, *run)
    fits = _fits(settings, _foreseen_size(config, run[1]))
    return _count_legs(settings, sum(fits[part - 1 :: parts]))


def legs_of_search(config: Config, run: Sequence[str]) -> int:
    """The jobs that search on one split in turn, the last of which writes the architecture."""
    settings = plan.run_settings(config, *run)
    return _count_legs(settings, fit_costs.search_seconds(settings, _foreseen_size(config, run[1])))


def run_of(wildcards: Mapping[str, str]) -> tuple[str, str, str]:
    return wildcards["protocol"], wildcards["dataset"], wildcards["method"]


def time_limit(config: Config, wildcards: Mapping[str, str]) -> int:
    """The seconds after which a leg of `fit_part` stops; 0 for the last, which runs to the end."""
    part, parts, leg = (int(wildcards[name]) for name in ("part", "parts", "leg"))
    return LEG_SECONDS if leg < legs_of_part(config, run_of(wildcards), part, parts) else 0


def _of_fits(rule: str, config: Config, wildcards: Mapping[str, str], size: Size) -> Cost:
    run = run_of(wildcards)
    settings = plan.run_settings(config, *run)
    fits = _fits(settings, size)
    scores = 4 * size.nodes * size.classes / MB
    each_fit = 0.008 + scores / settings["splits"]["repeats"]
    if rule != "fit_part":
        mine = [] if count_parts(config, *run) else fits
        return Cost(sum(mine), len(mine) * each_fit + scores + 0.02)
    part, parts, leg = (int(wildcards[name]) for name in ("part", "parts", "leg"))
    mine, legs = fits[part - 1 :: parts], legs_of_part(config, run, part, parts)
    return Cost(_share_of_leg(sum(mine), leg, legs), len(mine) * each_fit / legs)


def _of_search(config: Config, wildcards: Mapping[str, str], size: Size) -> Cost:
    run = run_of(wildcards)
    seconds = fit_costs.search_seconds(plan.run_settings(config, *run), size)
    legs = legs_of_search(config, run)
    return Cost(_share_of_leg(seconds, int(wildcards.get("leg", legs)), legs), 0.03)


def _of_job(rule: str, config: Config, wildcards: Mapping[str, str]) -> Cost:
    if "dataset" not in wildcards or rule in _FLAT:
        return Cost(*_FLAT.get(rule, _SMALL))
    size = size_of(config, wildcards["dataset"])
    if rule in FITTING:
        return _of_fits(rule, config, wildcards, size)
    if rule in SEARCHING:
        return _of_search(config, wildcards, size)
    if rule == "embed":
        options = Options(**plan.embedding_options(config, wildcards["method"]))
        values = fit_costs.embedding_values(options, size)
        stored = min(8 * values, 4 * size.nodes * options.widths(int(size.features))[-1])
        return Cost(fit_costs.embedding(options, size).seconds(), stored / MB)
    if rule == "predict":
        return Cost(FOLDS * fit_costs.auto_seconds(size), 500 * size.nodes / MB)
    if rule == "tsne":
        return Cost(2.5e-3 * min(size.nodes, config["tsne"]["nodes"]), 0.05)
    if rule == "encode_papers":
        papers = size.nodes / int(wildcards["shards"])
        return Cost(papers / _PAPERS_A_SECOND, 4 * 768 * papers / MB)
    if re.fullmatch(r"\w+_graph|components", rule):
        stored = 16 * size.edges + (rule != "components") * 8 * size.values
        return Cost(0.1 + 3e-8 * stored, stored / MB)
    return Cost(*_SMALL)


def of_job(rule: str, config: Config, wildcards: Mapping[str, str]) -> Cost:
    """What a job takes on one thread, if none of its fits is in the store yet."""
    found = _of_job(rule, config, wildcards)
    return Cost(found.cpu_seconds + _SNAKEMAKE, found.disk_mb)
