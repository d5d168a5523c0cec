"""Store the fixed splits that are published apart from a benchmark's graph."""

from pathlib import Path

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.sources.benchmarks import load_split_files


def main(dataset: str, raw: Path, nodes: Path, output: Path) -> None:
    size = storage.read_meta(nodes)["nodes"]
    storage.write_arrays(output, fixed=load_split_files(dataset, raw, size))


if __name__ == "__main__":
    run(main)
