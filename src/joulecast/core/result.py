"""Result: everything that a run found, ready for any format to render."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import pandas as pd

from joulecast.core.charts import Chart
from joulecast.core.fans import Fans
from joulecast.core.topics import Topic

MOST_IN_ANSWER = 3
METRICS = ("mape", "rmse", "mae", "r2", "mase")


Cell = tuple[int, str]  # a row's position and a column's name


@dataclass(frozen=True)
class Emphasis:
    """The cells that a table in a paper marks."""

    best: Collection[Cell] = ()
    significant: Collection[Cell] = ()
    test: str = ""  # says what the significant cells differ from, and by which test


@dataclass(frozen=True, eq=False)
class Table:
    """A frame whose index carries nothing. Its name in the Result is the name of its file."""

    frame: pd.DataFrame
    caption: str
    units: Mapping[str, str] = field(default_factory=dict)  # by column
    notes: tuple[str, ...] = ()
    odds: tuple[str, ...] = ()  # columns of probabilities, which `words.chance` writes unless exactly 0 or 1
    headline: bool = False  # short enough, and wanted, in the terminal summary
    emphasis: Emphasis = field(default_factory=Emphasis)
    featured: bool = False  # open above the page's figures, and in the briefing
    topic: Topic | None = None  # the page shows it under that question
    by_entity: bool = False  # the page shows an entity's rows when a reader looks it up
    columns: tuple[str, ...] = ()  # those that people are shown, in order; by default all. Files have all
    headings: Mapping[str, str] = field(default_factory=dict)  # by column, where its name will not do
    # Columns in the row's `unit` or `value_unit`, shown as sentences give them: levels, and differences.
    amounts: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    missing: str = "n/a"  # what people are shown in place of a number that there is not
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column: values as read


class Finding(NamedTuple):
    topic: Topic
    text: str


class OddsCell(NamedTuple):
    text: str
    verdict: str = ""


@dataclass(frozen=True)
class OddsGrid:
    """Targets or grades down, and scenarios across."""

    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, tuple[OddsCell, ...]], ...]


def findings(topic: Topic, texts: Iterable[str]) -> tuple[Finding, ...]:
    return tuple(Finding(topic, text) for text in texts if text)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    title: str = ""
    answer: tuple[str, ...] = ()  # two or three plain sentences, the most wanted first
    odds: OddsGrid | None = None
    findings: tuple[Finding, ...] = ()  # the answers to a reader's next questions
    details: tuple[str, ...] = ()  # further findings, for those who read on
    cautions: tuple[str, ...] = ()  # what a reader must know before quoting the answer
    fixes: tuple[str, ...] = ()  # for the analyst: cells to check, and what to write in the study
    tables: Mapping[str, Table] = field(default_factory=dict)
    charts: tuple[Chart, ...] = ()  # the most wanted first
    fans: Fans | None = None  # for the page to draw any entity's figures from
    leading: tuple[str, ...] = ()  # the entities whose rows a cut table keeps
    data_notes: tuple[str, ...] = ()  # the first says in one line what was read
    assumptions: tuple[str, ...] = ()
    method: tuple[str, ...] = ()
    metrics: Mapping[str, float] = field(default_factory=dict)  # NaN where undefined
    curves: Mapping[str, Mapping[int, float]] = field(default_factory=dict)  # ASCII name -> step -> value
    fitted: Mapping[str, Any] = field(default_factory=dict)  # parameters, as JSON values
    config: Mapping[str, Any] = field(default_factory=dict)
    command: str = ""  # repeats the run

    def on(self, *topics: Topic) -> list[str]:
        """Returns the findings on these topics, or else on all, in the order of a reader's questions."""
        return [text for wanted in topics or Topic for topic, text in self.findings if topic is wanted]

    def then(self, other: Result) -> Result:
        """Returns this result followed by `other`. It is a fault if both use one name for different
        things."""

        def joined(mine: Any, theirs: Any) -> Any:
            if isinstance(mine, tuple):
                return tuple(dict.fromkeys(mine + theirs))
            if not isinstance(mine, Mapping):
                return mine or theirs
            if shared := mine.keys() & theirs.keys():
                raise ValueError(f"Two parts of a result are both named {min(shared)}.")
            return {**mine, **theirs}

        names = [each.name for each in fields(Result)]
        return replace(self, **{name: joined(getattr(self, name), getattr(other, name)) for name in names})
