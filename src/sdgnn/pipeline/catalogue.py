"""From the name of a table, figure or target to what it is made of. Imports nothing heavy."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from sdgnn import methods
from sdgnn.errors import SdgnnError, unknown
from sdgnn.pipeline import plan
from sdgnn.pipeline.config import Config

# A config entry, with its `name`, its final `datasets` and `protocols`, and its `runs`. Each run
# has a `protocol`, a `dataset`, a `method` and whether to `skip` it; in figures, also the
# `family` and `depth` under which it is drawn.
Spec = dict[str, Any]

PUBLIC_SPLIT = ("cora", "citeseer", "pubmed")
_ONE_DATASET = ("ratios", "funnel", "tsne", "curves", "architecture")


@dataclass(frozen=True)
class Catalogue:
    """The tables, figures and targets of a configuration, whose PubMed study has `journals`."""

    config: Config
    journals: list[str]

    def pattern(self, section: str) -> str:
        """A regular expression for every name of `tables` or `figures`."""
        return f"(?:{'|'.join(map(re.escape, self.config[section]))})(?:_[\\w-]+)?"

    def spec(self, name: str) -> Spec:
        """`name` is an entry of `tables` or `figures`, alone or followed by `_<dataset>`."""
        entries = self.config["tables"] | self.config["figures"]
        matches = [key for key in entries if name == key or name.startswith(f"{key}_")]
        if not matches:
            raise unknown("table, figure or target", name, [*entries, *self.config["targets"]])
        key = max(matches, key=len)
        spec = {"methods": [], "protocols": ["ratios"], "metric": "accuracy"} | entries[key]
        listed = spec.get("datasets", []) if name == key else [name[len(key) + 1 :]]
        datasets = [
            dataset
            for item in listed
            for dataset in (
                self.journals if item == "journals" and name == key else [plan.slug(item)]
            )
        ]
        if not datasets or (len(datasets) > 1 and spec["kind"] in _ONE_DATASET):
            raise SdgnnError(f"{name!r} needs one dataset: ask for {key}_<dataset>.")
        if spec["kind"] == "ratios" and spec["protocols"] != ["ratios"]:
            raise SdgnnError(f"Table {key!r} is of kind `ratios`, which takes no `protocols`.")
        spec |= {
            "name": name,
            "section": "figures" if key in self.config["figures"] else "tables",
            "datasets": datasets,
            "note": self.config["report"]["note"],
        }
        for question in spec.get("questions", []):
            _check(question)
        return spec | {"runs": list(self._runs(spec))}

    def _skipped(self, protocol: str, dataset: str, method: str) -> bool:
        return plan.budget(self.config, protocol, dataset, method)["skip"]

    def _runs(self, spec: Spec) -> Iterator[Spec]:
        for dataset in spec["datasets"]:
            if spec["kind"] == "graphs":
                skip = all(self._skipped(each, dataset, "majority") for each in plan.PROTOCOLS)
                yield {"dataset": dataset, "skip": skip}
            elif spec["kind"] == "funnel":
                yield {"dataset": dataset, "skip": False}
            protocols = [p for p in spec["protocols"] if p != "public" or dataset in PUBLIC_SPLIT]
            if not protocols:
                raise SdgnnError(f"{spec['name']!r} needs a public split, which {dataset} lacks.")
            for protocol in protocols[:1] if spec["section"] == "figures" else protocols:
                for method in spec["methods"]:
                    yield from self._runs_of(spec, protocol, dataset, method)

    def _runs_of(self, spec: Spec, protocol: str, dataset: str, method: str) -> list[Spec]:
        budget = plan.budget(self.config, protocol, dataset, method)
        run = {"protocol": protocol, "dataset": dataset, "method": method, "skip": budget["skip"]}
        if spec["kind"] not in ("depth", "curves", "architecture"):
            return [run]
        runs = []
        for depth in sorted(spec.get("depths") or budget["depths"]):
            name = f"{method}_depth{depth}"
            skip = self._skipped(protocol, dataset, name)
            if methods.method(name).kind == "sdgnn" and depth == self.config["sdgnn"]["layers"]:
                name, skip = method, skip or budget["skip"]  # the same model: train it once
            runs.append(run | {"method": name, "family": method, "depth": depth, "skip": skip})
        if not runs:
            raise SdgnnError(f"Figure {spec['name']!r} needs `depths` for {method}.")
        if spec["kind"] == "depth":
            return runs
        runs = [run for run in runs if not run["skip"]] or runs
        return ([run for run in runs if run["depth"] <= spec.get("depth", 8)] or runs[:1])[-1:]

    def expand(self, names: Iterable[str], within: tuple[str, ...] = ()) -> list[str]:
        """The tables and figures that `names` stand for, in order and once each."""
        own = [plan.slug(name) for name in self.config["datasets"]]
        found = []
        for name in names:
            if name in within:
                raise SdgnnError(f"Target {name!r} includes itself.")
            if name in self.config["targets"]:
                found += self.expand(self.config["targets"][name], (*within, name))
            elif "{journal}" in name:
                found += [name.replace("{journal}", journal) for journal in self.journals]
            elif "{dataset}" in name:
                found += [name.replace("{dataset}", dataset) for dataset in own]
            else:
                found.append(name)
        return list(dict.fromkeys(found))

    def contents(self, names: Iterable[str]) -> list[Spec]:
        """What `names` build: all but the excluded, and those whose every run is skipped."""
        excluded = [self.spec(name) for name in self.expand(self.config["report"]["exclude"])]
        specs = map(self.spec, self.expand(names))
        return [spec for spec in specs if spec not in excluded and wanted(spec)]

    def reported(self, asked: Iterable[str]) -> list[str]:
        """The names in the report, when the command has `asked` for these targets."""
        asked = set(asked) or {"demo"}
        named = [name for name in self.config["targets"] if name in asked]
        if named == ["demo"]:
            return named
        own = ["user_datasets" if self.config["datasets"] else "paper"]
        return self.config["report"]["include"] or named or own

    def absent(self, names: Iterable[str]) -> list[str]:
        """What a report of `names` lacks, of those and of any paper that it shows in part."""
        expected = self.expand(names)
        for paper in ("sdgnn_paper", "graphsap_paper"):
            if set(expected) & set(self.expand([paper])):
                expected = self.expand([*expected, paper])
        present = {spec["name"] for spec in self.contents(names)}
        return [name for name in expected if name not in present]


def wanted(spec: Spec) -> list[Spec]:
    """The runs of `spec` that are not skipped."""
    return [run for run in spec["runs"] if not run["skip"]]


def _check(question: Spec) -> None:
    sides = question["methods"], question.get("against", [])
    for name in (*sides[0], *sides[1]):
        methods.method(name)
    if question.get("pairing", "each") != "each" and len(sides[0]) != len(sides[1]):
        raise SdgnnError(
            f"{question['text']!r} needs as many methods in `against` as in `methods`."
        )


def shareable(config: Config) -> Config:
    """The settings that decide results, without those that name a local file or a person."""
    kept = ("seed", "ratios", "repeats", "budgets", "sdgnn", "training", "baselines", "tsne")
    pubmed = ("query", "years", "journals", "topics", "mesh_depth", "label", "keep_unlabelled")
    return {key: config[key] for key in kept} | {
        "graphsap": {k: v for k, v in config["graphsap"].items() if k != "architectures"},
        "pubmed": {key: config["pubmed"][key] for key in pubmed},
        "encoder": without_paths({key: config["encoder"][key] for key in ("model", "precision")}),
    }


def without_paths(settings: Any) -> Any:
    """`settings` with each absolute path cut down to its file name."""
    if isinstance(settings, dict):
        return {key: without_paths(value) for key, value in settings.items()}
    if isinstance(settings, str) and PurePath(settings).is_absolute():
        return PurePath(settings).name
    return settings
