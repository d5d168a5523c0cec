"""Which datasets and jobs the PubMed study has, according to the configuration. Light to import."""

import hashlib
import re
from pathlib import Path
from typing import Any

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.pipeline.config import Config
from sdgnn.pubmed.files import lists_pmids, sort_out
from sdgnn.text.model_files import TFIDF

CORPUS = "pubmed_corpus"
# The study that labels the papers of `main` by NLM's rule and the tree's branches. Its datasets
# are those of `main`, with this name appended.
NLM = "nlm"
STUDIES = ("main", NLM, "synthetic")
NLM_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc{year}.gz"

# What stands in for the `pubmed` settings in the demo's study.
SYNTHETIC: dict[str, Any] = {
    "years": [2020],
    "journals": ["Synthetic Ecology", "Synthetic Medicine"],
    "topics": "descriptor",
    "mesh_tree": None,
    "mesh_depth": 1,
    "label": "interdisciplinary",
    "keep_unlabelled": False,
}
SYNTHETIC_JOURNALS = ["synthetic_1", "synthetic_2"]


def journal_datasets(config: Config) -> list[str]:
    """`journal_1`, `journal_2`, ...: by position in `pubmed.journals`, or by size."""
    journals = config["pubmed"]["journals"]
    count = journals if isinstance(journals, int) else len(journals)
    return [f"journal_{number}" for number in range(1, count + 1)]


def has_corpus(config: Config) -> bool:
    """Whether the records are more than those of the named journals."""
    return bool(config["pubmed"]["files"] or config["pubmed"]["query"])


def study_of(dataset: str) -> str:
    if dataset in SYNTHETIC_JOURNALS:
        return "synthetic"
    return NLM if dataset.endswith(f"_{NLM}") else "main"


def records_of(study: str) -> str:
    """The study whose records and journals `study` takes."""
    return "main" if study == NLM else study


def datasets(config: Config) -> list[str]:
    main = [*journal_datasets(config), CORPUS]
    return [*main, *(f"{name}_{NLM}" for name in main), *SYNTHETIC_JOURNALS]


def settings(config: Config, study: str) -> dict[str, Any]:
    return SYNTHETIC if study == "synthetic" else config["pubmed"]


def years(config: Config, study: str) -> list[int]:
    given = settings(config, study)["years"]
    return [given] if isinstance(given, int) else sorted(set(given))


def label_rule(config: Config, study: str) -> dict[str, Any]:
    """The fields of `LabelRule`, but for its tree."""
    keys = "topics", "mesh_depth", "label", "keep_unlabelled"
    rule = {key: settings(config, study)[key] for key in keys}
    return rule | {"topics": "qualifier"} if study == NLM else rule


def is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def user_file(config: Config, key: str) -> str | None:
    """The file that a setting under `pubmed` names, which must be there."""
    if not (given := config["pubmed"][key]):
        return None
    if not (path := Path(given).expanduser()).is_file():
        raise SdgnnError(f"pubmed.{key}: there is no file {given}.")
    return str(path)


def mesh_source(config: Config) -> str:
    """The file or the address of the MeSH tree for `corpus` and the study `nlm`."""
    if is_address(mesh := config["pubmed"]["mesh"] or ""):
        return mesh
    return user_file(config, "mesh") or user_file(config, "mesh_tree") or NLM_MESH


def journal_of(config: Config, dataset: str) -> str | int | None:
    """A dataset's journal, by name or by rank; none for the whole year subgraph."""
    if dataset.startswith(CORPUS):
        if not has_corpus(config):
            raise SdgnnError(
                f"{CORPUS} needs pubmed.files or pubmed.query. Without them only the records of "
                "pubmed.journals are fetched, and those are not the year subgraph."
            )
        return None
    journals, number = settings(config, study_of(dataset))["journals"], int(dataset.split("_")[1])
    return number if isinstance(journals, int) else journals[number - 1]


def shards(config: Config, dataset: str) -> int:
    """How many jobs encode a dataset. TF-IDF's weights come from all of its texts at once."""
    whole = dataset in SYNTHETIC_JOURNALS or config["encoder"]["model"] == TFIDF
    return 1 if whole else config["encoder"]["shards"]


def source_name(text: str, identity: str) -> str:
    """A name for paths: readable, and different for each `identity`."""
    readable = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:40]
    return f"{readable}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


def local_files(config: Config) -> tuple[dict[str, Path], list[Path]]:
    """The files of `pubmed.files` by source name, in the order that applies; and those unread."""
    if config["pubmed"]["files"] and config["pubmed"]["query"]:
        raise SdgnnError("Set pubmed.files or pubmed.query, not both: a query filters no files.")
    try:
        files, unread = sort_out(config["pubmed"]["files"])
    except SdgnnError as error:
        raise SdgnnError(f"pubmed.files: {error}") from None
    named = {}
    for path in files:
        # A list goes by its content, as its records are downloaded once under that name.
        identity = storage.sha256(path) if lists_pmids(path) else str(path)
        named[source_name(path.name.split(".")[0], identity)] = path
    return named, unread


def downloads(config: Config, files: dict[str, Path]) -> dict[str, dict[str, str]]:
    """By source name, what to fetch from E-utilities: a search, or a `list` among `files`."""
    lists = {name: {"list": str(path)} for name, path in files.items() if lists_pmids(path)}
    return lists | searches(config)


def _journal_term(name: str) -> str:
    phrase = " ".join(re.sub(r'["*()\[\]]', " ", name).split())
    return f'"{phrase}"[{"jid" if re.fullmatch("[0-9]{6,}[A-Za-z]?", phrase) else "ta"}]'


def searches(config: Config) -> dict[str, dict[str, str]]:
    """By source name, each search's `term` and the `setting` that it comes from."""
    pubmed = config["pubmed"]
    if pubmed["files"]:
        return {}
    if pubmed["query"]:
        subjects = [("pubmed.query", "query", pubmed["query"])]
    elif isinstance(pubmed["journals"], int):
        raise SdgnnError(
            "pubmed.journals: the largest journals can only be found among the records of "
            "pubmed.files or pubmed.query. Set one of them, or name the journals."
        )
    else:
        subjects = [("pubmed.journals", name, _journal_term(name)) for name in pubmed["journals"]]
    dates = " OR ".join(f"{year}[dp]" for year in years(config, "main"))
    found = {}
    for setting, name, subject in subjects:
        term = f"({subject}) AND ({dates})"
        found[source_name(name, term)] = {"term": term, "setting": setting}
    return found
