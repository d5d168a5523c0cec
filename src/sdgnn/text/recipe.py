"""How a model's files tell sentence-transformers to get from a text to its vector.

What is not understood here is refused: a setting that was passed over would change the vectors
without a word. Light to import.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sdgnn.errors import SdgnnError

MODULES = "modules.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
TRANSFORMER = "sentence_*_config.json"
MODULE_WEIGHTS = ("model.safetensors", "pytorch_model.bin")

# The older spelling of each pooling mode, in the order in which several are concatenated.
_POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
# Settings that may be spelled out, if they have these values.
_USUAL = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
}
_ON_THE_VECTOR = dict.fromkeys(["module_input_name", "module_output_name"], "sentence_embedding")


@dataclass(frozen=True)
class Projection:
    """A `Dense` module: a linear layer, then the class of `torch.nn` named by `activation`."""

    weights: str  # a file, relative to the model's folder
    activation: str


@dataclass(frozen=True)
class Normalisation:
    """Scales a vector to unit length."""


@dataclass(frozen=True)
class Recipe:
    """The steps around the transformer. Without `max_tokens`, the model's own limit holds."""

    pooling: tuple[str, ...]
    max_tokens: int | None = None
    lower_case: bool = False
    prompt: str = ""
    pool_prompt: bool = True
    steps: tuple[Projection | Normalisation, ...] = ()
    dimensions: int | None = None  # keep only so many


class IncompleteModelError(SdgnnError):
    """A file that the model declares is not there."""


def _lacks(folder: Path, name: str | Path) -> IncompleteModelError:
    return IncompleteModelError(f"encoder.model: the folder {folder} lacks {name}.")


def _unsupported(folder: Path, what: str) -> SdgnnError:
    return SdgnnError(
        f"encoder.model: {folder} has {what}, which sdgnn cannot apply. Choose another model."
    )


def _read(folder: Path, name: str | Path, required: bool = False) -> Any:
    try:
        return json.loads((folder / name).read_bytes())
    except FileNotFoundError:
        if required:
            raise _lacks(folder, name) from None
        return {}
    except ValueError as error:
        raise SdgnnError(f"encoder.model: {folder / name} is damaged ({error}).") from None


def _refuse_others(
    folder: Path, settings: dict[str, Any], handled: set[str], usual: dict[str, Any]
) -> None:
    for key, value in settings.items():
        if value and key not in handled and value != usual.get(key):
            raise _unsupported(folder, f"the setting {key}: {value!r}")


def _pooling(folder: Path, settings: dict[str, Any]) -> tuple[str, ...]:
    flagged = [mode for mode, flag in _POOLING_FLAGS.items() if settings.get(flag)]
    modes = settings.get("pooling_mode") or flagged or "mean"
    modes = (modes,) if isinstance(modes, str) else tuple(modes)
    for mode in modes:
        if mode not in _POOLING_FLAGS:
            raise _unsupported(folder, f"the pooling mode {mode!r}")
    return modes


def _step(folder: Path, kind: str, path: Path) -> Projection | Normalisation:
    if kind not in ("Dense", "Normalize"):
        raise _unsupported(folder, f"the module {kind} after its pooling")
    settings = _read(folder, path / "config.json", required=kind == "Dense")
    handled = {"in_features", "out_features", "bias", "activation_function"}
    _refuse_others(folder, settings, handled, _ON_THE_VECTOR)
    if kind == "Normalize":
        return Normalisation()
    activation = settings.get("activation_function", "torch.nn.Tanh")
    if not activation.startswith("torch.nn."):
        raise _unsupported(folder, f"the activation {activation}")
    for name in MODULE_WEIGHTS:
        if (folder / path / name).is_file():
            return Projection((path / name).as_posix(), activation.rpartition(".")[2])
    raise _lacks(folder, path / MODULE_WEIGHTS[0])


def _declared(folder: Path) -> Recipe:
    modules = _read(folder, MODULES)
    kinds = [
        name.rpartition(".")[2] if name.startswith("sentence_transformers.") else name
        for name in (module["type"] for module in modules)
    ]
    paths = [Path(module["path"]) for module in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or paths[0] != Path():
        raise _unsupported(folder, f"the modules {', '.join(kinds)}")

    files = sorted(folder.glob(TRANSFORMER))
    transformer = _read(folder, files[0].name) if files else {}
    handled = {"max_seq_length", "do_lower_case", "unpad_inputs"}
    usual = _USUAL | {"module_output_name": "token_embeddings"}
    _refuse_others(folder, transformer, handled, usual)

    model = _read(folder, PROMPTS)
    if (model_type := model.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise _unsupported(folder, f"the type {model_type}")
    prompt_name = model.get("default_prompt_name")
    prompt = (model["prompts"][prompt_name] if prompt_name else None) or ""

    pooling = _read(folder, paths[1] / "config.json", required=True)
    return Recipe(
        _pooling(folder, pooling),
        max_tokens=transformer.get("max_seq_length"),
        lower_case=bool(transformer.get("do_lower_case")),
        prompt=prompt,
        pool_prompt=not prompt or pooling.get("include_prompt", True),
        steps=tuple(_step(folder, *module) for module in zip(kinds[2:], paths[2:], strict=True)),
        dimensions=model.get("truncate_dim"),
    )


def _implied(folder: Path) -> Recipe:
    """What sentence-transformers makes of a bare transformers model."""
    if any(folder.glob("[0-9]_*/config.json")) or any(folder.glob(TRANSFORMER)):
        raise _lacks(folder, MODULES)
    template = (folder / "chat_template.jinja").exists()
    if template or _read(folder, "tokenizer_config.json").get("chat_template"):
        raise _unsupported(folder, "a chat template")
    config = _read(folder, "config.json")
    architecture = (config.get("architectures") or [""])[0]
    causal = architecture.endswith("ForCausalLM") and config.get("is_causal", True)
    return Recipe(("lasttoken" if causal else "mean",))


def read_recipe(folder: Path) -> Recipe:
    if (folder / "adapter_config.json").exists():
        raise _unsupported(folder, "an adapter")
    try:
        return _declared(folder) if (folder / MODULES).exists() else _implied(folder)
    except (AttributeError, KeyError, TypeError) as error:
        raise SdgnnError(
            f"encoder.model: the settings in {folder} are malformed ({error!r})."
        ) from None


def is_basic(folder: Path, recipe: Recipe) -> bool:
    """Whether `recipe` only pools as `POOLING` says, by first token or mean, up to 512 tokens.

    The cache files such vectors under the digest of the transformer and `POOLING` alone.
    """
    pooling = _read(folder, POOLING)
    mean = pooling.get(_POOLING_FLAGS["mean"]) or pooling.get("pooling_mode") == "mean"
    own_limit = min(
        _read(folder, "tokenizer_config.json").get("model_max_length") or math.inf,
        _read(folder, "config.json").get("max_position_embeddings") or math.inf,
    )
    same_limit = (recipe.max_tokens or own_limit) == min(512, own_limit)
    return same_limit and recipe == Recipe(("mean" if mean else "cls",), recipe.max_tokens)
