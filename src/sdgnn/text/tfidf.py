"""TF-IDF features of texts, which need no pretrained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from sdgnn.errors import SdgnnError

WORDS = 2048

Texts = Sequence[Sequence[str]]  # each text's parts, such as title and abstract


@dataclass(frozen=True)
class Tfidf:
    """A vocabulary and its weights. `Tfidf(**dataclasses.asdict(fitted))` survives JSON."""

    words: list[str]
    idf: list[float]

    @classmethod
    def fit(cls, texts: Texts) -> Self:
        """Take the `WORDS` words that occur in the most texts, without English stop words."""
        counter = CountVectorizer(stop_words="english", binary=True, dtype=np.int32)
        try:
            occurs = counter.fit_transform(map(" ".join, texts))
        except ValueError:
            raise SdgnnError(
                "encoder.model: tfidf finds no word in the texts, other than English stop words "
                "and single characters."
            ) from None
        texts_with = np.bincount(occurs.indices)
        kept = np.sort(np.argsort(-texts_with, kind="stable")[:WORDS])  # ties go by the alphabet
        idf = 1 + np.log((1 + len(texts)) / (1 + texts_with[kept]))
        return cls(counter.get_feature_names_out()[kept].tolist(), idf.tolist())

    def transform(self, texts: Texts) -> csr_array:
        """A float32 row of unit length for each text: (1 + log count) x idf."""
        counter = CountVectorizer(vocabulary=self.words, dtype=np.float32)
        weights = csr_array(counter.transform(map(" ".join, texts)))
        weights.data = (1 + np.log(weights.data)) * np.array(self.idf, np.float32)[weights.indices]
        return csr_array(normalize(weights))
