from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.pubmed.corpus.exports import write_workbook


def main(table: Path, output: Path) -> None:
    """Write one of the corpus's tables as a workbook."""
    write_workbook(table, output)


if __name__ == "__main__":
    run(main)
