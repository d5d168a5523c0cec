"""Answer a table's questions from its runs, and put the answers into words."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import isnan
from typing import Any

import pandas as pd

from sdgnn import methods
from sdgnn.pipeline.catalogue import Spec
from sdgnn.reporting import paired
from sdgnn.reporting.grid import Grid, signed
from sdgnn.reporting.runs import Runs, count, listing

# One paired test: question, pairing, dataset, method, against, difference, low, high, pairs,
# p and p_here (after Holm's correction) and outcome. What could not be computed is None.
Verdict = dict[str, Any]
# A column's name, its protocol, the two sides' titles, and their difference on each shared split.
Comparison = tuple[str, str, str, str, pd.Series]

METHOD = (
    "Each verdict is a two-sided paired t-test at the 5% level on the splits that both methods "
    "share. Random splits of one graph overlap, so the variance has Nadeau and Bengio's "
    "correction. “On this graph”, or †, marks a gap that only the uncorrected test finds: it "
    "would recur on new splits of this graph, but may be an accident of its nodes. On a public "
    "split only the seed varies, and a verdict holds for that split alone. P-values are "
    "Holm-corrected over the tests of one question in one table; the 95% intervals are not. "
    "Differences are in percentage points. “Cannot be told apart” does not "
    "mean equal. “Too few splits” means that the noise could not be estimated."
)

_COLUMNS = (
    (paired.BETTER, paired.BETTER_HERE),
    (paired.WORSE, paired.WORSE_HERE),
    (paired.SAME,),
    (paired.TOO_FEW,),
)
_HEADINGS = {
    "method": ("Better than", "Worse than", "Cannot be told apart from", "Too few splits"),
    "against": ("Better", "Worse", "Cannot be told apart", "Too few splits"),
}


def judge(question: str, pairing: str, comparisons: list[Comparison]) -> list[Verdict]:
    """Test `comparisons` as one family."""
    tests = [paired.paired_test(gaps, protocol) for _, protocol, _, _, gaps in comparisons]
    verdicts = []
    adjusted = paired.holm([t.p for t in tests]), paired.holm([t.p_here for t in tests])
    for (dataset, _, first, second, _), test, p, p_here in zip(
        comparisons, tests, *adjusted, strict=True
    ):
        numbers = {"difference": test.difference, "low": test.low, "high": test.high}
        numbers |= {"p": p, "p_here": p_here}
        verdicts.append(
            {"question": question, "pairing": pairing, "dataset": dataset}
            | {"method": first, "against": second, "pairs": test.pairs}
            | {name: None if isnan(value) else value for name, value in numbers.items()}
            | {"outcome": paired.outcome(test.difference, p, p_here)}
        )
    return verdicts


def _comparisons(runs: Runs, question: Spec, protocol: str, dataset: str) -> Iterator[Comparison]:
    first, pairing = question["methods"], question.get("pairing", "each")
    second = question.get("against") or [name for name in runs.spec["methods"] if name not in first]
    pairs = product(first, second) if pairing == "each" else zip(first, second, strict=True)
    gaps = {}
    for names in pairs:
        a, b = ((protocol, dataset, name) for name in names)
        if a in runs.fits and b in runs.fits:
            titles = tuple(methods.method(name).title for name in names)
            gaps[titles] = runs.scores(a) - runs.scores(b)
    if pairing == "pooled" and gaps:
        sides = question.get("sides") or map(listing, zip(*gaps, strict=True))
        gaps = {tuple(sides): pd.concat(gaps.values(), axis=1).mean(axis=1, skipna=False)}
    for (one, other), gap in gaps.items():
        yield runs.column(protocol, dataset), protocol, one, other, gap.dropna()


def answer(runs: Runs) -> list[Verdict]:
    """The verdicts on every question of a table."""
    columns = dict.fromkeys(key[:2] for key in runs.fits)
    verdicts = []
    for question in runs.spec.get("questions", []):
        found = [each for column in columns for each in _comparisons(runs, question, *column)]
        text = question["text"]
        if runs.spec["metric"] != "accuracy":
            text += f" ({runs.spec['metric'].replace('_', ' ')})"
        verdicts += judge(text, question.get("pairing", "each"), found)
    return verdicts


def _interval(verdict: Verdict) -> str:
    if verdict["low"] is None:
        return ""
    return f"{signed(verdict['low'])} to {signed(verdict['high'])}"


def _p_value(p: float | None) -> str:
    return "" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def sentence(verdict: Verdict) -> str:
    """One verdict with its evidence."""
    first, second = verdict["method"], verdict["against"]
    claim = {
        paired.BETTER: f"{first} is better than {second}",
        paired.WORSE: f"{first} is worse than {second}",
        paired.BETTER_HERE: f"{first} is better than {second} on this graph",
        paired.WORSE_HERE: f"{first} is worse than {second} on this graph",
        paired.SAME: f"{first} and {second} cannot be told apart",
        paired.TOO_FEW: f"Too few splits to test {first} against {second}",
    }[verdict["outcome"]]
    if verdict["difference"] is None:
        return f"{claim}."
    interval = f", 95% interval {_interval(verdict)}" if _interval(verdict) else ""
    pairs = count(verdict["pairs"], "paired split")
    return f"{claim} ({signed(verdict['difference'])} points{interval}, {pairs})."


def details(verdicts: list[Verdict]) -> Grid:
    """Every test, a row each."""
    header = [
        "Dataset",
        "Method",
        "Against",
        "Verdict",
        "Difference",
        "95% interval",
        "Splits",
        "p",
        "p†",
    ]
    rows = [
        [
            *(each[name] for name in ("dataset", "method", "against", "outcome")),
            signed(each["difference"]),
            _interval(each),
            str(each["pairs"]),
            _p_value(each["p"]),
            _p_value(each["p_here"]),
        ]
        for each in verdicts
    ]
    return Grid(header, rows, labels=4)


def _named(group: list[Verdict], side: str, total: int) -> str:
    """Verdicts of one outcome, each by name; a long list by its length and range."""
    mark = "†" * (group[0]["outcome"] in (paired.BETTER_HERE, paired.WORSE_HERE))
    gaps = sorted(each["difference"] for each in group if each["difference"] is not None)
    if gaps and ((len(group) == total > 4 and side == "against") or len(group) > max(8, total / 2)):
        who = f"all {total}" if len(group) == total else f"{len(group)} others"
        return f"{who}{mark} ({signed(gaps[0])} to {signed(gaps[-1])})"
    return "; ".join(f"{each[side]}{mark} ({signed(each['difference'])})" for each in group)


def _cell(group: list[Verdict], outcomes: tuple[str, ...], side: str) -> str:
    parts = ([each for each in group if each["outcome"] == outcome] for outcome in outcomes)
    return "; ".join(_named(part, side, len(group)) for part in parts if part)


def _grouped(verdicts: list[Verdict], side: str) -> dict[tuple[str, str], list[Verdict]]:
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[verdict["dataset"], verdict[side]].append(verdict)
    return groups


def summary(verdicts: list[Verdict]) -> Grid:
    """One question's verdicts in few rows: one for each dataset and the side with fewer methods."""
    side = min(_HEADINGS, key=lambda side: len(_grouped(verdicts, side)))
    groups, other = _grouped(verdicts, side), "against" if side == "method" else "method"
    if len(groups) == len(verdicts):
        return details(verdicts)
    headings = dict(zip(_COLUMNS, _HEADINGS[side], strict=True))
    used = [column for column in _COLUMNS if any(v["outcome"] in column for v in verdicts)]
    rows = [[*key, *(_cell(group, each, other) for each in used)] for key, group in groups.items()]
    header = ["Dataset", side.capitalize(), *(headings[column] for column in used)]
    return Grid(header, rows, labels=len(header))


def by_question(verdicts: list[Verdict]) -> dict[str, list[Verdict]]:
    questions = defaultdict(list)
    for verdict in verdicts:
        questions[verdict["question"]].append(verdict)
    return dict(questions)
