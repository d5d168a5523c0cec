"""Results under the user's own node ids, in files for other programs."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sdgnn import storage
from sdgnn.aggregation.embedding import Embedding

_BATCH = 2**24  # values made dense at a time


def node_ids(graph: Path) -> np.ndarray:
    """The ids of the graph stored in this folder."""
    return storage.read_parquet(graph / "nodes.parquet", ["id"])["id"].to_numpy()


def export_embedding(path: Path, ids: np.ndarray, embedding: Embedding) -> None:
    """Parquet with the columns `id` and `embedding`, a list that is the node's row of `embed`."""
    width = sum(embedding.widths)
    schema = pa.schema({"id": pa.string(), "embedding": pa.list_(pa.float32(), width)})
    step = max(1, _BATCH // width)
    with storage.atomic(path) as partial, pq.ParquetWriter(partial, schema) as writer:
        for start in range(0, len(ids), step):
            rows = embedding.matrix[start : start + step]
            rows = rows if isinstance(rows, np.ndarray) else rows.toarray()
            values = np.hstack([rows[:, :end] for end in embedding.widths]).ravel()
            vectors = pa.FixedSizeListArray.from_arrays(values, width)
            writer.write_table(pa.table([ids[start : start + step], vectors], schema=schema))
