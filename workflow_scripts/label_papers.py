from pathlib import Path
from typing import Any

import pandas as pd

from sdgnn import storage
from sdgnn.graphs.store import save_adjacency
from sdgnn.pipeline.job import run
from sdgnn.pubmed.mesh import read_tree
from sdgnn.pubmed.papers import LabelRule, label_papers


def main(
    selected: Path, rule: dict[str, Any], tree: Path | None, collection: Path | None, output: Path
) -> None:
    """Label the papers of the folder `selected`, and link them by their citations."""
    journals = storage.read_parquet(selected / "journals.parquet")
    labelling = LabelRule(**rule, tree=read_tree(tree) if tree else None)
    study = label_papers(selected / "years.parquet", journals, labelling, collection)
    save_adjacency(study.adjacency, output)
    meta = {"note": study.note}
    storage.write_parquet(output / "papers.parquet", study.papers, meta)
    storage.write_parquet(output / "funnel.parquet", pd.DataFrame(study.funnel), meta)


if __name__ == "__main__":
    run(main)
