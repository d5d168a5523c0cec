"""The graphs that sdgnn knows by name, from `benchmarks.toml`. Imports nothing heavy."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath


@dataclass(frozen=True)
class RawFile:
    url: str
    sha256: str


@dataclass(frozen=True)
class Benchmark:
    """A section of `benchmarks.toml`, which explains the fields. Files go by their names."""

    title: str
    layout: str
    files: dict[str, RawFile]
    splits: Sequence[str] = ()
    split_files: dict[str, RawFile] = field(default_factory=dict)
    papers: bool = False
    synthetic: bool = False

    @property
    def every_file(self) -> dict[str, RawFile]:
        return self.files | self.split_files

    @property
    def every_split(self) -> list[str]:
        return [*self.splits, "fixed"] if self.split_files else list(self.splits)


def _raw_files(digests: dict[str, str], repositories: dict[str, str]) -> dict[str, RawFile]:
    files = {}
    for place, digest in digests.items():
        repository, _, path = place.partition("/")
        files[PurePosixPath(path).name] = RawFile(f"{repositories[repository]}/{path}", digest)
    return files


def _read_benchmarks() -> dict[str, Benchmark]:
    listed = tomllib.loads(Path(__file__).with_name("benchmarks.toml").read_text("utf-8"))
    for entry in listed["benchmarks"].values():
        for key in ("files", "split_files"):
            entry[key] = _raw_files(entry.get(key, {}), listed["repositories"])
    return {name: Benchmark(**entry) for name, entry in listed["benchmarks"].items()}


BENCHMARKS = _read_benchmarks()

# Graphs made from data that our dependencies ship, with their titles.
BUILT_IN = {"karate": "Karate club", "digits": "Digits"}
