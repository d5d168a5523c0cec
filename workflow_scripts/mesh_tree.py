from pathlib import Path

from sdgnn.pipeline.job import run
from sdgnn.pubmed.mesh import store_tree
from sdgnn.pubmed.plan import is_address


def main(source: str, output: Path) -> None:
    """Read or download the MeSH tree, and store it compactly."""
    store_tree(source if is_address(source) else Path(source), output)


if __name__ == "__main__":
    run(main)
