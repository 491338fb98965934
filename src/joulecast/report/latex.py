"""Tables for a LaTeX manuscript, and a document that shows them all."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial

from joulecast.core.result import Emphasis, Table
from joulecast.report.cells import Cells, cells, printable

MOST_LINES = 45  # what one page holds
MOST_PAGES = 4  # of one table; a longer one shows only its first page
LONG_TEXT = 45  # characters; a column with more is set as paragraphs

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi"
)
_MATHS = {
    **dict(zip("αβγδεζηθικλμνξπρστφχ", _GREEK.split(), strict=True)),
    **{"ψ": "psi", "ω": "omega", "Δ": "Delta", "Σ": "Sigma", "≤": "leq", "≥": "geq", "≈": "approx"},
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # or the row before would take them
        **{letter: f"$\\{name}$" for letter, name in _MATHS.items()},
        **{digit: f"\\textsubscript{{{value}}}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
        **{digit: f"\\textsuperscript{{{value}}}" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
    }
)
_DOCUMENT = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
%(letters)s\begin{document}
%(tables)s
\end{document}
"""
_LETTERS = r"""%% pdfLaTeX stops at a character that it has no font for. Show its code instead.
\newcommand\orcode[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
  \DeclareUnicodeCharacter{#2}{{[U+#2]}\hskip 0pt plus 1fil\relax}\fi}
\ifdefined\pdftexversion
%(others)s
\IfFileExists{c70gbsn.fd}{
  \usepackage{CJKutf8}\AtBeginDocument{\begin{CJK}{UTF8}{gbsn}}\AtEndDocument{\clearpage\end{CJK}}
}{%(chinese)s}
\fi
"""


def latex_files(tables: Mapping[str, Table], leading: Sequence[str] = ()) -> dict[str, str]:
    """Makes a file for each table, and `all-tables.tex`, which compiles as it is."""
    files = {f"{name}.tex": latex_table(table, name, leading) for name, table in tables.items()}
    body = "\n\\clearpage\n".join(files.values()) or "No tables."
    return files | {"all-tables.tex": _DOCUMENT % {"letters": _letters(body), "tables": body}}


def latex_table(table: Table, name: str, leading: Sequence[str] = ()) -> str:
    shown = cells(table, MOST_PAGES * MOST_LINES, leading=leading)
    pages = _pages(shown)
    if len(pages) > MOST_PAGES or len(shown.rows) < len(table.frame):
        shown, pages = cells(table, len(pages[0]), f"{name}.csv", leading), pages[:1]
    caption = escaped(shown.title)
    rows, notes = _rows(shown, table.emphasis), _notes(shown, table.emphasis)
    label = re.sub(r"[^A-Za-z0-9]+", "-", name)
    first = [rf"\caption{{{caption}}}", rf"\label{{tab:{label}}}"]
    later = [r"\addtocounter{table}{-1}", r"\caption[]{Continued}"]
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for page in pages:
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\small",
            *(first if page is pages[0] else later),
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{_alignments(shown) or 'l'}}}",
            r"\toprule",
            " & ".join(map(escaped, shown.headings)) + r" \\",
            r"\midrule",
            *(rows[at] for at in page),
            r"\bottomrule",
            r"\end{tabular}}",
            *([rf"\par\smallskip\footnotesize {notes}"] if notes and page is pages[-1] else []),
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def escaped(text: str) -> str:
    return re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_ESCAPES))  # doubled, these join into one sign


def _letters(text: str) -> str:
    """Returns the preamble that `text` needs for its characters beyond ASCII."""
    codes: dict[str, list[str]] = {"chinese": [], "others": []}
    for character in sorted(character for character in set(text) if not character.isascii()):
        in_chinese_font = character >= "\u3000" and character.encode("gb2312", "ignore")
        codes["chinese" if in_chinese_font else "others"].append(
            rf"\orcode{{{character}}}{{{ord(character):04X}}}"
        )
    return "" if text.isascii() else _LETTERS % {kind: "\n".join(lines) for kind, lines in codes.items()}


def _pages(table: Cells) -> list[list[int]]:
    """Returns the positions of the rows on each page."""
    pages: list[list[int]] = [[]]
    used = 0
    for at, row in enumerate(table.rows):
        lines = max(math.ceil(max(map(len, row), default=1) / LONG_TEXT), 1)
        if used and used + lines > MOST_LINES:
            pages.append([])
            used = 0
        pages[-1].append(at)
        used += lines
    return pages


def _rows(table: Cells, emphasis: Emphasis) -> list[str]:
    best, significant = set(emphasis.best), set(emphasis.significant)

    def cell(row: int, column: str, text: str, numeric: bool) -> str:
        text = _number(text) if numeric else escaped(text)
        text = rf"\textbf{{\boldmath {text}}}" if (row, column) in best else text
        return text + r"\rlap{$^*$}" * ((row, column) in significant)

    return [
        " & ".join(map(partial(cell, at), table.names, row, table.numeric)) + r" \\"
        for at, row in enumerate(table.rows)
    ]


def _notes(table: Cells, emphasis: Emphasis) -> str:
    notes = [escaped(note) for note in table.notes[:10]]
    if emphasis.best:
        notes.append("The best is in bold.")
    if emphasis.significant:
        notes.append(f"$^*$ {escaped(printable(emphasis.test))}")
    return " ".join(notes)


def _number(text: str) -> str:
    if power := re.fullmatch(r"(-?[\d.]+)e([-+]\d+)", text):
        return rf"${power[1]}\times 10^{{{int(power[2])}}}$"
    return escaped(re.sub("^-", "−", text))


def _alignments(table: Cells) -> str:
    def alignment(place: int) -> str:
        long = any(len(row[place]) > LONG_TEXT for row in table.rows)
        return "r" if table.numeric[place] else "p{7cm}" if long else "l"

    return "".join(map(alignment, range(len(table.headings))))
