from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.pubmed.corpus.papers import write_papers
from sdgnn.pubmed.mesh import read_tree


def main(
    records: list[Path], tree: Path, depth: int, collection: Path | None, papers: Path, links: Path
) -> None:
    """Measure every paper's topics and its place in the citation graph."""
    write_papers(records, read_tree(tree), depth, collection, papers, links)


if __name__ == "__main__":
    run(main)
