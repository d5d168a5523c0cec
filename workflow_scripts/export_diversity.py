"""Write each node's degree and structural diversity beside its id."""

from pathlib import Path

import numpy as np
import pandas as pd

from sdgnn.aggregation.components import load_components
from sdgnn.export import node_ids
from sdgnn.graphs.store import load_adjacency
from sdgnn.pipeline.job import run
from sdgnn.tables.write import write_csv


def main(graph: Path, components: Path, output: Path) -> None:
    adjacency = load_adjacency(graph)
    columns = {
        "id": node_ids(graph),
        "degree": np.diff(adjacency.indptr),
        "structural_diversity": load_components(components, adjacency).diversity,
    }
    write_csv(output, pd.DataFrame(columns))


if __name__ == "__main__":
    run(main)
