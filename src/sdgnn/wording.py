"""Numbers and lists as they stand in sentences."""

from collections import Counter
from collections.abc import Iterable, Mapping


def percent(ratio: float) -> str:
    return f"{100 * ratio:.6g}%"


def listing(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def capitalised(text: str) -> str:
    """With a capital first letter; the others stay as they are."""
    return text[:1].upper() + text[1:]


def distinct(titles: Mapping[str, str]) -> dict[str, str]:
    """Titles by name, with the name added to any title that two of them share."""
    uses = Counter(titles.values())
    return {
        name: f"{title} ({name})" if uses[title] > 1 else title for name, title in titles.items()
    }
