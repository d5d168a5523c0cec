from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.pubmed.subgraph import split_off


def main(study: Path, journal: str | int | None, output: Path) -> None:
    """Write one dataset's nodes, edges and texts."""
    split_off(study, journal, output)


if __name__ == "__main__":
    run(main)
