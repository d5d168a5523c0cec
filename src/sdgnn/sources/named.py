"""Any graph that sdgnn knows by name, outside the workflow."""

import os
from dataclasses import replace
from pathlib import Path

from sdgnn.errors import SdgnnError, unknown
from sdgnn.graphs.graph import Graph
from sdgnn.sources.benchmarks import load_benchmark, load_split_files
from sdgnn.sources.built_in import load_built_in
from sdgnn.sources.catalogue import BENCHMARKS, BUILT_IN
from sdgnn.sources.download import download


def _cache() -> Path:
    if folder := os.environ.get("SDGNN_GRAPHS"):
        return Path(folder).expanduser()
    import pooch

    return pooch.os_cache("sdgnn") / "graphs"


def load_dataset(name: str, mirror: str | os.PathLike[str] | None = None) -> Graph:
    """A benchmark or a built-in graph, with its public or fixed splits.

    Args:
        name: such as `cora`, `tolokers` or `karate`, in any letter case.
        mirror: a folder that holds the raw files as `<name>/<file name>`; nothing is then
            downloaded. Without one, they are fetched once into the folder that the environment
            variable `SDGNN_GRAPHS` names, or else into the user's cache folder.
    """
    name = str(name).casefold()
    if name in BUILT_IN:
        return load_built_in(name)
    if name not in BENCHMARKS:
        raise unknown("dataset", name, [*BENCHMARKS, *BUILT_IN])
    benchmark = BENCHMARKS[name]
    if mirror:
        folder = Path(mirror).expanduser() / name
        if not folder.is_dir():
            raise SdgnnError(
                f"The mirror has no folder {folder}. It must hold each benchmark's files as "
                f"<name>/<file name>; without `mirror`, {name} is downloaded."
            )
    else:
        folder = _cache() / name
        for file, source in benchmark.every_file.items():
            if not (folder / file).is_file():
                download(source, folder / file)
    graph = load_benchmark(name, folder)
    if not any((folder / file).exists() for file in benchmark.split_files):
        return graph
    fixed = load_split_files(name, folder, graph.num_nodes)
    return replace(graph, splits=graph.splits | {"fixed": fixed})
