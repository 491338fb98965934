"""Tables for a LaTeX manuscript, and a document that shows them all."""

import math
import re
from collections.abc import Mapping
from itertools import accumulate

from joulecast.core.result import Table
from joulecast.report.cells import Cells, cells

MOST_LINES = 45  # what one page holds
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
\newcommand\orcode[2]{\ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{{[U+#2]}}\fi}
\ifdefined\pdftexversion
%(others)s
\IfFileExists{c70gbsn.fd}{
  \usepackage{CJKutf8}\AtBeginDocument{\begin{CJK}{UTF8}{gbsn}}\AtEndDocument{\clearpage\end{CJK}}
}{%(chinese)s}
\fi
"""


def latex_files(tables: Mapping[str, Table]) -> dict[str, str]:
    """A file for each table, and `all-tables.tex`, which compiles as it is."""
    files = {f"{name}.tex": latex_table(table, name) for name, table in tables.items()}
    body = "\n\\clearpage\n".join(files.values()) or "No tables."
    return files | {"all-tables.tex": _DOCUMENT % {"letters": _letters(body), "tables": body}}


def latex_table(table: Table, name: str) -> str:
    """Only the first rows of a long table."""
    shown = cells(table, _rows_on_a_page(table), f"{name}.csv")
    caption = f"{shown.caption} ({shown.context})" if shown.context else shown.caption
    notes = escaped(" ".join(shown.notes[:10]))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{tab:{re.sub(r'[^A-Za-z0-9]+', '-', name)}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{_alignments(shown) or 'l'}}}",
        r"\toprule",
        " & ".join(map(escaped, shown.headings)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row, shown.numeric)) + r" \\" for row in shown.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        *([rf"\par\smallskip\footnotesize {notes}"] if notes else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def escaped(text: str) -> str:
    return re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_ESCAPES))  # doubled, these join into one sign


def _letters(text: str) -> str:
    """The preamble that `text` needs for its characters beyond ASCII."""
    codes: dict[str, list[str]] = {"chinese": [], "others": []}
    for character in sorted(character for character in set(text) if not character.isascii()):
        in_chinese_font = character >= "\u3000" and character.encode("gb2312", "ignore")
        codes["chinese" if in_chinese_font else "others"].append(
            rf"\orcode{{{character}}}{{{ord(character):04X}}}"
        )
    return "" if text.isascii() else _LETTERS % {kind: "\n".join(lines) for kind, lines in codes.items()}


def _rows_on_a_page(table: Table) -> int:
    longest = (max(map(len, row), default=1) for row in cells(table, MOST_LINES).rows)
    lines = accumulate(max(math.ceil(length / LONG_TEXT), 1) for length in longest)
    return max(sum(total <= MOST_LINES for total in lines), 1)


def _cell(text: str, numeric: bool) -> str:
    return escaped(re.sub("^-", "−", text) if numeric else text)


def _alignments(table: Cells) -> str:
    def alignment(place: int) -> str:
        long = any(len(row[place]) > LONG_TEXT for row in table.rows)
        return "r" if table.numeric[place] else "p{7cm}" if long else "l"

    return "".join(map(alignment, range(len(table.headings))))
