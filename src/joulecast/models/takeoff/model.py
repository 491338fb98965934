"""An ordinary forecast, moved towards the curve of a take-off as far as each series looks like one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.constants import TAKE_OFF
from joulecast.core.forecaster import GrowthDoubt, ModelSummary, PointFitted
from joulecast.core.panel import Key
from joulecast.models.displacement import rigidity_of
from joulecast.models.takeoff.course import Course, courses
from joulecast.models.takeoff.curve import curves_at, shipped

LOWEST = 0.1  # the ordinary forecast counts as at least this much of the level, so that it has a logarithm
GUESS_MARGIN = 10.0  # a total that is only guessed may be this many times as large


@dataclass(frozen=True, eq=False)
class TakeOffs(PointFitted):
    ordinary: PointFitted

    @cached_property
    def now(self) -> Course:
        return self._cases(np.arange(1))

    def predict(self, horizon: int) -> np.ndarray:
        return self._blended(self.ordinary.predict(horizon)[:, None], self.now, first_age=0)[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Each origin uses only coefficients that were fitted on the years up to it."""
        cases = self._cases(np.arange(1, depth + 1))
        return self._blended(self.ordinary.hindcast(horizon, depth), cases, first_age=1)

    def growth_doubt(self, horizon: int) -> GrowthDoubt | None:
        if not len(self.now.rows):
            return None
        now, curves = self.now, curves_at(self.now.origins)
        rooms = headroom_of(self.ordinary, self.ordinary.predict(horizon)[:, None], now, curves.gaps(now), 0)
        rooms = np.minimum(rooms + np.log(GUESS_MARGIN) * ~now.has_total[:, None], now.limit[:, None])
        ceilings = now.level[:, None] * np.exp(rooms)
        return GrowthDoubt(now.rows, _curve_weights(now), curves.doubt(now, horizon), ceilings)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        summaries, now = dict(self.ordinary.summaries()), self.now
        columns = (now.rows, _curve_weights(now), curves_at(now.origins).last_year, now.level / now.total)
        for row, weight, last_year, share in zip(*(column.tolist() for column in columns), strict=True):
            key = self.history.keys[row]
            summaries[key] = _summary(summaries[key], weight, last_year, share)
        return summaries

    def rigidity(self) -> Mapping[Key, float]:
        return rigidity_of(self)

    def _cases(self, ages: np.ndarray) -> Course:
        course = courses(self.history, ages)
        return course.take((course.likeness > 0) & (course.origins >= shipped()[0, 0]))

    def _blended(self, paths: np.ndarray, cases: Course, first_age: int) -> np.ndarray:
        """Moves ordinary `paths`, by row, origin from `first_age` back and step, towards the curves."""
        if not len(cases.rows):
            return paths
        curves, level = curves_at(cases.origins), cases.level[:, None]
        places = cases.rows, cases.ages - first_age
        rooms = headroom_of(self.ordinary, paths, cases, curves.gaps(cases), first_age)
        curve = level * np.exp(np.minimum(rooms * curves.gap_closed(cases, paths.shape[2]), rooms))
        weights, ordinary = _curve_weights(cases)[:, None], np.maximum(paths[places], LOWEST * level)
        blended = paths.copy()
        below_floor = paths[places] - ordinary
        blended[places] = ordinary * (curve / ordinary) ** weights + (1 - weights) * below_floor
        return blended


def _curve_weights(course: Course) -> np.ndarray:
    """Returns the weight of each case's curve, against its ordinary forecast."""
    sure = np.where(course.has_total, 1.0, course.steadiness**2)
    return course.likeness * (TAKE_OFF.alone + (1 - TAKE_OFF.alone) * sure)


def headroom_of(
    ordinary: PointFitted, paths: np.ndarray, cases: Course, gaps: np.ndarray, first_age: int
) -> np.ndarray:
    """Returns the log growth that would fill each case's total at each step, as that total grows too."""
    history = ordinary.history
    totals = history.total_rows[cases.rows]
    ages = (history.last_years[totals] - cases.origins - first_age).clip(0, paths.shape[1] - 1)
    growth = np.log(ratio(paths[totals, ages], cases.total[:, None]).clip(min=LOWEST))
    rooms = gaps[:, None] + np.where(cases.has_total[:, None], np.nan_to_num(growth), 0.0)
    return np.minimum(rooms, cases.limit[:, None])


def _summary(ordinary: ModelSummary, weight: float, last_year: int, share: float) -> ModelSummary:
    start = "" if np.isnan(share) else f" from a share of {share:.1%}"
    course = f"the course of wind and solar power{start}, as fitted on many countries up to {last_year}."
    words = f"It looks like a technology that is taking off, and follows {course}"
    if round(weight, 2) < 1:
        words = (
            f"{ordinary.words} As it may be a technology taking off, it leans {weight:.0%} towards {course}"
        )
    parameters = {**ordinary.parameters, "take_off": weight, "take_off_fitted_to": last_year}
    return ModelSummary(words if round(weight, 2) else ordinary.words, parameters)
