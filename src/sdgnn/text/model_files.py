"""Where an encoder's files are, and a digest of them. Light to import."""

import fnmatch
import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.text.recipe import (
    MODULE_WEIGHTS,
    MODULES,
    POOLING,
    PROMPTS,
    TRANSFORMER,
    IncompleteModelError,
    Projection,
    is_basic,
    read_recipe,
)

SPECTER = "sentence-transformers/allenai-specter"
TFIDF = "tfidf"  # a model without files
_PINNED = {SPECTER: "2c68eeca61259b2dd70c3f2628219f925df7031a"}

_SETTINGS = ("config.json", POOLING, "*token*.json", "vocab.*", "merges.txt", "*.model")
_RECIPE = (MODULES, PROMPTS, TRANSFORMER, "chat_template.jinja", "[0-9]_*/config.json")
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")
_MODULE_WEIGHTS = tuple(f"[0-9]_*/{name}" for name in MODULE_WEIGHTS)
# A model loads without these, and then gives other vectors.
_OPTIONAL = (MODULES, PROMPTS, "sentence_bert_config.json", "tokenizer_config.json")


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


def _transformer_files(folder: Path) -> list[Path]:
    weights = _matching(folder, _WEIGHTS[:1]) or _matching(folder, _WEIGHTS[1:])
    if not weights or not (folder / "config.json").is_file():
        return []
    return _matching(folder, _SETTINGS) + weights


def model_files(folder: Path) -> list[Path]:
    """The files that decide the vectors; none if the folder holds no model."""
    files = _transformer_files(folder)
    return files and sorted({*files, *_matching(folder, _RECIPE + _MODULE_WEIGHTS)})


def _check(folder: Path) -> Path:
    if not _transformer_files(folder):
        raise IncompleteModelError(
            f"encoder.model: the folder {folder} lacks config.json or PyTorch weights."
        )
    read_recipe(folder)
    return folder


def _absent_note(name: str, snapshot: Path) -> Path:
    """Where we note which of `_OPTIONAL` the repository itself lacks, at the snapshot's commit."""
    from huggingface_hub import cached_assets_path

    return cached_assets_path("sdgnn", name) / f"{snapshot.name}.json"


def _cached(name: str, revision: str | None) -> Path | None:
    """The model's folder in the hub's cache, if all of it is known to be there."""
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        patterns = [*_SETTINGS, *_RECIPE]
        folder = Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, local_files_only=True
            )
        )
        absent = {file for file in _OPTIONAL if not (folder / file).is_file()}
        if not absent or absent <= set(storage.read_json(_absent_note(name, folder))["absent"]):
            return _check(folder)
    return None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import list_repo_files, snapshot_download

    # This fails without a network, where a snapshot would fall back on whatever the cache has.
    files = list_repo_files(name, revision=revision)
    weights = _WEIGHTS[0] if fnmatch.filter(files, _WEIGHTS[0]) else _WEIGHTS[1]
    patterns = [*_SETTINGS, *_RECIPE, *_MODULE_WEIGHTS, weights]
    folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    absent = [file for file in _OPTIONAL if not (folder / file).is_file()]
    if lost := set(absent) & set(files):
        raise OSError(f"{min(lost)} did not arrive")
    storage.write_json(_absent_note(name, folder), {"absent": absent})
    return folder


def locate(model: str) -> Path:
    """The folder of a model, given by its path or as the hub's `name` or `name@revision`.

    Only its first use needs the network. A model that cannot be applied exactly is refused.
    """
    if (folder := Path(model).expanduser()).is_dir():
        return _check(folder)
    name, _, given = model.partition("@")
    revision = given or _PINNED.get(name)
    try:
        folder = _cached(name, revision) or _download(name, revision)
    except Exception as error:  # the hub lets the errors of its HTTP client through
        reason = (str(error).strip() or repr(error)).splitlines()[0]
        raise SdgnnError(
            f"encoder.model: {model!r} is no folder, and could not be fetched from the Hugging "
            f"Face hub ({reason}). For offline nodes, first run the `data` target where there is "
            "a network."
        ) from None
    return _check(folder)


def _digest(path: Path) -> str:
    """A file's SHA-256, which must be the name that the hub's cache gives to a large file."""
    digest = storage.sha256(path)
    # Only the first link: a Xet blob links on to a store whose names are digests of another kind.
    blob = path.readlink() if path.is_symlink() else path
    if blob.parent.name == "blobs" and len(blob.name) == 64 and blob.name != digest:
        raise SdgnnError(f"The encoder's {path.resolve()} is damaged. Delete it and run again.")
    return digest


def fingerprint(folder: Path) -> str:
    """A digest that is equal for two copies of a model, wherever they lie."""
    digests = [_digest(path) for path in _transformer_files(folder)]
    recipe = read_recipe(folder)
    if not is_basic(folder, recipe):
        layers = [step.weights for step in recipe.steps if isinstance(step, Projection)]
        digests += [repr(recipe), *(_digest(folder / name) for name in layers)]
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
