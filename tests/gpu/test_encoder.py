import numpy as np
import pytest

from sdgnn.text.encode import encode_texts
from sdgnn.text.model_files import SPECTER

# Synthetic texts, from a few tokens to more than the model takes.
TEXTS = [
    (
        f"Leaf litter in forest {number}.",
        "Tree growth follows the rain of the year before. " * number,
    )
    for number in (0, 1, 2, 5, 11, 30, 70)
]


@pytest.fixture(scope="module")
def on_cpu(device):
    return encode_texts(TEXTS, SPECTER, None, "cpu")


@pytest.mark.parametrize(
    ("precision", "least_cosine"), [("float32", 0.99999), ("auto", 0.9999), ("bfloat16", 0.99)]
)
def test_the_vectors_are_those_of_the_cpu(device, on_cpu, precision, least_cosine):
    vectors = encode_texts(TEXTS, SPECTER, None, device, precision)
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(on_cpu, axis=1)
    assert ((vectors * on_cpu).sum(axis=1) / lengths).min() > least_cosine


def test_a_vector_does_not_depend_on_the_other_texts(device):
    together, alone = (encode_texts(texts, SPECTER, None, device) for texts in (TEXTS, TEXTS[2:3]))
    assert np.array_equal(together[2], alone[0])
