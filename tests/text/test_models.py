"""A named model gives sentence-transformers' vectors, or is refused."""

import hashlib
import json
import shutil

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save_file

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.text.cache import VectorCache, text_key
from sdgnn.text.encode import encode_texts
from sdgnn.text.model_files import SPECTER, fingerprint, locate

TEXTS = [(f"Title {n}", "word " * n + "end.") for n in (300, 0, 1, 2, 9, 40)]
PROMPTED = {"prompts": {"passage": "passage. "}, "default_prompt_name": "passage"}
TANH = "torch.nn.modules.activation.Tanh"


def reference(model, texts):
    model = pytest.importorskip("sentence_transformers").SentenceTransformer(model, device="cpu")
    separator = model.tokenizer.sep_token or " "
    return model.encode([separator.join(parts) for parts in texts], batch_size=1)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


@pytest.fixture
def declare(small_model, tmp_path):
    """The small model with the files of sentence-transformers around it."""

    def declared(pooling=None, transformer=None, model=None, after=()):
        folder = shutil.copytree(small_model, tmp_path / "model")
        kinds = ["Transformer", "Pooling", *after]
        paths = ["", *(f"{at}_{kind}" for at, kind in enumerate(kinds) if at)]
        modules = [
            {
                "idx": at,
                "name": str(at),
                "path": path,
                "type": f"sentence_transformers.models.{kind}",
            }
            for at, (kind, path) in enumerate(zip(kinds, paths, strict=True))
        ]
        write(folder / "modules.json", modules)
        pooling = pooling or {"pooling_mode_cls_token": True}
        write(folder / "1_Pooling/config.json", {"word_embedding_dimension": 16, **pooling})
        write(folder / "sentence_bert_config.json", {"max_seq_length": 512, **(transformer or {})})
        write(folder / "config_sentence_transformers.json", model or {})
        if "Dense" in after:
            sizes = {"in_features": 16, "out_features": 5, "bias": True}
            write(folder / "2_Dense/config.json", sizes | {"activation_function": TANH})
            weights = {"linear.weight": torch.linspace(-1, 1, 80).view(5, 16) ** 3}
            save_file(
                weights | {"linear.bias": torch.ones(5)}, folder / "2_Dense/model.safetensors"
            )
        return folder

    return declared


BASIC = {
    "first token": {},
    "mean": {"pooling": {"pooling_mode_mean_tokens": True}},
    "unused prompt": {"model": {"prompts": {"query": "query. "}}},
}
OTHERS = {
    "last token": {"pooling": {"pooling_mode_lasttoken": True}},
    "max": {"pooling": {"pooling_mode": "max"}},
    "weighted": {"pooling": {"pooling_mode_weightedmean_tokens": True}},
    "root": {"pooling": {"pooling_mode_mean_sqrt_len_tokens": True}},
    "two": {"pooling": {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}},
    "short": {"transformer": {"max_seq_length": 20}},
    "lower case": {"transformer": {"do_lower_case": True}},
    "prompt": {"model": PROMPTED},
    "unpooled prompt": {
        "model": PROMPTED,
        "pooling": {"pooling_mode": ["weightedmean", "cls"], "include_prompt": False},
    },
    "normalised": {"after": ["Normalize"]},
    "dense": {"after": ["Dense", "Normalize"], "model": {"truncate_dim": 3}},
}


@pytest.mark.parametrize("case", [*BASIC, *OTHERS, "bare"])
def test_equals_sentence_transformers(declare, small_model, case):
    folder = str(small_model if case == "bare" else declare(**(BASIC | OTHERS)[case]))
    vectors = encode_texts(TEXTS, folder, None, "cpu")
    np.testing.assert_allclose(vectors, reference(folder, TEXTS), atol=2e-4)


@pytest.mark.parametrize("case", [*BASIC, *OTHERS, "bare"])
def test_a_released_cache_is_used_only_where_it_is_right(declare, small_model, tmp_path, case):
    """Release 0.1.0 took the first token or the mean, of 512 tokens, whatever else was declared."""
    folder = small_model if case == "bare" else declare(**(BASIC | OTHERS)[case])
    names = ["1_Pooling/config.json", "config.json", "tokenizer.json", "tokenizer_config.json"]
    files = [folder / name for name in [*names, "model.safetensors"]]
    digests = "".join(storage.sha256(file) for file in files if file.exists())
    released = tmp_path / f"{hashlib.sha256(digests.encode()).hexdigest()[:16]}-float32-1"
    VectorCache(released, []).add({text_key(TEXTS[1]): np.full(16, 7, np.float32)})
    assert (encode_texts(TEXTS[1:2], str(folder), tmp_path, "cpu") == 7).all() == (case in BASIC)


def test_specter_equals_sentence_transformers_whatever_shares_a_batch():
    try:
        folder = locate(SPECTER)
    except SdgnnError as error:
        pytest.skip(str(error))
    assert fingerprint(folder) == "64663385d6f7b78e"  # the name of its cache since release 0.1.0
    texts = [("Reef fish.", f"We counted {n} larvae. " * n) for n in (1, 3, 4, 30)]
    vectors = encode_texts(texts, SPECTER, None, "cpu")
    np.testing.assert_allclose(vectors, reference(str(folder), texts), atol=1e-4)
    np.testing.assert_array_equal(encode_texts(texts[2:3], SPECTER, None, "cpu")[0], vectors[2])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"after": ["LayerNorm"]}, "module LayerNorm"),
        ({"pooling": {"pooling_mode": "median"}}, "pooling mode 'median'"),
        ({"transformer": {"model_args": {"a": 1}}}, "setting model_args"),
        ({"model": {"model_type": "SparseEncoder"}}, "type SparseEncoder"),
        ({"model": {"default_prompt_name": "absent"}}, "malformed"),
    ],
)
def test_what_cannot_be_applied_is_refused(declare, settings, message):
    with pytest.raises(SdgnnError, match=message):
        locate(str(declare(**settings)))


@pytest.mark.parametrize(
    "file",
    [
        "1_Pooling/config.json",
        "2_Dense/model.safetensors",
        "modules.json",
        "sentence_bert_config.json",
        "config_sentence_transformers.json",
        "tokenizer_config.json",
    ],
)
def test_a_half_filled_hub_cache_is_refused_offline(declare, tmp_path, monkeypatch, file):
    commit = "c" * 40
    snapshot = tmp_path / "hub" / "models--lab--small" / "snapshots" / commit
    shutil.copytree(declare(after=["Dense"]), snapshot)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *_: tmp_path)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert locate(f"lab/small@{commit}") == snapshot
    (snapshot / file).unlink()
    with pytest.raises(SdgnnError, match=f"lacks {file}|could not be fetched"):
        locate(f"lab/small@{commit}")
