"""The papers' measures by journal and by year, with 95% intervals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import ndtri, stdtrit

from sdgnn.pubmed.batches import read_batches

_SHARES = ["balance", "disparity", "rao_stirling"]
_CITATIONS = ["citations_in", "citations_out", "degree", "structural_diversity"]
# The least and the greatest value of each measure.
MEASURES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(["topic_count", "variety"], (1, np.inf)),
    **dict.fromkeys(_SHARES, (0, 1)),
    **dict.fromkeys(_CITATIONS, (0, np.inf)),
}
RELATED = ["rao_stirling", "structural_diversity", "degree"]
FEWEST_RELATED = 10  # papers, for a correlation


def read_measures(papers: Path) -> pd.DataFrame:
    """The table of papers without its texts: some 70 bytes a paper."""
    types = {name: pa.float64() if name in _SHARES else pa.float32() for name in MEASURES}
    names = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema({"journal": names, "indexing": names, "year": pa.int64(), **types})
    tables = (table.cast(schema) for table in read_batches(papers, schema.names))
    frame = pa.concat_tables(tables).to_pandas(split_blocks=True, self_destruct=True)
    frame["journal"] = frame["journal"].cat.set_categories(sorted(frame["journal"].cat.categories))
    frame["year"] = frame["year"].astype("Int64")
    # A paper that is not indexed has an unknown number of topics.
    frame["topic_count"] = frame["topic_count"].where(frame["topic_count"] > 0)
    return frame


def _mean(
    values: np.ndarray, group: np.ndarray, groups: int, bounds: tuple[float, float]
) -> list[np.ndarray]:
    """Each group's mean of the values that are there, and the ends of Student's t interval."""
    there = ~np.isnan(values)
    values, group = values[there], group[there]
    count = np.bincount(group, minlength=groups)
    mean = np.bincount(group, values, groups) / count
    variance = np.bincount(group, (values - mean[group]) ** 2, groups) / (count - 1)
    margin = stdtrit(count - 1, 0.975) * np.sqrt(variance / count)
    return [mean, (mean - margin).clip(*bounds), (mean + margin).clip(*bounds)]


def related(papers: pd.DataFrame) -> np.ndarray:
    """The papers with both diversities. Below degree 2, structural diversity is just the degree."""
    return (papers["rao_stirling"].notna() & (papers["degree"] >= 2)).to_numpy()


def _relation(papers: pd.DataFrame, group: np.ndarray, groups: int) -> dict[str, np.ndarray]:
    """Spearman's correlation of the two diversities: plain, and partial given the degree."""
    rows = related(papers)
    group = group[rows]
    count = np.bincount(group, minlength=groups)
    # Rounded, so that equal values are ties whatever the order in which they were summed.
    topical, structural, degree = (
        papers[name][rows].round(12).groupby(group).rank().to_numpy() - (count[group] + 1) / 2
        for name in RELATED
    )

    def total(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.bincount(group, first * second, groups)

    def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        spreads = total(first, first), total(second, second)
        defined = (count >= FEWEST_RELATED) & (np.minimum(*spreads) > 1e-9)
        value = total(first, second) / np.sqrt(spreads[0] * spreads[1])
        return np.where(defined, value, np.nan).clip(-1, 1)

    def beyond_degree(ranks: np.ndarray) -> np.ndarray:
        slope = np.nan_to_num(total(ranks, degree) / total(degree, degree))
        return ranks - slope[group] * degree

    partial = correlation(beyond_degree(topical), beyond_degree(structural))
    # Fisher's z, with the variance of Fieller and others for ranks, and one variable held fixed.
    margin = ndtri(0.975) * np.sqrt(1.06 / (count - 4))
    return {
        "correlated_papers": count,
        "correlation": correlation(topical, structural),
        "partial_correlation": partial,
        "partial_correlation_low": np.tanh(np.arctanh(partial) - margin),
        "partial_correlation_high": np.tanh(np.arctanh(partial) + margin),
    }


def summarise(papers: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """A row for each value of `keys`, a missing one included; without keys, one row for all."""
    if keys:
        grouped = papers.groupby(keys, dropna=False, observed=True)
        rows, group = grouped.size().reset_index(name="papers"), grouped.ngroup().to_numpy()
    else:
        rows, group = pd.DataFrame({"papers": [len(papers)]}), np.zeros(len(papers), np.int64)
    having = {
        "with_topics": papers["topic_count"].notna(),
        "with_topics_in_tree": papers["rao_stirling"].notna(),
        "with_references": papers["citations_out"].notna(),
    }
    columns = {name: np.bincount(group[has], minlength=len(rows)) for name, has in having.items()}
    with np.errstate(divide="ignore", invalid="ignore"):  # too few papers give a missing value
        for name, bounds in MEASURES.items():
            values = _mean(papers[name].to_numpy(), group, len(rows), bounds)
            columns |= zip([name, f"{name}_low", f"{name}_high"], values, strict=True)
        columns |= _relation(papers, group, len(rows))
    if "journal" in keys:
        rows["journal"] = rows["journal"].astype("str")
    return pd.concat([rows, pd.DataFrame(columns)], axis=1)
