"""Exponential smoothing: ETS with additive errors (Hyndman et al. 2002), and the Theta method in the form
of Hyndman and Billah (2003), which is simple smoothing plus half the linear trend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.forecaster import ModelSummary, PointFitted, optimism_of
from joulecast.core.panel import Key, Panel
from joulecast.models.base import Model

PARAMETERS = ("alpha", "beta", "phi")
ALPHA = (0.2, 1.0)  # a level that hardly moves may fit best, but forecasts badly
BETA = (0.0, 0.3)  # as does a slope that follows every year's change
SHORT = 10  # years


@dataclass(frozen=True)
class Form:
    """One form of ETS, with the lowest and highest value of each parameter. Equal ends fix a parameter."""

    words: str
    sloped: bool = True
    alpha: tuple[float, float] = ALPHA
    beta: tuple[float, float] = (0.0, 0.0)
    phi: tuple[float, float] = (1.0, 1.0)
    most_years: float = np.inf

    @property
    def box(self) -> np.ndarray:
        return np.array([self.alpha, self.beta, self.phi]).T.copy()

    @property
    def estimated(self) -> int:
        """Counts the smoothing parameters that are searched, the starting states and the variance."""
        return int(np.count_nonzero(np.ptp(self.box, axis=0))) + 1 + self.sloped + 1


NO_TREND = Form("no trend", sloped=False)
FORMS = (
    NO_TREND,
    Form("a linear trend", beta=BETA),
    Form("a damped trend", beta=BETA, phi=(0.8, 0.98)),
    # AICc leaves a few years no room for those trends, so there a random walk may have a drift.
    Form("no trend", sloped=False, alpha=(1.0, 1.0), most_years=SHORT),
    Form("a constant trend", alpha=(1.0, 1.0), most_years=SHORT),
)


@dataclass(frozen=True)
class Ets(Model):
    """Exponential smoothing with no trend, or a constant, linear or damped one, chosen by AICc."""

    min_years: ClassVar[int] = 6

    def fit(self, history: Panel) -> "SmoothingFit":
        return _smoothed(history, FORMS, "Exponential smoothing with {}, chosen by AICc.")


@dataclass(frozen=True)
class Theta(Model):
    """The theta method: a smoothed level plus half the linear trend."""

    min_years: ClassVar[int] = 4

    def fit(self, history: Panel) -> "SmoothingFit":
        simple = _smoothed(
            history, [NO_TREND], "Theta method: a smoothed level plus half the long-run trend."
        )
        values, known = history.aligned, ~np.isnan(history.aligned)
        years = known.cumsum(axis=1) - 1
        centred = known * (years - years[:, -1:] / 2)
        trend = np.nansum(centred * (values - values[:, -1:]), axis=1) / (centred**2).sum(axis=1)
        half_trend = np.where(simple.exact, 0.0, trend / 2)[:, None]
        # How many years the smoothed level trails a trend.
        lag = (known * (1 - simple.parameters[:, :1]) ** years.clip(min=0)).cumsum(axis=1) - 1
        return replace(simple, levels=simple.levels + half_trend * lag, slopes=simple.slopes + half_trend)


@dataclass(frozen=True, eq=False)
class SmoothingFit(PointFitted):
    """The fitted states by row. Levels and slopes are those after each year, as in `Panel.aligned`."""

    forms: Sequence[Form]
    chosen: np.ndarray  # among the forms
    parameters: np.ndarray  # α, β and φ
    levels: np.ndarray
    slopes: np.ndarray
    exact: np.ndarray  # a constant or an exact line, which needs no smoothing
    words: str

    def predict(self, horizon: int) -> np.ndarray:
        return self._from_each_year(horizon, 1)[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self._from_each_year(horizon, depth + 1)[:, 1:]

    def optimism(self) -> np.ndarray:
        counts = np.array([form.estimated for form in self.forms])
        return optimism_of(counts[self.chosen], self.history.lengths)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return {key: self._summary(row) for row, key in enumerate(self.history.keys)}

    def _summary(self, row: int) -> ModelSummary:
        if self.exact[row]:
            sloping = self.slopes[row, -1]
            return ModelSummary("It is an exact line, which is continued." if sloping else "It is constant.")
        form, parameters = self.forms[self.chosen[row]], self.parameters[row].tolist()
        shown = dict(zip(PARAMETERS, parameters if form.sloped else parameters[:1], strict=False))
        return ModelSummary(self.words.format(form.words), shown)

    def _from_each_year(self, horizon: int, years: int) -> np.ndarray:
        levels, slopes = (states[:, ::-1][:, :years, None] for states in (self.levels, self.slopes))
        paths = np.full((len(levels), years, horizon), np.nan)
        carried = np.cumsum(self.parameters[:, None, 2:] ** np.arange(1, horizon + 1), axis=-1)
        paths[:, : levels.shape[1]] = levels + slopes * carried
        return paths


def _smoothed(history: Panel, forms: Sequence[Form], words: str) -> SmoothingFit:
    from joulecast.models.smoothing_search import fit

    values, lengths, changes = history.aligned, history.lengths, np.diff(history.aligned)
    centre, scale = values[:, -1:], known_mean(np.abs(changes))
    variation = np.nanmax(changes, axis=1) - np.nanmin(changes, axis=1)
    exact = variation <= 1e-12 * np.nanmax(np.abs(values), axis=1)
    scaled = ratio(values - centre, scale).round(9)  # so that the search sees the same numbers in any unit
    least, chosen = np.full(len(history), np.inf), np.zeros(len(history), int)
    parameters, levels, slopes = np.ones((len(history), 3)), values.copy(), np.zeros_like(values)
    for place, form in enumerate(forms):
        rows = np.flatnonzero(lengths <= form.most_years)
        squares, *found = fit(scaled[rows], lengths[rows], form.box, form.sloped)
        scores = aicc(squares, lengths[rows], form.estimated)
        better = (scores < least[rows]) | (place == 0)
        rows = rows[better]
        least[rows], chosen[rows] = scores[better], place
        parameters[rows], levels[rows], slopes[rows] = (each[better] for each in found)
    levels, slopes = centre + scale * levels, scale * slopes
    levels[exact], slopes[exact], parameters[exact] = values[exact], known_mean(changes[exact]), 1.0
    return SmoothingFit(history, forms, chosen, parameters, levels, slopes, exact, words)


def aicc(squares: np.ndarray, years: np.ndarray, estimated: int) -> np.ndarray:
    """Returns AICc less a constant, as Hyndman and Athanasopoulos define it for ETS."""
    spare = years - estimated - 1
    penalty = 2 * estimated + ratio(np.array(2 * estimated * (estimated + 1)), spare)
    return np.where(spare > 0, years * np.log(squares.clip(min=1e-20)) + penalty, np.inf)
