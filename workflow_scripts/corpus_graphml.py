from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.pubmed.corpus.exports import write_graphml


def main(papers: Path, links: Path, output: Path) -> None:
    """Write the citation graph as GraphML."""
    write_graphml(papers, links, output)


if __name__ == "__main__":
    run(main)
