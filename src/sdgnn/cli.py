"""The `sdgnn` command. It imports nothing heavy, and hands its work to Snakemake."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from sdgnn import __version__

CONFIG = Path("sdgnn.yaml")

HELP = f"""\
sdgnn: node classification with SDGNN and GraphSAP, from raw data to tables and predictions.

usage:
  sdgnn run [TARGET ...] [OPTION ...]   build the targets in ./results
  sdgnn init [FILE]                     write a short config to start from ({CONFIG})
  sdgnn --version

targets:
  demo             every stage on small built-in graphs, with no download (the default)
  predictions      a predicted label for each node of your own `datasets`
  user_datasets    those predictions, a comparison of methods and a report
  sdgnn_paper      the SDGNN paper's tables and figures
  graphsap_paper   the GraphSAP paper's tables and figures
  corpus           interdisciplinarity and structural diversity of a PubMed export
  journals         the PubMed journal study
  paper            both papers
  data             only the downloads, so that later jobs need no network

or any file, such as:
  results/tables/accuracy_<dataset>.tex      also .xlsx and .parquet
  results/predictions/<dataset>.csv          also .xlsx
  results/exports/<dataset>/structural_diversity.csv
  results/exports/<dataset>/sdgnn_dgs0.parquet

options are Snakemake's (sdgnn run --help lists all) and go after the targets:
  --configfile FILE    your settings; by default {CONFIG}, if it is here
  --config KEY=VALUE   one setting
  --cores N            by default, all
  --dry-run            show what would run
  --profile envs/slurm submit the jobs to Slurm

examples:
  sdgnn run
  sdgnn run results/tables/accuracy_cora.tex --config repeats=2
  sdgnn init        then name your files in {CONFIG}, and
  sdgnn run predictions
  sdgnn run data && sdgnn run paper --profile envs/slurm
"""

STARTER = """\
# Settings for `sdgnn run`. List only what differs from the defaults, which are in
# {defaults}

# Your own graphs, for `sdgnn run predictions`. Tables may be text (CSV, TSV), xlsx or Parquet.
datasets:
  mine:
    nodes: nodes.csv   # a row per node; or a GraphML, GEXF, GML or Pajek file, without `edges`
    edges: edges.csv   # a row per edge, with the ids of its two ends
    label: label       # the class or number to predict; leave its cell empty where it is unknown
    # ignore: [region]          # columns that are not features, as they give the label away
    # missing: [NA]             # what stands for an empty cell
    # task: regression          # or classification, where whole numbers leave it unclear
    # split: fold               # a column of train, val and test
    # directed: true            # whether an edge has a direction
    # text: [title, abstract]   # embed these columns with the encoder, in place of the others

# For accuracy tables: the shares of nodes to train on, and the random splits for each.
# ratios: [0.15, 0.45]
# repeats: 2

# device: cpu      # by default CUDA, when it is there
# mirror: graphs   # benchmark files as graphs/<dataset>/<file name>, in place of downloads

# For `sdgnn run corpus` and `sdgnn run journals`.
# pubmed:
#   files: [export.nbib]   # or XML, a list of PMIDs, a folder
#   mesh: desc2026.gz      # your copy of the MeSH tree, in place of a download
#   years: [2020]          # these two are for `journals` alone
#   journals: [Oecologia, Ecotoxicology]
"""


def workflow_folder() -> Path:
    """Where the Snakefile is: inside an installed wheel, or at the root of a checkout."""
    package = Path(__file__).resolve().parent
    return package / "workflow" if (package / "workflow").is_dir() else package.parents[1]


def _packaged(path: str) -> str:
    """envs/slurm and config/quick.yaml are the packaged ones, unless this folder has its own."""
    packaged = workflow_folder() / path
    shipped = Path(path).parts[:1] in (("envs",), ("config",)) and packaged.exists()
    return str(packaged) if shipped and not Path(path).exists() else path


def _given(arguments: Sequence[str]) -> argparse.Namespace:
    """Those of Snakemake's options for which this command has defaults or checks."""
    parser = argparse.ArgumentParser(prog="sdgnn run", add_help=False, allow_abbrev=False)
    parser.add_argument("--cores", "-c", "--jobs", "-j", "--executor", "-e", nargs="?", const="all")
    parser.add_argument("--configfile", "--configfiles")
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--profile", default=os.environ.get("SNAKEMAKE_PROFILE"))
    return parser.parse_known_args(arguments)[0]


def _can_write_in(folder: Path) -> bool:
    nearest = next(
        each for each in (folder, *folder.absolute().parents) if os.access(each, os.F_OK)
    )
    return os.access(nearest, os.W_OK)


def snakemake_environment(arguments: Sequence[str]) -> dict[str, str]:
    """Snakemake cannot start without writing to the working folder and to a cache folder."""
    folder, environment = _given(arguments).directory.absolute(), dict(os.environ)
    if not _can_write_in(folder / ".snakemake"):
        sys.exit(
            f"Error: {folder} is read-only, and the results go there. "
            "Run in another folder, or name one with --directory."
        )
    cache = Path(environment.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    if not _can_write_in(cache / "snakemake"):
        environment["XDG_CACHE_HOME"] = str(folder / ".snakemake/cache")
        if os.access(cache / "huggingface", os.R_OK):  # models that came with a container
            environment.setdefault("HF_HOME", str(cache / "huggingface"))
    return environment


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Snakemake on the packaged workflow, with defaults for what `arguments` leave out."""
    given = _given(arguments)
    command = [sys.executable, "-P", "-m", "snakemake"]
    if given.configfile is None and (given.directory / CONFIG).is_file():
        command += ["--configfile", str((given.directory / CONFIG).absolute())]
    if given.cores is None and given.profile is None:
        command += ["--cores", "all"]
    command += ["--snakefile", str(workflow_folder() / "Snakefile")]
    for argument in arguments:
        flag, _, value = argument.partition("=")
        if command[-1] in ("--profile", "--configfile"):
            argument = _packaged(argument)
        elif flag in ("--profile", "--configfile") and value:
            argument = f"{flag}={_packaged(value)}"
        command.append(argument)
    return command


def init(path: Path) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(STARTER.format(defaults=workflow_folder() / "config.yaml"))
    except FileExistsError:
        sys.exit(f"Error: {path} exists already, and is left as it is.")
    except OSError as error:
        sys.exit(f"Error: {error}")
    option = "" if path == CONFIG else f" --configfile {path}"
    print(f"Wrote {path}. Name your files in it, then run: sdgnn run predictions{option}")
    print(f"or, for a PubMed export: sdgnn run corpus{option}")


def main(arguments: Sequence[str] | None = None) -> None:
    match list(sys.argv[1:] if arguments is None else arguments):
        case ["run", *rest]:
            command = snakemake_command(rest)
            # Replace this process, so that signals and the exit status are Snakemake's.
            os.execve(command[0], command, snakemake_environment(rest))
        case [] | ["-h" | "--help" | "help", *_] | ["init", "-h" | "--help"]:
            print(HELP, end="")
        case ["--version"]:
            print(f"sdgnn {__version__}")
        case ["init"]:
            init(CONFIG)
        case ["init", path] if not path.startswith("-"):
            init(Path(path))
        case other:
            sys.exit(
                f"Error: cannot make sense of {' '.join(other)!r}. The commands are "
                "`sdgnn run [TARGET ...]` and `sdgnn init [FILE]`; see `sdgnn --help`."
            )
