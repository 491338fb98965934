"""Where the series start: the estimates of the year under way, and the years that those settle."""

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
        """The last year that each series' own months tell of."""
        if (found := self.estimates) is None:
            return {}
        lines = zip(found.keys, found.origins.tolist(), found.steps.tolist(), strict=True)
        return {key: origin + steps for key, origin, steps in lines if steps}

    def under_way(self, key: Key) -> int:
        """The last year, or 0, in which months tell of the series, of an input of its formula, or of
        another member of its total, in the entity or in a member of the region."""
        if not self.estimated:
            return 0
        entities, names = (
            members(self.structure.regions, key.entity),
            self._tied.get(key.series, [key.series]),
        )
        return max(self.estimated.get(Key(entity, name), 0) for entity in entities for name in names)

    @cached_property
    def fixed_until(self) -> dict[Key, int]:
        """The last year that no scenario may state: it is under way, or other series' values imply it."""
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
        parts = self.structure.parts
        tied = {name: {name, *formula.names} for name, formula in self.structure.formulas.items()}
        for family in (members(parts, root) for root in outermost(parts)):
            tied |= {name: tied.get(name, set()).union(family) for name in family}
        while True:
            wider = {name: own.union(*(tied.get(each, ()) for each in own)) for name, own in tied.items()}
            if wider == tied:
                return tied
            tied = wider

    def extended(self, forecast: Forecast) -> Panel:
        """The history, with the central path of `forecast` in the years that no scenario may state."""
        history, years = self.history, forecast.origins[:, None] + np.arange(1, forecast.horizon + 1)
        own, steps = np.nonzero(self._is_fixed(forecast))
        rows = np.array([history.rows[key] for key in forecast.keys], int)[own]
        margins = ((0, 0), (0, forecast.horizon))
        values = np.pad(history.values, margins, constant_values=np.nan)
        values[rows, years[own, steps] - history.first_year] = forecast.point[own, steps]
        return Panel.of(
            history.keys, history.first_year, values, np.pad(history.filled, margins), history.measures
        )

    def started(self, forecast: Forecast, seed: int) -> Forecast:
        """`forecast` with the estimates in their years, from which each path goes on as it would have.

        A series that its model could not take is held at its estimate.
        """
        if (found := self.estimates) is None:
            return forecast
        if untaken := [key for key in forecast.skipped if key in self.estimated]:
            own, longer = (
                self.history.take(untaken),
                self.extended(Forecast(found.keys, found.origins, found.point)),
            )
            held = Calibrated(Naive(), seed).fit(longer.take(untaken)).forecast(forecast.horizon)
            forecast = forecast.merged(replace(held, origins=own.last_years))
        keys = [key for key in self.estimated if key in forecast.rows]
        return forecast.merged(self._from_estimates(found, forecast.take(keys))) if keys else forecast

    def _from_estimates(self, found: Estimates, prior: Forecast) -> Forecast:
        history = self.history
        own, at = (np.array([rows[key] for key in prior.keys]) for rows in (found.months.rows, history.rows))
        last = found.steps[own].clip(max=prior.horizon) - 1
        steps = np.minimum(np.arange(prior.horizon), last[:, None])
        point, scale, lowest = (
            np.take_along_axis(values[own], steps, axis=1)[..., None]
            for values in (found.point, found.scale, found.lowest)
        )
        low, high = history.bounds[at].T[..., None, None]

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
    """`starts` up to each row's column `last`, and from there the changes of `paths`: in proportion, for an
    amount. All are by row, year and path. A row with no column or no value to start from stays as it is."""
    columns = np.minimum(np.arange(paths.shape[1]), last[:, None].clip(min=0))
    rows = np.arange(len(paths))[:, None]
    before, after = (values[rows, columns[:, -1:]] for values in (paths, starts))
    middle = [np.median(values, axis=2, keepdims=True) for values in (after, before)]
    amounts = (low >= 0) & np.isinf(high) & (middle[1] > 0)
    rescaling = np.where(amounts, ratio(*middle).clip(max=LARGEST_RESCALING), 1.0)
    moved = (starts[rows, columns] + rescaling * (paths - paths[rows, columns])).clip(low, high)
    return np.where((last[:, None, None] < 0) | np.isnan(moved), paths, moved)
