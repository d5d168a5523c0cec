"""Write an SDGNN embedding beside the nodes' ids."""

from pathlib import Path

from sdgnn.aggregation.store import load_embedding
from sdgnn.export import export_embedding, node_ids
from sdgnn.pipeline.job import run


def main(graph: Path, embedding: Path, output: Path) -> None:
    export_embedding(output, node_ids(graph), load_embedding(embedding))


if __name__ == "__main__":
    run(main)
