"""A Gompertz curve: each year, a take-off closes a part of the gap, in logs, between it and its total.

That part, its speed, starts from the series' own and passes to the one that take-offs have usually had.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from joulecast.core.constants import TAKE_OFF
from joulecast.models.takeoff.course import Course

COEFFICIENTS = Path(__file__).with_name("coefficients.csv")
COLUMNS = {
    "speed": ["usual_speed", "early_speed", "last_growth", "steady_growth"],
    "guess": ["gap", "gap_by_growth"],
    "scales": ["below_if_guessed", "above_if_guessed", "below", "above"],
}
OWN_SPEED = COLUMNS["speed"].index("last_growth")
SMALLEST_GAP = 0.5  # nearer to the total, growth over the gap is no measure of speed


@dataclass(frozen=True, eq=False)
class Curve:
    """Coefficients fitted on the years up to `last_year`: one set, or one for each case."""

    last_year: np.ndarray
    speed: np.ndarray  # of `speed_terms`
    guess: np.ndarray  # of `gap_terms`
    scales: np.ndarray  # of `doubt_terms`

    def gaps(self, course: Course) -> np.ndarray:
        """Returns each case's gap to its total. An unknown one is guessed from the case's mean growth."""
        guessed = (gap_terms(course) * self.guess).sum(axis=-1).clip(min=SMALLEST_GAP)
        return np.minimum(np.where(course.has_total, course.gap, guessed), course.limit)

    def gap_closed(self, course: Course, horizon: int) -> np.ndarray:
        """Returns the share of the gap that is closed, by case and step."""
        terms = speed_terms(course, self.gaps(course), horizon)
        speeds, recent = (terms * self.speed[..., None, :]).sum(axis=-1), terms[:, :1, OWN_SPEED]
        # Growth that has never wavered carries on, as a straight line does. It is too rare to be fitted.
        exact = course.steadiness[:, None] ** TAKE_OFF.exactness
        passing = _discounted_years(TAKE_OFF.passing, horizon)
        return -np.expm1(-speeds - exact * (recent - speeds[:, :1]) * passing)

    def doubt(self, course: Course, horizon: int) -> np.ndarray:
        """Returns standard deviations of the error in logs, by case, step and side."""
        sides = np.where(course.has_total[:, None], self.scales[..., 2:], self.scales[..., :2])
        return TAKE_OFF.width * doubt_terms(course, self.gaps(course), horizon)[..., None] * sides[:, None]


def speed_terms(course: Course, gaps: np.ndarray, horizon: int) -> np.ndarray:
    """Returns the regressors of the speed by case, step and term, summed over the years up to each step."""
    recent, usual = course.last_growth / gaps.clip(min=SMALLEST_GAP), np.ones(len(gaps))
    lasting, passing = (_discounted_years(decay, horizon) for decay in (TAKE_OFF.lasting, TAKE_OFF.passing))
    terms = [(usual, lasting), (usual, passing), (recent, passing), (recent * course.steadiness, passing)]
    return np.stack([np.outer(*term) for term in terms], axis=-1)


def gap_terms(course: Course) -> np.ndarray:
    return np.column_stack([np.ones(len(course.rows)), course.mean_growth])


def doubt_terms(course: Course, gaps: np.ndarray, horizon: int) -> np.ndarray:
    sizes = gaps.clip(min=SMALLEST_GAP) * (1 + TAKE_OFF.lumps * course.lump)
    return np.outer(sizes, np.sqrt(_discounted_years(TAKE_OFF.lasting, horizon)))


def _discounted_years(decay: float, horizon: int) -> np.ndarray:
    """Counts the years up to each step, where each weighs `decay` times as much as the one before."""
    return (decay ** np.arange(horizon)).cumsum()


@cache
def shipped() -> np.ndarray:
    """Returns the shipped coefficients, with a line for each last year: that year, and then the COLUMNS."""
    return np.loadtxt(COEFFICIENTS, delimiter=",", skiprows=1)


def curves_at(origins: np.ndarray) -> Curve:
    """Returns the latest coefficients that end by each origin, which must not precede the first line."""
    lines = shipped()[np.searchsorted(shipped()[:, 0], origins, side="right") - 1]
    last_years, *groups = np.split(lines, np.cumsum([1, *map(len, COLUMNS.values())])[:-1], axis=1)
    return Curve(last_years[:, 0].astype(int), *groups)
