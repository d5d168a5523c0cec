"""Answer a table's questions from its runs, and put the answers into words."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import isnan
from typing import Any, NamedTuple

import pandas as pd

from sdgnn.pipeline.catalogue import Spec
from sdgnn.reporting import paired
from sdgnn.reporting.grid import Grid
from sdgnn.reporting.runs import Key, Runs
from sdgnn.reporting.scale import POINTS, Scale
from sdgnn.wording import count, listing

# One paired test: question, pairing, dataset, method, against, metric, decimals, difference, low,
# high, pairs, p and p_uncorrected (both after Holm's correction) and outcome. What could not be
# computed is None.
Verdict = dict[str, Any]


class Comparison(NamedTuple):
    """Two sides' titles, and the first's score less the second's on each split that they share."""

    column: str
    first: str
    second: str
    gaps: pd.Series
    overlap: float
    scale: Scale = POINTS


METHOD = (
    "Each verdict is a two-sided paired t-test at the 5% level on the splits that both methods "
    "share. Random splits of one graph overlap, so the variance has Nadeau and Bengio's "
    "correction. “On this graph”, or †, marks a gap that only the uncorrected test finds: it "
    "would recur on new splits of this graph, but may be an accident of its nodes. On a single "
    "fixed split only the seed varies, and a verdict holds for that split alone. P-values are "
    "Holm-corrected over the tests of one question in one table; the 95% intervals are not. "
    "Differences of shares, such as accuracy, are in percentage points. “Cannot be told apart” "
    "does not mean equal. “Too few splits” means that the noise could not be estimated."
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
    tests = [paired.paired_test(each.gaps, each.overlap) for each in comparisons]
    verdicts = []
    adjusted = paired.holm([t.p for t in tests]), paired.holm([t.p_uncorrected for t in tests])
    for each, test, p, p_uncorrected in zip(comparisons, tests, *adjusted, strict=True):
        numbers = {"difference": test.difference, "low": test.low, "high": test.high}
        numbers |= {"p": p, "p_uncorrected": p_uncorrected}
        verdicts.append(
            {"question": question, "pairing": pairing, "dataset": each.column}
            | {"method": each.first, "against": each.second, "pairs": test.pairs}
            | {"metric": each.scale.metric, "decimals": each.scale.decimals}
            | {name: None if isnan(value) else value for name, value in numbers.items()}
            | {"outcome": paired.outcome(each.scale.sign * test.difference, p, p_uncorrected)}
        )
    return verdicts


def comparison(runs: Runs, key: Key, first: str, second: str, gaps: pd.Series) -> Comparison:
    """`key` is one of the runs compared; `gaps` is NaN on the splits that a side lacks."""
    gaps = gaps.dropna()
    overlap = runs.overlap(key, gaps.index)
    return Comparison(runs.column(*key[:2]), first, second, gaps, overlap, runs.scales[key[1]])


def _comparisons(runs: Runs, question: Spec, protocol: str, dataset: str) -> Iterator[Comparison]:
    first, pairing = question["methods"], question.get("pairing", "each")
    second = question.get("against", [name for name in runs.spec["methods"] if name not in first])
    pairs = product(first, second) if pairing == "each" else zip(first, second, strict=True)
    gaps, keys = {}, {}
    for names in pairs:
        a, b = ((protocol, dataset, name) for name in names)
        if a in runs.fits and b in runs.fits:
            titles = tuple(map(runs.method_title, names))
            gaps[titles], keys[titles] = runs.scores(a) - runs.scores(b), a
    if pairing == "pooled" and gaps:
        one, other = question.get("sides") or map(listing, zip(*gaps, strict=True))
        mean = pd.concat(gaps.values(), axis=1).mean(axis=1, skipna=False)
        yield comparison(runs, next(iter(keys.values())), one, other, mean)
    else:
        for (one, other), gap in gaps.items():
            yield comparison(runs, keys[one, other], one, other, gap)


def with_metric(runs: Runs, question: str) -> str:
    """A question names its metric, unless that is accuracy."""
    titles = runs.metric_titles
    return question if titles == [POINTS.title] else f"{question} ({listing(titles)})"


def answer(runs: Runs) -> list[Verdict]:
    """The verdicts on every question of a table."""
    columns = dict.fromkeys(key[:2] for key in runs.fits)
    verdicts = []
    for question in runs.spec.get("questions", []):
        found = [each for column in columns for each in _comparisons(runs, question, *column)]
        text = with_metric(runs, question["text"])
        verdicts += judge(text, question.get("pairing", "each"), found)
    return verdicts


def _scale(verdict: Verdict) -> Scale:
    return Scale(verdict["metric"], verdict["decimals"])


def _signed(verdict: Verdict, number: str = "difference") -> str:
    return _scale(verdict).signed(verdict[number])


def _interval(verdict: Verdict) -> str:
    if verdict["low"] is None:
        return ""
    return f"{_signed(verdict, 'low')} to {_signed(verdict, 'high')}"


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
    unit = "points" if _scale(verdict).share else f"in {_scale(verdict).title}"
    return f"{claim} ({_signed(verdict)} {unit}{interval}, {pairs})."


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
            _signed(each),
            _interval(each),
            str(each["pairs"]),
            _p_value(each["p"]),
            _p_value(each["p_uncorrected"]),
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
        least, most = map(_scale(group[0]).signed, (gaps[0], gaps[-1]))
        return f"{who}{mark} ({least} to {most})"
    return "; ".join(f"{each[side]}{mark} ({_signed(each)})" for each in group)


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
