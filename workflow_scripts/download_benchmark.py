"""Fetch one raw file of a benchmark."""

from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.sources.catalogue import BENCHMARKS
from sdgnn.sources.download import copy, download


def main(dataset: str, mirror: Path | None, output: Path) -> None:
    source = BENCHMARKS[dataset].every_file[output.name]
    if mirror:
        copy(mirror.expanduser() / dataset / output.name, source, output)
    else:
        download(source, output)


if __name__ == "__main__":
    run(main)
