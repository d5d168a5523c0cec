"""A transformers model as a function from texts to vectors."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from sdgnn.errors import SdgnnError
from sdgnn.ops.dense import linear
from sdgnn.text.model_files import POOLING

MAX_TOKENS = 512
_TOKENISE_AT_ONCE = 16384  # texts

Tokens = list[int]


class Encoder:
    """The [CLS] vector of each text, or the mean over tokens if the model's files ask for that."""

    def __init__(self, folder: Path, device: torch.device, precision: str) -> None:
        disable_progress_bar()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.model = AutoModel.from_pretrained(
                folder, dtype=getattr(torch, precision), trust_remote_code=False
            )
        except Exception as error:  # each file format's reader has errors of its own
            raise SdgnnError(f"encoder.model: cannot load {folder} ({error}).") from error
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise SdgnnError(f"encoder.model: {folder} lacks the tokenizer's vocabulary.")
        self.model.to(device).eval()
        self.device = device
        positions = getattr(self.model.config, "max_position_embeddings", MAX_TOKENS)
        self.limit = min(MAX_TOKENS, self.tokenizer.model_max_length, positions)
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
        self.mean = pooling.get("pooling_mode_mean_tokens") or pooling.get("pooling_mode") == "mean"

        for module in self.model.modules():
            if type(module) is torch.nn.Linear:
                vars(module)["forward"] = partial(linear, weight=module.weight, bias=module.bias)
        if self.model.config.model_type == "bert" and not self.mean:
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
            joined = [separator.join(texts[key]) for key in part]
            tokens = self.tokenizer(joined, truncation=True, max_length=self.limit)["input_ids"]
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
        width = min(self.limit, -(-length // step) * step)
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
        if self.mean:
            vectors = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        else:
            vectors = states[:, 0]
        if not vectors.isfinite().all():
            raise SdgnnError("The encoder's output overflowed. Set encoder.precision to float32.")
        return vectors[: len(batch)].cpu().numpy().copy()
