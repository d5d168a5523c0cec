"""The runs behind one table or figure: their scores, and the settings that a caption must state."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.pipeline.catalogue import Spec, without_paths
from sdgnn.pipeline.paths import run_key
from sdgnn.protocols import PROTOCOLS
from sdgnn.reporting import published
from sdgnn.reporting.scale import Scale
from sdgnn.sources.catalogue import BENCHMARKS
from sdgnn.tasks import METRICS, TASKS
from sdgnn.wording import capitalised, distinct, listing

Key = tuple[str, str, str]  # protocol, dataset, method


def key_of(run: Spec) -> Key:
    return run["protocol"], run["dataset"], run["method"]


def _dataset_title(dataset: str, meta: storage.Meta | None) -> str:
    """The stored title, which says if the data is synthetic."""
    if meta is None:
        return BENCHMARKS[dataset].title if dataset in BENCHMARKS else dataset
    unmarked = meta.get("synthetic") and "synthetic" not in meta["title"].casefold()
    return meta["title"] + (" (synthetic)" if unmarked else "")


def dataset_titles(datasets: Iterable[str], metas: Mapping[str, storage.Meta]) -> dict[str, str]:
    return distinct({dataset: _dataset_title(dataset, metas.get(dataset)) for dataset in datasets})


@dataclass
class Runs:
    """The fits and footers of the runs of `spec` that were not skipped."""

    spec: Spec
    fits: dict[Key, pd.DataFrame]
    metas: dict[Key, storage.Meta]

    @classmethod
    def read(cls, spec: Spec, paths: list[Path]) -> "Runs":
        """`paths` end in `<protocol>/<dataset>/<method>.parquet`."""
        files = {run_key(path): path for path in paths}
        metas = {key: storage.read_meta(path) for key, path in files.items()}
        first: dict[str, Key] = {}
        for key, meta in metas.items():
            other = first.setdefault(key[1], key)
            if _origin(meta) != _origin(metas[other]):
                raise SdgnnError(
                    f"{files[key]} and {files[other]} come from different data or seeds, "
                    "so they cannot be compared. Delete both and run again."
                )
        index = ["train_ratio", "repeat"]
        fits = {key: storage.read_parquet(path).set_index(index) for key, path in files.items()}
        return cls(spec, fits, metas)

    def metric(self, dataset: str) -> str:
        """The metric that was asked for, or else the main one of the dataset's task."""
        asked = self.spec["metric"]
        for (_, name, _), fits in self.fits.items():
            if name == dataset:
                task = next(task for task in TASKS.values() if task.main_metric in fits)
                if asked and asked not in task.metrics:
                    raise SdgnnError(
                        f"{self.spec['name']!r} asks for {METRICS[asked].title}, but "
                        f"{self.title(dataset)} is a {task.name}. Its metrics are "
                        f"{listing(task.metrics)}."
                    )
                return asked or task.main_metric
        return asked or "accuracy"

    def _scale(self, dataset: str) -> Scale:
        """How the scores on a dataset are shown."""
        metric = self.metric(dataset)
        means = [self.scores(key, metric).mean() for key in self.fits if key[1] == dataset]
        return Scale.suited_to(metric, pd.Series(means, dtype=float).median())

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """The scale of each dataset that has a run; without any run, of the first dataset."""
        datasets = dict.fromkeys(key[1] for key in self.fits) or self.spec["datasets"][:1]
        return {dataset: self._scale(dataset) for dataset in datasets}

    @property
    def metric_titles(self) -> list[str]:
        return list(dict.fromkeys(scale.title for scale in self.scales.values()))

    def scores(self, key: Key, metric: str | None = None) -> pd.Series:
        """A score for each (train_ratio, repeat)."""
        metric = metric or self.metric(key[1])
        if metric not in self.fits[key]:
            raise SdgnnError(
                f"The run {'/'.join(key)} was made before {METRICS[metric].title} was measured. "
                "Delete it and run again."
            )
        return self.fits[key][metric]

    def overlap(self, key: Key, splits: pd.Index) -> float:
        """What a paired test must know of these splits of a run."""
        return PROTOCOLS[key[0]].overlap(self.fits[key].loc[splits].reset_index())

    def ratios(self, key: Key) -> list[float]:
        return sorted(self.fits[key].index.unique("train_ratio"))

    @cached_property
    def _dataset_titles(self) -> dict[str, str]:
        metas = {key[1]: meta for key, meta in self.metas.items()}
        return dataset_titles(self.spec["datasets"], metas)

    def title(self, dataset: str) -> str:
        return self._dataset_titles[dataset]

    def method_title(self, method: str) -> str:
        return self.spec["titles"][method]

    def column(self, protocol: str, dataset: str) -> str:
        """The dataset's title, with the protocol and the metric where the table has several."""
        details = [PROTOCOLS[protocol].title] if len(self.spec["protocols"]) > 1 else []
        if len(self.metric_titles) > 1 and dataset in self.scales:
            details.append(self.scales[dataset].title)
        return self.title(dataset) + (f" ({', '.join(details)})" if details else "")

    def published_as(self, dataset: str) -> str | None:
        return published.key(dataset, self.title(dataset))

    def _method_titles(self, names: list[str]) -> str:
        """The depths of one method are named together."""
        depths = defaultdict(list)
        for name in names:
            family, depth = self.spec["families"].get(name, (name, None))
            depths[family].append(depth)
        families = defaultdict(list)
        for family, found in depths.items():
            families[tuple(found)].append(self.method_title(family))
        return ", ".join(
            listing(titles) + (f" at depth {listing(found)}" if all(found) else "")
            for found, titles in families.items()
        )

    def _named(self, keys: list[Key], everything: list[Key]) -> str:
        """Some of `everything` in few words: by dataset, by method, or by both."""
        columns = dict.fromkeys(key[:2] for key in everything)
        by_methods = defaultdict(list)
        for column in columns:
            names = [key[2] for key in keys if key[:2] == column]
            whole = len(names) == sum(key[:2] == column for key in everything)
            if names:
                by_methods["" if whole else self._method_titles(names)].append(self.column(*column))
        parts = []
        for who, where in by_methods.items():
            if who and len(where) == len(columns):
                parts.append(who)
            else:
                parts.append(f"{who} on {listing(where)}" if who else listing(where))
        return "; ".join(parts)

    def _exceptions(self, described: dict[Key, str]) -> list[str]:
        """The commonest description as a sentence, then each other one with the runs it is for."""
        groups = defaultdict(list)
        for key, text in described.items():
            groups[text].append(key)
        ordered = sorted(groups, key=lambda text: -len(groups[text]))
        others = [f"For {self._named(groups[text], [*described])}: {text}." for text in ordered[1:]]
        return [f"{capitalised(text)}." for text in ordered[:1]] + others

    def not_run(self) -> list[str]:
        everything = [key_of(run) for run in self.spec["runs"]]
        skipped = [key for key in everything if key not in self.fits]
        return [f"Not run: {self._named(skipped, everything)}."] if skipped else []

    def notes(self) -> list[str]:
        """Sentences on splits, depths and training settings, and on what was not run."""
        notes = self._exceptions(
            {key: PROTOCOLS[key[0]].caption(fits.reset_index()) for key, fits in self.fits.items()}
        )
        settings = {key: meta["settings"] for key, meta in self.metas.items()}
        notes += self._exceptions(
            {
                key: _depths(found["depths"])
                for key, found in settings.items()
                if found.get("depths")
            }
        )
        recipes = {
            key: found["training"]
            for key, found in settings.items()
            if found.get("training") and key[2] not in ("majority", "auto")
        }
        usual: dict[str, Any] = max(recipes.values(), key=list(recipes.values()).count, default={})
        notes += self._exceptions(
            {key: _changes(recipe, usual) for key, recipe in recipes.items()}
        )[1:]
        choices = {key: _choices(found.get("choices", {})) for key, found in settings.items()}
        for text in filter(None, dict.fromkeys(choices.values())):
            keys = [key for key in choices if choices[key] == text]
            notes.append(f"For {self._named(keys, [*choices])}, validation chose {text}.")
        if undefined := [key for key in self.fits if self.scores(key).isna().any()]:
            notes.append(
                f"For {self._named(undefined, [*self.fits])}, splits on which the score is not "
                "defined are left out."
            )
        notes += self.not_run()
        if any(published.is_journal(key[1]) and not self.published_as(key[1]) for key in self.fits):
            notes.append("This is not one of the paper's four journals.")
        return notes

    def provenance(self) -> dict[str, Any]:
        """The settings, versions and data digests behind the runs; equal settings appear once."""
        groups: list[dict[str, Any]] = []
        for key, meta in self.metas.items():
            group = next((each for each in groups if each["settings"] == meta["settings"]), None)
            if group is None:
                groups.append(group := {"runs": [], "settings": meta["settings"]})
            group["runs"].append("/".join(key))
        versions = {item for meta in self.metas.values() for item in meta["versions"].items()}
        return {
            "settings": [without_paths(group) for group in groups],
            "versions": [f"{name} {version}" for name, version in sorted(versions)],
            "data": {self.title(key[1]): meta["data"] for key, meta in self.metas.items()},
        }


def _origin(meta: storage.Meta) -> tuple[str, int]:
    return meta["data"], meta["settings"]["splits"]["seed"]


def _depths(depths: list[int]) -> str:
    paper = "" if tuple(depths) == published.DEPTHS else " (the paper tries 2 to 64)"
    if len(depths) == 1:
        return f"depth {depths[0]}{paper}"
    return f"depth chosen on validation from {listing(depths)}{paper}"


def _choices(choices: dict[str, list[Any]]) -> str:
    """`choices` has the values tried for each setting, under names such as `training.lr`."""
    return "; ".join(
        f"{name.rpartition('.')[2]} from {listing(values)}" for name, values in choices.items()
    )


def _changes(recipe: dict[str, Any], usual: dict[str, Any]) -> str:
    changed = [f"{name} {value}" for name, value in recipe.items() if usual.get(name) != value]
    return ", ".join(changed) or "the usual training settings"
