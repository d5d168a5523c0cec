"""The figures of the corpus's page. Each is None where the records give it nothing to show."""

from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from sdgnn.pubmed.corpus.groups import related, summarise
from sdgnn.reporting.drawing import COLOURS, GREY, look, panels

FEWEST = 5  # papers behind a point
CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and drugs",
    "E": "Techniques and equipment",
    "F": "Psychiatry and psychology",
    "G": "Phenomena and processes",
    "H": "Disciplines and occupations",
    "I": "Education and society",
    "J": "Technology and agriculture",
    "K": "Humanities",
    "L": "Information science",
    "M": "Named groups",
    "N": "Health care",
    "V": "Publication characteristics",
    "Z": "Geographicals",
}
_INDEXING = {
    "manual": ("by people", COLOURS[0]),
    "curated": ("automated, then reviewed", COLOURS[2]),
    "automated": ("automated", COLOURS[3]),
    "unknown": ("indexed, method not in the file", COLOURS[5]),
    "none": ("not indexed", GREY),
}
# Each diversity's title, and the column that counts the papers which have it.
_DIVERSITIES = {
    "rao_stirling": ("Rao-Stirling diversity", "with_topics_in_tree"),
    "structural_diversity": ("Structural diversity", "with_references"),
}


def _one_panel(height: float) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(1, 1, height)
    figure.set_figwidth(7)
    return figure, axes


def _year_axis(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.set_xlabel("Year of publication")


def _margins(rows: pd.DataFrame, name: str) -> np.ndarray:
    return np.abs([rows[name] - rows[f"{name}_low"], rows[f"{name}_high"] - rows[name]])


def indexing(papers: pd.DataFrame) -> Figure | None:
    counts = papers.groupby(["year", "indexing"], observed=True).size().unstack(fill_value=0)
    if counts.empty:
        return None
    figure, axes = _one_panel(1.8)
    below = np.zeros(len(counts))
    for method in sorted(counts, key=[*_INDEXING, *counts].index):
        label, colour = _INDEXING.get(method, (method, COLOURS[4]))
        axes.bar(counts.index.astype(int), counts[method], bottom=below, label=label, color=colour)
        below += counts[method].to_numpy()
    _year_axis(axes)
    axes.set_ylabel("Papers")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(loc="outside right upper", title="MeSH indexing", alignment="left")
    return figure


def topics(papers: pd.DataFrame, branches: Counter[str]) -> Figure | None:
    values = papers["rao_stirling"].dropna()
    if values.empty:
        return None
    figure, (left, right) = panels(2, 2, 2.2)
    names, counts = zip(*branches.most_common(12)[::-1], strict=True)
    labels = [f"{CATEGORIES[name]} ({name})" if name in CATEGORIES else name for name in names]
    left.barh(labels, np.array(counts) / len(values), color=COLOURS[0])
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.set_xlabel("Papers with a topic in the branch")
    right.hist(values.round(12), [step / 20 for step in range(21)], color=COLOURS[0], rwidth=0.9)
    right.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    right.set(xlabel="Rao-Stirling diversity", ylabel="Papers")
    return figure


def _shown(groups: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each diversity that any of `groups` has enough papers for, those groups."""
    enough = {name: groups[groups[count] >= FEWEST] for name, (_, count) in _DIVERSITIES.items()}
    return {name: rows for name, rows in enough.items() if len(rows)}


def by_year(years: pd.DataFrame) -> Figure | None:
    if not (shown := _shown(years.dropna(subset="year"))):
        return None
    figure, all_axes = panels(len(shown), 2, 1.7, sharex=True)
    for axes, (name, rows) in zip(all_axes, shown.items(), strict=True):
        axes.errorbar(rows["year"].astype(int), rows[name], _margins(rows, name), **look(0))
        _year_axis(axes)
        axes.set_ylabel(_DIVERSITIES[name][0])
    return figure


def by_journal(journals: pd.DataFrame) -> Figure | None:
    """`journals` are the few to show, from the top down."""
    counts = journals[[count for _, count in _DIVERSITIES.values()]]
    journals = journals[counts.max(axis=1) >= FEWEST].reset_index(drop=True)
    if not (shown := _shown(journals)):
        return None
    figure, all_axes = panels(len(shown), 2, 0.16 * len(journals) + 0.2, sharey=True)
    for axes, (name, rows) in zip(all_axes, shown.items(), strict=True):
        axes.errorbar(rows[name], rows.index, xerr=_margins(rows, name), linestyle="", **look(0))
        axes.set_xlabel(_DIVERSITIES[name][0])
        axes.grid(axis="y", color="#eeeeee")
    all_axes[0].set_yticks(journals.index, journals["journal"].str.slice(0, 40))
    all_axes[0].set_ylim(len(journals) - 0.5, -0.5)
    return figure


def relation(papers: pd.DataFrame) -> Figure | None:
    """Structural diversity by degree, for papers below and above the median of Rao-Stirling."""
    papers = papers[related(papers)]
    median = papers["rao_stirling"].median()
    papers = papers.assign(
        above=papers["rao_stirling"] > median, band=np.log2(papers["degree"]) // 1
    )
    points = summarise(papers, ["above", "band"])
    points = points[points["papers"] >= FEWEST]
    if points.empty:
        return None
    figure, axes = _one_panel(2)
    for above, rows in points.groupby("above"):
        label = f"{'above' if above else 'at most'} {median:.2f}"
        margins = _margins(rows, "structural_diversity")
        axes.errorbar(
            rows["degree"], rows["structural_diversity"], margins, label=label, **look(int(above))
        )
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(ScalarFormatter())
    axes.set(xlabel="Degree", ylabel="Structural diversity")
    figure.legend(loc="outside right upper", title="Rao-Stirling diversity", alignment="left")
    return figure
