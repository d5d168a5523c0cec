"""Every path under `results/`, as a pattern for Snakemake or `str.format`."""

import hashlib
from pathlib import Path

RESULTS = "results"
LOGS = f"{RESULTS}/logs"
RECEIPTS = f"{RESULTS}/receipts/jobs"
FINGERPRINTS = f"{RESULTS}/receipts/files"

RAW_DIR = f"{RESULTS}/raw/{{dataset}}"
RAW_FILE = f"{RAW_DIR}/{{file}}"
GRAPH_DIR = f"{RESULTS}/graphs/{{dataset}}"
NODES = f"{GRAPH_DIR}/nodes.parquet"
GRAPH = [NODES, f"{GRAPH_DIR}/edges.npz", f"{GRAPH_DIR}/features.npz"]
COMPONENTS = f"{GRAPH_DIR}/components.npz"
# Splits that are published apart from their graph, so that only `fixed` needs their files.
FIXED_SPLITS = f"{GRAPH_DIR}/fixed_splits.npz"
EMBEDDING = f"{RESULTS}/embeddings/{{dataset}}/{{method}}"

_RUN = "{protocol}/{dataset}/{method}"
RUN = f"{RESULTS}/runs/{_RUN}.parquet"
SCORES = f"{RESULTS}/scores/{_RUN}.npz"
CURVES = f"{RESULTS}/curves/{_RUN}.parquet"
TSNE = f"{RESULTS}/tsne/{_RUN}.npz"
ARCHITECTURE = f"{RESULTS}/architectures/{_RUN}/split_{{split}}.json"
SEARCH_CURVES = f"{RESULTS}/architectures/{_RUN}/split_{{split}}.parquet"
FITS = f"{RESULTS}/fits/{{dataset}}"
FITTED_PART = f"{FITS}/{{protocol}}/{{method}}/{{part}}_of_{{parts}}_leg_{{leg}}.json"
SEARCH_LEG = f"{FITS}/{{protocol}}/{{method}}/split_{{split}}_leg_{{leg}}.json"
TAKEN_RUN = f"{RESULTS}/taken/{_RUN}.parquet"  # from the reference, under `reference: true`
REFERENCE = f"{RESULTS}/reference"
SPLITS = f"{RESULTS}/splits/{{protocol}}/{{dataset}}.parquet"

# These four lack their suffix, as each comes in several formats.
PREDICTIONS = f"{RESULTS}/predictions/{{dataset}}"
TABLE = f"{RESULTS}/tables/{{name}}"
FIGURE = f"{RESULTS}/figures/{{name}}"
REPORT = f"{RESULTS}/report"

MODEL_DIR = f"{RESULTS}/models/{{dataset}}"
EXPORTS_DIR = f"{RESULTS}/exports/{{dataset}}"
SUMMARY = f"{RESULTS}/summary.txt"
RESULTS_PAGE = f"{RESULTS}/results.md"
RESULTS_TABLES = f"{RESULTS}/results-tables.md"
RESULTS_PICTURES = f"{RESULTS}/results-figures"

ENCODER = f"{RESULTS}/encoder.json"
STUDY = f"{RESULTS}/pubmed/{{study}}"
STUDY_DATASET = f"{RESULTS}/pubmed/datasets/{{dataset}}"
PUBMED_DOWNLOAD = f"{RESULTS}/pubmed/downloads/{{source}}"
MESH_TREE = f"{RESULTS}/pubmed/mesh.parquet"
MESH_DOWNLOAD = f"{RESULTS}/pubmed/downloads/{{source}}.parquet"
CORPUS = f"{RESULTS}/corpus"
SYNTHETIC_XML = f"{RESULTS}/pubmed/synthetic/synthetic.xml"


def log(name: str) -> str:
    """The log of a rule, where `name` is the rule's followed by its wildcards."""
    return f"{LOGS}/{name}.log"


def path(pattern: str, **wildcards: object) -> Path:
    """One of the patterns above, filled in."""
    return Path(pattern.format(**wildcards))


def record_of(file: Path, folder: str) -> Path:
    """The record about `file` in `RECEIPTS` or `FINGERPRINTS`."""
    return Path(folder, hashlib.sha256(bytes(file)).hexdigest()[:32] + ".json")


def run_key(file: Path) -> tuple[str, str, str]:
    """The protocol, dataset and method of a run, or of its scores, curves or t-SNE points."""
    return file.parts[-3], file.parts[-2], file.stem
