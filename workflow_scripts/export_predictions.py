"""Write predictions as CSV and xlsx, and say how far they can be trusted."""

from pathlib import Path

from sdgnn import storage
from sdgnn.pipeline.job import log, run
from sdgnn.tables.write import write_csv, write_xlsx


def main(predictions: Path, csv: Path, xlsx: Path) -> None:
    frame = storage.read_parquet(predictions)
    write_csv(csv, frame)
    write_xlsx(xlsx, frame)
    summary = storage.read_meta(predictions)["summary"]
    log.info("%s", summary)
    print(f"\n{summary}\nPredictions for {len(frame):,} nodes are in {csv} and {xlsx}.\n")


if __name__ == "__main__":
    run(main)
