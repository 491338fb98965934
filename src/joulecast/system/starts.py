"""Where the series start: the estimates of the year under way, and the years that no scenario may change."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.forecast import Forecast, Levels, quantiles
from joulecast.core.panel import Key, Panel
from joulecast.models.baselines import Naive
from joulecast.models.under_way import Estimates, estimate
from joulecast.system.implied import implied_years
from joulecast.system.structure import Structure, members, outermost
from joulecast.uncertainty.calibrated import Calibrated
from joulecast.uncertainty.paths import LEVELS, ranks_of
from joulecast.uncertainty.spread import t4_quantiles

LARGEST_RESCALING = 3.0  # of later changes, where a start is far above the forecast that it replaces


@dataclass(frozen=True, eq=False)
class Starts:
    history: Panel
    structure: Structure

    @cached_property
    def estimates(self) -> Estimates | None:
        return estimate(self.history) if self.history.months else None

    @cached_property
    def estimated(self) -> dict[Key, int]:
        """The last year that is estimated from each series' own months."""
        if (found := self.estimates) is None:
            return {}
        lines = zip(found.keys, found.origins.tolist(), found.steps.tolist(), strict=True)
        return {key: origin + steps for key, origin, steps in lines if steps}

    def under_way(self, key: Key) -> int:
        """Returns the last year with months of the series or of one tied to it, or 0.

        Formulas and totals tie series together, and a region counts its members' months.
        """
        if not self.estimated:
            return 0
        entities = members(self.structure.regions, key.entity)
        names = self._tied.get(key.series, [key.series])
        return max(self.estimated.get(Key(entity, name), 0) for entity in entities for name in names)

    @cached_property
    def fixed_until(self) -> dict[Key, int]:
        """The last year that no scenario may change, as it is under way or implied."""
        fixed = implied_years(self.history, self.structure)
        for key in self.history.keys if self.estimated else ():
            if (year := self.under_way(key)) > fixed.get(key, 0):
                fixed[key] = year
        return fixed

    def _is_fixed(self, forecast: Forecast) -> np.ndarray:
        years = forecast.origins[:, None] + np.arange(1, forecast.horizon + 1)
        return years <= np.array([self.fixed_until.get(key, 0) for key in forecast.keys])[:, None]

    @cached_property
    def _tied(self) -> dict[str, set[str]]:
        """Returns, for each series, all that it is tied to by formulas and totals."""
        parts = self.structure.parts
        tied = {name: {name, *formula.names} for name, formula in self.structure.formulas.items()}
        for family in (members(parts, root) for root in outermost(parts)):
            tied |= {name: tied.get(name, set()).union(family) for name in family}
        while True:
            wider = {
                name: names.union(*(tied.get(each, ()) for each in names)) for name, names in tied.items()
            }
            if wider == tied:
                return tied
            tied = wider

    def extended(self, forecast: Forecast) -> Panel:
        """Returns the history, with the central path of `forecast` in the years that are fixed."""
        history, years = self.history, forecast.origins[:, None] + np.arange(1, forecast.horizon + 1)
        forecast_rows, steps = np.nonzero(self._is_fixed(forecast))
        rows = np.array([history.rows[key] for key in forecast.keys], int)[forecast_rows]
        margins = ((0, 0), (0, forecast.horizon))
        values = np.pad(history.values, margins, constant_values=np.nan)
        values[rows, years[forecast_rows, steps] - history.first_year] = forecast.point[forecast_rows, steps]
        return Panel.of(
            history.keys, history.first_year, values, np.pad(history.filled, margins), history.measures
        )

    def started(self, forecast: Forecast, seed: int) -> Forecast:
        """Puts the estimates into their years of `forecast`, and lets each path go on from there.

        A series that its model could not forecast is held at its estimate.
        """
        if (estimates := self.estimates) is None:
            return forecast
        if skipped := [key for key in forecast.skipped if key in self.estimated]:
            longer = self.extended(Forecast(estimates.keys, estimates.origins, estimates.point))
            held = Calibrated(Naive(), seed).fit(longer.take(skipped)).forecast(forecast.horizon)
            forecast = forecast.merged(replace(held, origins=self.history.take(skipped).last_years))
        keys = [key for key in self.estimated if key in forecast.rows]
        return forecast.merged(self._from_estimates(estimates, forecast.take(keys))) if keys else forecast

    def _from_estimates(self, estimates: Estimates, prior: Forecast) -> Forecast:
        history = self.history
        month_rows = np.array([estimates.months.rows[key] for key in prior.keys])
        last = estimates.steps[month_rows].clip(max=prior.horizon) - 1
        steps = np.minimum(np.arange(prior.horizon), last[:, None])
        point, scale, lowest = (
            np.take_along_axis(values[month_rows], steps, axis=1)[..., None]
            for values in (estimates.point, estimates.scale, estimates.lowest)
        )
        low, high = history.bounds[[history.rows[key] for key in prior.keys]].T[..., None, None]

        def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
            errors, paths = t4_quantiles(LEVELS[ranks_of(levels)]), None
            if levels is None or (last[rows] < prior.horizon - 1).any():
                # A path that was high in that year is high in the estimate's range, so series stay in step.
                paths = prior.paths(rows)
                errors = t4_quantiles(LEVELS)[paths[:, :1].argsort(axis=-1).argsort(axis=-1)]
            starts = np.maximum(point[rows] + scale[rows] * errors, lowest[rows]).clip(low[rows], high[rows])
            if paths is None:
                return starts
            return quantiles(continued(paths, starts, last[rows], low[rows], high[rows]), levels)

        central = continued(prior.point[..., None], point, last, low, high)[..., 0]
        return replace(prior, point=central, draw=draw)


def continued(
    paths: np.ndarray, starts: np.ndarray, last: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Follows `starts` up to each row's column `last`, and from there the changes of `paths`.

    An amount changes in proportion. Arrays are by row, year and path. A row with no column or no value to
    start from stays as it is.
    """
    columns = np.minimum(np.arange(paths.shape[1]), last[:, None].clip(min=0))
    rows = np.arange(len(paths))[:, None]
    before, after = (values[rows, columns[:, -1:]] for values in (paths, starts))
    middle = [np.median(values, axis=2, keepdims=True) for values in (after, before)]
    amounts = (low >= 0) & np.isinf(high) & (middle[1] > 0)
    rescaling = np.where(amounts, ratio(*middle).clip(max=LARGEST_RESCALING), 1.0)
    moved = (starts[rows, columns] + rescaling * (paths - paths[rows, columns])).clip(low, high)
    return np.where((last[:, None, None] < 0) | np.isnan(moved), paths, moved)
