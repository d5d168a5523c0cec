from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.pubmed.citations import filter_collection


def main(collection: Path, records: list[Path], output: Path) -> None:
    """Stream NIH's Open Citation Collection, and keep the citations among the records."""
    filter_collection(collection, records, output)


if __name__ == "__main__":
    run(main)
