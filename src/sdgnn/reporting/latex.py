"""Text and tables as LaTeX that pdflatex compiles with its default fonts."""

import re
import unicodedata

from sdgnn.reporting.grid import Grid

_LINE = 110  # characters of a long table that fit across the report's page
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_SYMBOLS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # they could be read as options of a row's end
    **{chr(ord("α") + n): f"$\\{name}$" for n, name in enumerate(_GREEK.split())},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", '"': "''", "`": "{}`", "-": "-{}"},
    **{"±": r"$\pm$", "−": "$-$", "×": r"$\times$", "†": r"$\dagger$", "–": "--", "—": "---"},
    **{"“": "``", "”": "''", "‘": "{}`", "’": "'", "ß": r"\ss{}", "²": "$^2$"},
    **{"ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}"},
    **{"æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def _character(char: str) -> str:
    if char in _SYMBOLS:
        return _SYMBOLS[char]
    if char.isascii() and char.isprintable():
        return char
    base, *marks = list(unicodedata.normalize("NFD", char))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return rf"\allowbreak{{[}}U+{ord(char):04X}{{]}}\allowbreak{{}}"


def escape(text: str) -> str:
    """`text` as it reads. A character that the fonts lack is printed as its code, [U+4E2D]."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub(r"-\{\}(?!-)", "-", escaped)  # only a run of hyphens must be kept from joining


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(text: str) -> str:
    """A long heading on two lines, so that it does not widen its column."""
    first, space, second = text.rpartition(" (")
    if not space:
        return escape(text)
    return rf"\shortstack[r]{{{escape(first)}\\{escape('(' + second)}}}"


def _cell(text: str) -> str:
    """A deviation is set smaller than its mean."""
    mean, sign, deviation = text.partition(" ± ")
    return escape(mean) + (rf"{{\scriptsize$\pm${escape(deviation)}}}" if sign else "")


def _body(grid: Grid) -> list[str]:
    """The lines from the top rule to the bottom rule."""
    lines = [r"\toprule", _row([_heading(text) for text in grid.header]), r"\midrule"]
    for r, row in enumerate(grid.rows):
        cells = [escape(text) if c < grid.labels else _cell(text) for c, text in enumerate(row)]
        cells = [rf"\textbf{{{t}}}" if (r, c) in grid.bold else t for c, t in enumerate(cells)]
        lines += [r"\midrule"] * (r in grid.breaks) + [_row(cells)]
    return [*lines, r"\bottomrule"]


def tabular(grid: Grid) -> str:
    """The grid, scaled down if it is wider than the line."""
    columns = "l" * grid.labels + "r" * (len(grid.header) - grid.labels)
    lines = [
        r"\sbox0{\small\setlength{\tabcolsep}{4pt}%",
        rf"\begin{{tabular}}{{{columns}}}",
        *_body(grid),
        r"\end{tabular}}%",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
    ]
    return "\n".join(lines)


def table(grid: Grid, caption: str, name: str) -> str:
    """A float to `\\input`."""
    label = name.encode("ascii", "backslashreplace").decode().replace("\\", "")
    lines = [
        r"% Needs the package booktabs, and graphicx to fit a wide table to the page.",
        r"\begin{table}[htbp]",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\centering",
        rf"\caption{{{escape(caption)}}}",
        rf"\label{{tab:{label}}}",
        r"\smallskip",
        tabular(grid),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def long_table(grid: Grid) -> str:
    """A grid of long text, which breaks across lines and pages. Needs array and longtable."""
    columns = list(zip(grid.header, *grid.rows, strict=True))
    # Each column has room for its longest word; the rest of the line goes to those with more text.
    words = [max(len(word) for text in column for word in text.split()) + 5 for column in columns]
    wants = [
        max(map(len, column)) + 5.0 - word for column, word in zip(columns, words, strict=True)
    ]
    spare = max(_LINE - sum(words), 0)
    if sum(wants) > spare:
        wants = [spare * want**0.6 / sum(each**0.6 for each in wants) for want in wants]
    line = max(sum(words), _LINE)
    widths = ((word + want) / line for word, want in zip(words, wants, strict=True))
    formats = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr{width:.3f}\linewidth-2.1\tabcolsep}}"
        for width in widths
    )
    header, *rows = (_row([escape(text) for text in row]) for row in [grid.header, *grid.rows])
    lines = [rf"{{\footnotesize\begin{{longtable}}[l]{{{formats}}}", r"\toprule", header]
    lines += [r"\midrule\endhead\bottomrule\endfoot", "\n\\addlinespace[2pt]\n".join(rows)]
    return "\n".join([*lines, r"\end{longtable}}"])
