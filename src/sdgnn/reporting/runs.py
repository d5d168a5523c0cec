"""The runs behind one table or figure: their scores, and the settings that a caption must state."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sdgnn import methods, storage
from sdgnn.errors import SdgnnError
from sdgnn.pipeline.catalogue import Spec, without_paths
from sdgnn.reporting import published
from sdgnn.sources.catalogue import BENCHMARKS

Key = tuple[str, str, str]  # protocol, dataset, method
PROTOCOLS = {"ratios": "", "random_60_20_20": "60/20/20", "public": "public"}


def percent(ratio: float) -> str:
    return f"{100 * ratio:.6g}%"


def listing(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def key_of(run: Spec) -> Key:
    return run["protocol"], run["dataset"], run["method"]


def dataset_title(dataset: str, meta: storage.Meta | None) -> str:
    """The stored title, which says if the data is synthetic."""
    if meta is None:
        return BENCHMARKS[dataset].title if dataset in BENCHMARKS else dataset
    unmarked = meta.get("synthetic") and "synthetic" not in meta["title"].casefold()
    return meta["title"] + (" (synthetic)" if unmarked else "")


@dataclass
class Runs:
    """The fits and footers of the runs of `spec` that were not skipped."""

    spec: Spec
    fits: dict[Key, pd.DataFrame]
    metas: dict[Key, storage.Meta]

    @classmethod
    def read(cls, spec: Spec, paths: list[Path]) -> "Runs":
        """`paths` end in `<protocol>/<dataset>/<method>.parquet`."""
        files = {(path.parts[-3], path.parts[-2], path.stem): path for path in paths}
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

    def scores(self, key: Key, metric: str | None = None) -> pd.Series:
        """A score for each (train_ratio, repeat)."""
        return self.fits[key][metric or self.spec["metric"]]

    def ratios(self, key: Key) -> list[float]:
        return sorted(self.fits[key].index.unique("train_ratio"))

    def title(self, dataset: str) -> str:
        metas = (meta for key, meta in self.metas.items() if key[1] == dataset)
        return dataset_title(dataset, next(metas, None))

    def column(self, protocol: str, dataset: str) -> str:
        """The dataset's title, with the protocol where the table has several."""
        several = len(self.spec["protocols"]) > 1
        return self.title(dataset) + (f" ({PROTOCOLS[protocol] or protocol})" if several else "")

    def published_as(self, dataset: str) -> str | None:
        return published.key(dataset, self.title(dataset))

    def _named(self, keys: list[Key], everything: list[Key]) -> str:
        """Some of `everything` in few words: by dataset, by method, or by both."""
        columns = dict.fromkeys(key[:2] for key in everything)
        by_methods = defaultdict(list)
        for column in columns:
            names = [key[2] for key in keys if key[:2] == column]
            whole = len(names) == sum(key[:2] == column for key in everything)
            if names:
                by_methods["" if whole else _titles(names)].append(self.column(*column))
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
        return [f"{text[0].upper()}{text[1:]}." for text in ordered[:1]] + others

    def _splits(self, key: Key) -> str:
        repeats = self.fits[key].index.unique("repeat").size
        fewer = f" (the paper has {published.REPEATS})" if repeats < published.REPEATS else ""
        if key[0] == "public":
            return f"{count(repeats, 'seed')} on the public split"
        if key[0] == "random_60_20_20":
            return count(repeats, "random 60/20/20 split")
        ratios = self.ratios(key)
        at = f"each of the paper's {len(ratios)} training ratios"
        if tuple(ratios) != published.RATIOS:
            at = f"{listing(map(percent, ratios))} of the nodes for training"
        return f"{count(repeats, 'random split')}{fewer} at {at}"

    def not_run(self) -> list[str]:
        everything = [key_of(run) for run in self.spec["runs"]]
        skipped = [key for key in everything if key not in self.fits]
        return [f"Not run: {self._named(skipped, everything)}."] if skipped else []

    def notes(self) -> list[str]:
        """Sentences on splits, depths and training settings, and on what was not run."""
        notes = self._exceptions({key: self._splits(key) for key in self.fits})
        settings = {key: meta["settings"] for key, meta in self.metas.items()}
        notes += self._exceptions(
            {
                key: _depths(found["depths"])
                for key, found in settings.items()
                if found.get("depths") and methods.method(key[2]).has_depth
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


def _titles(names: list[str]) -> str:
    """Titles of methods; the depths of one method are named together."""
    depths = defaultdict(list)
    for name in names:
        depths[methods.family(name)].append(methods.method(name).depth)
    families = defaultdict(list)
    for family, found in depths.items():
        families[tuple(found)].append(methods.method(family).title)
    return ", ".join(
        listing(titles) + (f" at depth {listing(found)}" if all(found) else "")
        for found, titles in families.items()
    )


def _depths(depths: list[int]) -> str:
    paper = "" if tuple(depths) == published.DEPTHS else " (the paper tries 2 to 64)"
    if len(depths) == 1:
        return f"depth {depths[0]}{paper}"
    return f"depth chosen on validation from {listing(depths)}{paper}"


def _changes(recipe: dict[str, Any], usual: dict[str, Any]) -> str:
    changed = [f"{name} {value}" for name, value in recipe.items() if usual.get(name) != value]
    return ", ".join(changed) or "the usual training settings"
