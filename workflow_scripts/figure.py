"""Draw one figure from its entry in the configuration."""

from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.reporting import captions, depth_figure, drawing, search_figures, tsne_figure
from sdgnn.reporting.runs import Runs
from sdgnn.reporting.table import describe
from sdgnn.wording import listing

KINDS = {
    "tsne": tsne_figure.draw,
    "depth": depth_figure.draw,
    "curves": search_figures.curves,
    "architecture": search_figures.architecture,
}


def main(
    spec: dict[str, Any], runs: list[Path], sources: list[Path], pdf: Path, png: Path, about: Path
) -> None:
    results = Runs.read(spec, runs)
    with drawing.styled():
        if runs:
            figure, parts = KINDS[spec["kind"]](results, sources)
        else:
            figure, parts = drawing.blank(), {"notes": captions.not_run(results)}
        drawing.save(figure, pdf, png)
    titles = [results.title(dataset) for dataset in spec["datasets"]]
    parts |= {"metric": listing(results.metric_titles), "provenance": results.provenance()}
    storage.write_json(about, describe(spec, titles, **parts))


if __name__ == "__main__":
    run(main)
