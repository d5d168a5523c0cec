"""A transformers model as a function from texts to vectors."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import normalizers
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from sdgnn.errors import SdgnnError
from sdgnn.ops.dense import linear
from sdgnn.text.pooling import load_step, pool
from sdgnn.text.recipe import Recipe, read_recipe

_TOKENISE_AT_ONCE = 16384  # texts

Tokens = list[int]


def _load_model(folder: Path, precision: str) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    encoder_half = config.model_type in ("t5", "mt5", "umt5")
    if config.is_encoder_decoder and not encoder_half:
        raise ValueError("of the models with a decoder, only T5's family is supported")
    model, report = (AutoModelForTextEncoding if encoder_half else AutoModel).from_pretrained(
        folder, dtype=getattr(torch, precision), trust_remote_code=False, output_loading_info=True
    )
    if lacking := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise ValueError(f"its weights lack {lacking[0]}")
    return model


def _load_tokenizer(folder: Path, recipe: Recipe, positions: int) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("it lacks the tokenizer's vocabulary")
    if recipe.max_tokens:
        tokenizer.model_max_length = recipe.max_tokens
    elif positions > 0:
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions)
    if recipe.lower_case:  # in the tokenizer, which leaves the separator token as it is
        backend = tokenizer.backend_tokenizer
        own = [] if backend.normalizer is None else [backend.normalizer]
        backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own])
    return tokenizer


class Encoder:
    """The vectors that sentence-transformers' `encode` gives for the model in `folder`."""

    def __init__(self, folder: Path, device: torch.device, precision: str) -> None:
        disable_progress_bar()
        self.recipe = read_recipe(folder)
        try:
            self.model = _load_model(folder, precision)
            positions = getattr(self.model.config, "max_position_embeddings", -1)
            self.tokenizer = _load_tokenizer(folder, self.recipe, positions)
            self.steps = [load_step(step, folder, device) for step in self.recipe.steps]
        except Exception as error:  # each file format's reader has errors of its own
            raise SdgnnError(f"encoder.model: cannot load {folder} ({error}).") from error
        self.model.to(device).eval()
        self.device = device
        self.unpooled = 0  # leading tokens
        if not self.recipe.pool_prompt:
            prompt = self.tokenizer(self.recipe.prompt)["input_ids"]
            self.unpooled = len(prompt) - (prompt[-1] in self.tokenizer.all_special_ids)

        for module in self.model.modules():
            if type(module) is torch.nn.Linear:
                vars(module)["forward"] = partial(linear, weight=module.weight, bias=module.bias)
        first_token_only = self.recipe.pooling == ("cls",) and not self.unpooled
        if self.model.config.model_type == "bert" and first_token_only:
            # Past the last attention, no other token affects the first.
            self.model.encoder.layer[-1].attention.output.register_forward_pre_hook(
                lambda _, inputs: tuple(states[:, :1] for states in inputs)
            )

    def batches(self, texts: Mapping[bytes, Sequence[str]]) -> Iterator[dict[bytes, Tokens]]:
        """The texts' tokens, sorted by length into batches of one shape."""
        separator = self.tokenizer.sep_token or " "
        keys = sorted(texts, key=lambda key: sum(map(len, texts[key])))
        for start in range(0, len(keys), _TOKENISE_AT_ONCE):
            part = keys[start : start + _TOKENISE_AT_ONCE]
            joined = [self.recipe.prompt + separator.join(texts[key]) for key in part]
            tokens = self.tokenizer(joined, truncation=True)["input_ids"]
            shapes = defaultdict(list)
            for key, ids in zip(part, tokens, strict=True):
                shapes[self._shape(len(ids))].append((key, ids))
            for (_, rows), members in sorted(shapes.items()):
                for first in range(0, len(members), rows):
                    yield dict(members[first : first + rows])

    def _shape(self, length: int) -> tuple[int, int]:
        """The width and rows of the batch for a text of this length.

        Rounding errors vary with a batch's shape. As the shape follows from the text alone, its
        vector does not depend on the other texts, on sharding or on interruptions.
        """
        if self.device.type == "cuda":
            step, budget = 64, 16384
        else:
            step, budget = 16 if length <= 128 else 1, 256
        width = min(self.tokenizer.model_max_length, -(-length // step) * step)
        return width, max(1, budget // width)

    @torch.inference_mode()
    def __call__(self, batch: list[Tokens]) -> np.ndarray:
        """The float32 vectors of one of `batches`, or of a part of it."""
        width, rows = self._shape(len(batch[0]))
        ids = torch.full((rows, width), self.tokenizer.pad_token_id or 0)
        mask = torch.zeros(rows, width, dtype=torch.long)
        for row in range(rows):
            text = batch[row % len(batch)]
            ids[row, : len(text)] = torch.tensor(text)
            mask[row, : len(text)] = 1
        ids, mask = ids.to(self.device), mask.to(self.device)
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        mask[:, : self.unpooled] = 0
        vectors = torch.cat([pool(states, mask, mode) for mode in self.recipe.pooling], dim=1)
        for step in self.steps:
            vectors = step(vectors)
        if not vectors.isfinite().all():
            raise SdgnnError("The encoder's output overflowed. Set encoder.precision to float32.")
        return vectors[: len(batch), : self.recipe.dimensions].cpu().numpy().copy()
