"""Fans: the content of every series' figure, as a few long frames.

The figures that lead a report and those that its page draws for any other entity both come from here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from joulecast.core.charts import Fan, Goal, Zone
from joulecast.core.key import lines_of
from joulecast.core.panel import Key

BANDED = ["forecast", "lo80", "hi80", "lo95", "hi95"]
CLOSE_UP_YEARS = 15  # of history, at least


def no_points() -> pd.DataFrame:
    return pd.DataFrame(columns=["entity", "series", "label", "year", "value"]).astype({"year": int})


@dataclass(frozen=True, eq=False, kw_only=True)
class Fans:
    """The content of every series' figure. Each frame has at least the columns entity, series and year."""

    # With `scenario` and BANDED. Series, and scenarios, are shown in their order here.
    forecasts: pd.DataFrame
    history: pd.DataFrame  # with `value`. Years that a forecast also covers are shown as observed since
    lines: pd.DataFrame = field(default_factory=no_points)  # with `label` and `value`: paths to compare
    goals: pd.DataFrame = field(default_factory=no_points)  # with `label` and `value`
    labels: Mapping[str, str] = field(default_factory=dict)  # by series
    units: Mapping[str, str] = field(default_factory=dict)  # by series
    zones: Mapping[str, tuple[Zone, ...]] = field(default_factory=dict)  # by series
    legends: Mapping[str, str] = field(default_factory=dict)  # by scenario, in place of its name
    # By total: the source of each of its parts, the lowest first.
    mixes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # With `label`, `value` and `since`: each part of a series' change from that year to `year`.
    changes: pd.DataFrame = field(default_factory=no_points)
    per_year: int = 1  # 12 or 4 if `year` numbers months or quarters

    def label(self, series: str) -> str:
        return self.labels.get(series) or series

    def fan(self, key: Key, caption: str = "") -> Fan:
        own, goals = lines_of(self.forecasts, key), lines_of(self.goals, key)
        observed = _by_year(lines_of(self.history, key))
        later = observed.index >= own["year"].min()
        return Fan(
            name=f"forecast {key}",
            title=str(Key(key.entity, self.label(key.series))),
            caption=caption,
            y_label=self.units.get(key.series) or self.label(key.series),
            history=observed[~later],
            forecasts={
                self.legends.get(name, name): path for name, path in own.groupby("scenario", sort=False)
            },
            outturn=observed[later] if later.any() else None,
            lines={
                name: _by_year(path) for name, path in lines_of(self.lines, key).groupby("label", sort=False)
            },
            goals=tuple(
                Goal(each.label, each.year, each.value) for each in goals.dropna(subset="value").itertuples()
            ),
            zones=self.zones.get(key.series, ()),
            per_year=self.per_year,
        )


def _by_year(points: pd.DataFrame) -> pd.Series:
    return points.set_index("year")["value"].sort_index()
