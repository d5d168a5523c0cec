"""Numbers and lists as they stand in sentences."""

from collections.abc import Iterable


def percent(ratio: float) -> str:
    return f"{100 * ratio:.6g}%"


def listing(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
