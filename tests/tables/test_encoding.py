import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from sdgnn import SdgnnError
from sdgnn.tables.encoding import Encoding

N = 1000
random = np.random.default_rng(0)
Z = random.normal(size=N)
CODES = random.integers(40, size=N)


def encode(table):
    return Encoding.fit(table).transform(table)


@pytest.mark.parametrize(
    ("column", "label"),
    [
        ((2000 + 8 * Z).round(), Z > 0.5),
        (np.r_[1e6, Z[1:]], Z > 0.5),
        (np.r_[[9999] * 10, Z[10:]], Z > 0.5),
        (np.exp(4 * Z), Z > -0.5),
        (Z + 1e12, Z > 0.5),
        (Z * 1e-9, Z > 0.5),
        (np.where(Z > 0.5, np.nan, random.normal(size=N)), Z > 0.5),
        (random.integers(10_000, 99_999, 40)[CODES], CODES % 2),
        (pd.Timestamp("2024") + pd.to_timedelta(Z * 100, "s"), Z > 0.5),
    ],
    ids=["year", "outlier", "9999", "tail", "offset", "tiny", "gap", "postal code", "seconds"],
)
def test_a_linear_model_learns_from_an_awkward_column(column, label):
    x = encode(pd.DataFrame({"c": column, "noise": random.normal(size=N), "flag": CODES == 0}))
    assert x.dtype == np.float32 and 0 <= x.min() <= x.max() <= 12
    assert LogisticRegression().fit(x[::2], label[::2]).score(x[1::2], label[1::2]) > 0.94


def test_a_bag_of_words_stays_sparse():
    counts = random.poisson(0.05, (N, 200))
    table = pd.DataFrame(counts).add_prefix("w")
    x = encode(table.assign(year=2000 + CODES))
    assert sparse.issparse(x) and x.indices.dtype == np.int32 and x.has_canonical_format
    assert np.allclose(x.toarray()[:, :200], np.log2(1 + counts))
    assert np.array_equal(encode(table.clip(0, 1)).toarray(), counts > 0)


def test_the_state_survives_json_and_rows_do_not_depend_on_each_other():
    table = pd.DataFrame(
        {
            "n": np.where(CODES, np.exp(Z), np.nan),
            "same": 7,
            "kind": pd.Categorical(CODES.astype(str)),
            "day": pd.Timestamp("2020") + pd.to_timedelta(CODES * 999, "h"),
            "text": [f"moss fern{code}" for code in CODES],
            "vector": list(np.c_[Z, Z]),
        }
    )
    fitted = Encoding.fit(table)
    kept = Encoding.from_state(json.loads(json.dumps(fitted.state(), allow_nan=False)))
    whole, some = (sparse.csr_array(kept.transform(t)).toarray() for t in (table, table[5:8]))
    assert kept == fitted and whole.shape[1] == fitted.width and np.array_equal(whole[5:8], some)
    strange = table[:1].assign(n=1e300, kind="new", text=None, vector=None)
    assert np.isfinite(sparse.csr_array(kept.transform(strange)).data).all()
    with pytest.raises(SdgnnError, match="'n' must hold numbers"):
        kept.transform(table.assign(n="many"))
