"""Predict every node's label with `auto`."""

from pathlib import Path

from sdgnn.auto.predict import held_out_predictions
from sdgnn.pipeline.job import run
from sdgnn.storage import write_parquet
from sdgnn.training.problem import Problem


def main(graph: Path, components: Path, seed: int, device: str, output: Path) -> None:
    frame = held_out_predictions(Problem(graph, device, components), seed)
    write_parquet(output, frame, frame.attrs)


if __name__ == "__main__":
    run(main)
