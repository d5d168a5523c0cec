"""Store a graph from the `datasets` setting, and show in the terminal how it was read."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from sdgnn.graphs.store import save_graph
from sdgnn.pipeline.job import run
from sdgnn.sources.read import read_graph


def main(title: str, settings: dict[str, Any], graph: Path) -> None:
    read = read_graph(**settings)
    read = replace(read, meta=read.meta | {"title": title})
    print(read, file=sys.stderr)
    save_graph(read, graph)


if __name__ == "__main__":
    run(main)
