"""CPU seconds of `read_graph` on synthetic files: python -m benchmarks.reading [NODES]"""

import logging
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from sdgnn import read_graph


def tables(count: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    base = pd.DataFrame({"id": random.permutation(count), "topic": random.choice([*"abc"], count)})
    numbers = pd.DataFrame(random.normal(size=(count, 20)).round(5)).add_prefix("x")
    mixed = base.assign(
        name=[f"Person {number}" for number in range(count)],
        views=random.lognormal(3, 2, count).astype(int),
        city=random.choice([f"City {number}" for number in range(30)], count),
        day=pd.Timestamp("2020") + pd.to_timedelta(random.integers(1500, size=count), "D"),
    )
    words = random.choice([f"w{number}" for number in range(3000)], (count, 6))
    return {
        "20 numbers": base.join(numbers),
        "a name, a number, a category and a date": mixed,
        "those and a short text": mixed.assign(bio=list(map(" ".join, words))),
    }


def main(count: int = 200_000) -> None:
    logging.getLogger("sdgnn").setLevel(logging.ERROR)
    ends = np.random.default_rng(1).integers(count, size=(5 * count, 2))
    with TemporaryDirectory() as folder:
        nodes, edges = Path(folder, "nodes.csv"), Path(folder, "edges.csv")
        pd.DataFrame(ends, columns=["source", "target"]).to_csv(edges, index=False)
        for name, table in tables(count).items():
            table.to_csv(nodes, index=False)
            seconds = []
            for _ in range(3):
                start = time.process_time()
                read_graph(nodes, edges, "topic")
                seconds.append(time.process_time() - start)
            print(f"{np.median(seconds):6.2f} s  {count:,} nodes with {name}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
