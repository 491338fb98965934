"""Which years a backtest forecasts, and from where."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from joulecast.core.errors import InputError
from joulecast.core.panel import Panel
from joulecast.core.periods import LONGEST
from joulecast.core.settings import Choice, build

Count = Annotated[int, Field(ge=1)]
SHORTEST_WINDOW = 3  # training years
USUAL_ORIGINS = 10
FEWEST_ORIGINS = 2
ENOUGH_FORECASTS = 100_000  # series-years; more cost time and add no evidence


def shortest_window(per_year: int) -> int:
    """Returns the fewest years, months or quarters to train on. Seasons take two years to show."""
    return SHORTEST_WINDOW if per_year == 1 else 2 * per_year


class Fold(NamedTuple):
    origin: int  # the last training year
    steps: int


@dataclass(frozen=True)
class Holdout:
    """One origin, and every year after it."""

    share: Annotated[float, Field(gt=0, lt=1)] = 0.7  # of the years, for training
    last_year: int | None = None  # the last training year, in place of `share`
    test_years: Count | None = None  # score only this many years

    def folds(self, panel: Panel, horizon: int, series: int = 1, per_year: int = 1) -> list[Fold]:
        training_years = min(max(round(self.share * len(panel.years)), 1), len(panel.years) - 1)
        origin = panel.first_year + training_years - 1
        if self.last_year is not None:
            origin = per_year * (self.last_year + 1) - 1
        if not panel.first_year <= origin < panel.last_year:
            raise InputError(
                f"training up to {origin // per_year} leaves no years to train on or none to test, as the "
                f"data cover {panel.first_year // per_year}-{panel.last_year // per_year}. Set "
                "split.last_year to a year in between.",
                key="split",
            )
        left = panel.last_year - origin
        most = self.test_years or (LONGEST if per_year > 1 else left)
        return [Fold(origin, min(left, per_year * most))]


@dataclass(frozen=True)
class Rolling:
    """Several origins, each with all earlier years for training.

    By default ten are spread over the last ten years, or over twice the horizon if that is more: neighbouring
    origins of a long forecast tell nearly the same. A table of thousands of series gets by with fewer.
    """

    origins: Count | None = None  # each of this many latest years, in place of the default
    first_window: Count = 8  # the fewest training years; a short table gets by with fewer, to keep 3 origins

    def folds(self, panel: Panel, horizon: int, series: int = 1, per_year: int = 1) -> list[Fold]:
        """Chooses the origins. In a panel of months or quarters, `origins` and `horizon` count those."""
        window = min(
            per_year * self.first_window, max(len(panel.years) - 3 * per_year, shortest_window(per_year))
        )
        room = len(panel.years) - window
        if self.origins:
            backs = list(range(min(self.origins, room), 0, -1))
        else:
            choices = [
                _spread(count, max(horizon, per_year), room)
                for count in range(USUAL_ORIGINS, FEWEST_ORIGINS - 1, -1)
            ]
            affordable = (
                each
                for each in choices
                if series * sum(min(horizon, back) for back in each) <= ENOUGH_FORECASTS
            )
            backs = next(affordable, choices[-1])
        return [Fold(panel.last_year - back, min(horizon, back)) for back in backs]


def _spread(count: int, horizon: int, room: int) -> list[int]:
    """Returns how many years back each origin lies. The farthest tests the whole horizon, if there is
    room."""
    reach = min(max(count, horizon, round(2 * horizon * count / USUAL_ORIGINS)), room)
    return sorted(
        {math.ceil(reach * place / count) for place in range(1, count + 1) if reach > 0}, reverse=True
    )


Split = Holdout | Rolling
SPLITS: dict[str, type[Split]] = {"holdout": Holdout, "rolling": Rolling}


def make_split(choice: Choice) -> Split:
    return build("split", SPLITS, choice)
