"""What a figure shows. How it looks is decided where it is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from joulecast.core.topics import Topic


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    name: str  # becomes the file name; it may hold users' text
    title: str
    caption: str = ""
    x_label: str = ""
    y_label: str = ""
    topic: Topic | None = None  # the page shows it under that question
    group: str = ""  # of charts that share one place on the page,
    choice: str = ""  # where a button with this text picks it


class Goal(NamedTuple):
    label: str
    year: int
    value: float


class Zone(NamedTuple):
    label: str
    low: float
    high: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Fan(Chart):
    """History, then one or more forecasts. The first forecast shows both of its bands."""

    history: pd.Series  # by year
    forecasts: Mapping[str, pd.DataFrame]  # label -> year, forecast, lo80, hi80, lo95, hi95
    outturn: pd.Series | None = None  # by year: observed after the forecast's origin
    lines: Mapping[str, pd.Series] = field(default_factory=dict)  # by year: other paths to compare
    goals: tuple[Goal, ...] = ()
    zones: tuple[Zone, ...] = ()  # grades, behind everything
    per_year: int = 1  # 12 or 4 if every year above is the number of a month or quarter; see core/periods.py


@dataclass(frozen=True, eq=False, kw_only=True)
class Lines(Chart):
    frame: pd.DataFrame  # whole numbers in the index, and a column for each line
    log: bool = False
    ranks: bool = False  # first place at the top


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Chart):
    frame: pd.DataFrame  # categories or years in the index, and a column for each kind of bar
    stacked: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Heatmap(Chart):
    frame: pd.DataFrame  # names in the index, years in the columns
    scale_label: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranges(Chart):
    frame: pd.DataFrame  # names in the index; columns low, middle, high


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves(Chart):
    """Points and lines by label, each indexed by the quantity along the bottom. A NaN breaks a line."""

    points: Mapping[str, pd.Series] = field(default_factory=dict)
    lines: Mapping[str, pd.Series] = field(default_factory=dict)
    guides: Mapping[str, pd.Series] = field(default_factory=dict)  # faint, to judge the rest by
    shaded: Zone | None = None  # of years
    stems: bool = False  # from zero to each point
    log_x: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class CriticalDifference(Chart):
    """Mean ranks on a line, with a bar under each group that cannot be told apart."""

    ranks: pd.Series  # by name
    distance: float  # ranks that are no further apart than this are joined


@dataclass(frozen=True, eq=False, kw_only=True)
class Mix(Chart):
    """The parts of a total, stacked over history and forecast."""

    frame: pd.DataFrame  # years in the index, and a column for each part, the lowest first
    sources: Mapping[str, str] = field(default_factory=dict)  # by column, for its colour; see core/kinds.py
    marks: Mapping[str, pd.Series] = field(default_factory=dict)  # by year: published figures for the total
    origin: int | None = None  # the last observed year
    ceiling: float = 0  # the axis reaches at least this, so that scenarios can share a scale


class Step(NamedTuple):
    label: str
    value: float
    is_level: bool = False  # a level such as "CO2 in 2010", and not a change


@dataclass(frozen=True, eq=False, kw_only=True)
class Waterfall(Chart):
    """Levels, and the changes that lead from each to the next. `y_label` is their unit."""

    steps: tuple[Step, ...]

    @property
    def starts(self) -> list[float]:
        """Where each step's bar begins: a level at zero, and a change where the step before it ends."""
        starts, reached = list[float](), 0.0
        for step in self.steps:
            starts.append(0.0 if step.is_level else reached)
            reached = starts[-1] + step.value
        return starts


@dataclass(frozen=True, eq=False, kw_only=True)
class Tornado(Chart):
    """Odds in percent if each series turns out low or high, as bars from the odds over all paths."""

    frame: pd.DataFrame  # names in the index, the weightiest first; a column for low and one for high
    base: float


@dataclass(frozen=True, eq=False, kw_only=True)
class TargetTracker(Chart):
    """A row for each target. Rows share an axis if they are alike in unit and size, else each has its own."""

    frame: pd.DataFrame  # names in the index; latest, goal, forecast, lo80, hi80, probability, unit


@dataclass(frozen=True, eq=False, kw_only=True)
class Differences(Chart):
    """How far each scenario takes a series from its trend."""

    # label -> year, forecast and, if wanted, lo80 and hi80: all of the difference itself
    scenarios: Mapping[str, pd.DataFrame]


@dataclass(frozen=True, eq=False, kw_only=True)
class Seasons(Chart):
    """The months or quarters of the year under way, over those of earlier years."""

    frame: pd.DataFrame  # the periods' names in the index, and a column for each year, the latest last
    completed: pd.Series  # the latest year, with estimates for the periods that are not in
