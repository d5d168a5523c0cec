"""Texts to vectors, each encoded once."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sdgnn.errors import SdgnnError, unknown
from sdgnn.text.cache import VectorCache, text_key
from sdgnn.text.model_files import TFIDF, fingerprint, locate

log = logging.getLogger("sdgnn")

PRECISIONS = ("auto", "float32", "bfloat16")
_REVISION = 1  # in the cache's key: raise it when a change to the encoder changes its vectors


def encode_texts(
    texts: Sequence[Sequence[str]],
    model: str,
    cache: Path | None,
    device: str = "auto",
    precision: str = "auto",
) -> np.ndarray:
    """A float32 row for each text.

    Args:
        texts: each text's parts, such as title and abstract; the separator token joins them.
        model: a Hugging Face name, a folder, or `tfidf`, which is fitted to these very texts.
        cache: a folder for the vectors, keyed by the model's files, the precision and the text.
        device: `auto`, `cpu` or `cuda`.
        precision: `auto` is float32 on CPU and float16 on CUDA.
    """
    if precision not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)
    if len(texts) == 0:
        raise SdgnnError("There are no texts to encode.")
    texts = [[parts] if isinstance(parts, str) else parts for parts in texts]
    if model == TFIDF:
        from sdgnn.text.tfidf import Tfidf

        return Tfidf.fit(texts).transform(texts).toarray()

    from sdgnn.device import resolve  # importing torch takes seconds

    target, folder = resolve(device), locate(model)
    if precision == "auto":
        precision = "float16" if target.type == "cuda" else "float32"
    keys = [text_key(parts) for parts in texts]
    store = VectorCache(cache and cache / f"{fingerprint(folder)}-{precision}-{_REVISION}", keys)
    store.refresh()
    pending = {key: parts for key, parts in zip(keys, texts, strict=True) if key in store.missing}
    log.info("%d texts are in the cache, %d to encode.", len(store.found), len(pending))

    if pending:
        from sdgnn.text.encoder import Encoder  # importing transformers takes seconds

        encoder = Encoder(folder, target, precision)
        with tqdm(total=len(pending), unit="text", disable=None, delay=1) as progress:
            for batch in encoder.batches(pending):
                store.refresh()  # another job may have reached these texts first
                if tokens := {key: ids for key, ids in batch.items() if key in store.missing}:
                    store.add(dict(zip(tokens, encoder(list(tokens.values())), strict=True)))
                progress.update(len(batch))
        store.merge()
    return np.stack([store.found[key] for key in keys])
