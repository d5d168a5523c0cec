"""A table's cells laid out as text, ready for LaTeX, HTML, Markdown or the terminal."""

import re
from dataclasses import dataclass, field

import pandas as pd

from sdgnn.reporting.scale import EMPTY, POINTS

NOT_RUN = "not run"


@dataclass
class Grid:
    """Rows of text.

    Attributes:
        labels: how many leading columns hold words, and so are aligned left.
        bold: the (row, column) of each cell in bold.
        breaks: the rows that start a new block.
    """

    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    bold: set[tuple[int, int]] = field(default_factory=set)
    breaks: set[int] = field(default_factory=set)


def pivot(cells: pd.DataFrame, values: str) -> pd.DataFrame:
    """`values` by row and column, both in the order in which `cells` has them."""
    wide = cells.pivot(index="row", columns="column", values=values)
    return wide.reindex(index=cells["row"].unique(), columns=cells["column"].unique())


def layout(cells: pd.DataFrame, corner: str, labels: int = 1) -> Grid:
    text = pivot(cells, "text").fillna(EMPTY)
    best = pivot(cells, "best").eq(True).to_numpy()
    blocks = cells.drop_duplicates("row")["block"].tolist()
    return Grid(
        header=[corner, *text.columns],
        rows=[list(row) for row in text.itertuples(name=None)],
        labels=labels,
        bold={(int(row), int(column) + 1) for row, column in zip(*best.nonzero(), strict=True)},
        breaks={row for row in range(1, len(blocks)) if blocks[row] != blocks[row - 1]},
    )


def differences(cells: pd.DataFrame, corner: str) -> Grid | None:
    """Reproduced minus published accuracy, for the rows and columns that have any."""
    known = cells.dropna(subset="difference")
    cells = cells[cells["row"].isin(known["row"]) & cells["column"].isin(known["column"])]
    if cells.empty:
        return None
    return layout(cells.assign(text=cells["difference"].map(POINTS.signed), best=False), corner)


def as_text(grid: Grid) -> str:
    """Aligned columns, with a star on the cells in bold."""
    rows = [
        [("*" if (r, c) in grid.bold else "") + text for c, text in enumerate(row)]
        for r, row in enumerate([grid.header, *grid.rows], -1)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = [
        [
            text.ljust(width) if c < grid.labels else text.rjust(width)
            for c, (text, width) in enumerate(zip(row, widths, strict=True))
        ]
        for row in rows
    ]
    aligned.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(row).rstrip() for row in aligned)


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", " ".join(text.split()))


def as_markdown(grid: Grid) -> str:
    rows = [
        [
            ("**{}**" if (r, c) in grid.bold else "{}").format(escape_markdown(text))
            for c, text in enumerate(row)
        ]
        for r, row in enumerate([grid.header, *grid.rows], -1)
    ]
    rows.insert(1, ["---" if c < grid.labels else "--:" for c in range(len(grid.header))])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
