"""Combine a method's runs at several depths, choosing the depth on validation nodes."""

from pathlib import Path

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.training.depths import choose_depth


def main(runs: list[Path], depth_scores: list[Path], output: Path, scores: Path) -> None:
    frames = [storage.read_parquet(path) for path in runs]
    meta = storage.read_meta(runs[0])
    chosen = choose_depth(frames, meta["settings"]).assign(method=output.stem)
    depths = [int(frame["depth"].iloc[0]) for frame in frames]
    shown = depths.index(chosen["depth"].iloc[0])
    meta["settings"]["depths"] = depths
    del meta["settings"]["depth"]
    storage.write_arrays(scores, **storage.read_arrays(depth_scores[shown]))
    storage.write_parquet(output, chosen, meta)


if __name__ == "__main__":
    run(main)
