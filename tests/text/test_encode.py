import json
import shutil
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.text import cache
from sdgnn.text.encode import encode_texts
from sdgnn.text.encoder import Encoder
from sdgnn.text.model_files import fingerprint, locate
from sdgnn.text.tfidf import Tfidf

TEXTS = [(f"title {n}", "word " * n) for n in (300, 0, 1, 2, 3, 9, 40, 41)]


@pytest.fixture
def encoded(monkeypatch):
    """The sizes of the batches that reach the model."""
    sizes, call = [], Encoder.__call__

    def counted(self, batch):
        sizes.append(len(batch))
        return call(self, batch)

    monkeypatch.setattr(Encoder, "__call__", counted)
    return sizes


@pytest.fixture
def encode(small_model, tmp_path):
    return lambda texts, model=small_model, **options: encode_texts(
        texts, str(model), tmp_path / "cache", "cpu", **options
    )


def test_no_text_is_encoded_twice(encode, encoded, small_model, tmp_path):
    first = encode(TEXTS[:5] + TEXTS[:2])
    assert sum(encoded) == 5
    second = encode(TEXTS, shutil.copytree(small_model, tmp_path / "copy"))
    assert sum(encoded) == len(TEXTS)
    np.testing.assert_array_equal(first[:5], second[:5])
    assert len(list(tmp_path.glob("cache/*/*"))) == 2


def test_precisions_do_not_share_vectors(encode):
    exact, rough = encode(TEXTS), encode(TEXTS, precision="bfloat16")
    assert rough.dtype == np.float32
    assert 0 < np.abs(exact - rough).mean() < 0.1


def test_an_interrupted_run_resumes_to_the_same_vectors(encode, encoded, small_model, monkeypatch):
    add = cache.VectorCache.add

    def add_then_stop(self, vectors):
        add(self, vectors)
        if len(encoded) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(cache.VectorCache, "add", add_then_stop)
    with pytest.raises(KeyboardInterrupt):
        encode(TEXTS)
    resumed = encode(TEXTS)
    assert sum(encoded) == len(TEXTS)
    np.testing.assert_array_equal(resumed, encode_texts(TEXTS, str(small_model), None, "cpu"))


def test_a_job_sees_what_another_adds_and_merges(tmp_path):
    keys = [cache.text_key([str(n)]) for n in range(3)]
    writer, reader = cache.VectorCache(tmp_path, keys), cache.VectorCache(tmp_path, keys)
    writer.add({keys[0]: np.zeros(2)})
    reader.refresh()
    writer.add({keys[1]: np.ones(2)})
    writer.merge()
    reader.refresh()
    assert reader.missing == {keys[2]}
    assert reader.found[keys[1]].tolist() == [1, 1]


@pytest.mark.parametrize("damage", ["cut", "changed", "emptied"])
def test_a_damaged_entry_is_replaced(encode, tmp_path, damage):
    vectors = encode(TEXTS)
    (path,) = tmp_path.glob("cache/*/*.npz")
    whole = path.read_bytes()
    changed = whole.replace(vectors[0].tobytes(), vectors[1].tobytes())
    path.write_bytes({"cut": whole[:-40], "changed": changed, "emptied": b""}[damage])
    np.testing.assert_array_equal(encode(TEXTS), vectors)
    assert not path.exists()


def test_an_entry_from_a_newer_release_is_refused(encode, tmp_path):
    encode(TEXTS)
    (path,) = tmp_path.glob("cache/*/*.npz")
    np.savez(path, **dict(np.load(path)) | {"format": 99})
    with pytest.raises(SdgnnError, match=f"{path.name} has format 99"):
        encode(TEXTS)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", None, "lacks config.json"),
        ("tokenizer.json", None, "vocabulary"),
        ("model.safetensors", b"half", "cannot load"),
    ],
)
def test_an_incomplete_model_is_named(encode, small_model, tmp_path, file, content, message):
    folder = shutil.copytree(small_model, tmp_path / "broken")
    (folder / file).write_bytes(content) if content else (folder / file).unlink()
    with pytest.raises(SdgnnError, match=f"encoder.model.*{message}"):
        encode(TEXTS, folder)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SdgnnError, match="is no folder"):
        locate(str(tmp_path / "absent"))


@pytest.mark.parametrize("xet", [False, True])
def test_a_damaged_download_is_named(small_model, tmp_path, xet):
    """The hub's cache: snapshot -> blobs/<sha256>, and for Xet on to blobs/<prefix>/<its hash>."""
    folder = shutil.copytree(small_model, tmp_path / "repository" / "snapshot")
    weights = folder / "model.safetensors"
    blob = tmp_path / "repository" / "blobs" / storage.sha256(weights)
    stored = tmp_path / "blobs" / "ab" / ("ab" * 32) if xet else blob
    for path in blob, stored:
        path.parent.mkdir(parents=True, exist_ok=True)
    weights.rename(stored)
    if xet:
        blob.symlink_to(stored)
    weights.symlink_to(f"../blobs/{blob.name}")
    assert fingerprint(folder) == fingerprint(small_model)
    stored.write_bytes(stored.read_bytes()[:-1] + b"x")
    with pytest.raises(SdgnnError, match=f"{stored.name} is damaged"):
        fingerprint(folder)


def test_tfidf_equals_scikit_learn_and_survives_json():
    texts = [("Reef fish", "The fish of a reef."), ("Moss", "Moss and ferns"), ("Ferns", "")]
    expected = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    expected = expected.fit_transform(map(" ".join, texts)).toarray()
    np.testing.assert_allclose(encode_texts(texts, "tfidf", None), expected, rtol=1e-6)
    restored = Tfidf(**json.loads(json.dumps(asdict(Tfidf.fit(texts)))))
    new = restored.transform([texts[1], ("unseen",)]).toarray()
    np.testing.assert_allclose(new, [expected[1], np.zeros(4)], rtol=1e-6)
    with pytest.raises(SdgnnError, match="finds no word"):
        encode_texts(["the", "a"], "tfidf", None)
