"""A fitted driver model: every series' paths, with the target's worked out from its drivers'."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, unknown
from joulecast.core.forecast import Forecast
from joulecast.core.forecaster import Account, Fitted
from joulecast.core.panel import Key, Panel
from joulecast.forecasters import driven_reading
from joulecast.forecasters.driven_choice import Selection
from joulecast.forecasters.driven_given import Conditioner
from joulecast.forecasters.driven_sample import DriverFitted, Sample
from joulecast.forecasters.paths import with_paths
from joulecast.forecasters.spread import DEPTH, HINDCAST_STEPS

if TYPE_CHECKING:
    from joulecast.forecasters.driven import Driven


@dataclass(frozen=True, eq=False)
class DrivenFit(Fitted):
    settings: Driven
    background: Fitted
    selections: Mapping[Key, Selection] = field(default_factory=dict)
    samples: Sequence[Sample] = ()
    model: DriverFitted | None = None
    own_past: Fitted | None = None  # the target's model, if that cannot use drivers
    _conditioners: dict[int, Conditioner] = field(default_factory=dict, repr=False)  # by horizon
    _noises: dict[int, Forecast] = field(default_factory=dict, repr=False)  # by horizon

    def forecast(self, horizon: int, given: Forecast | None = None) -> Forecast:
        others = self._others(horizon, given)
        if self.own_past:
            target = self._noise(horizon)
            others = others.take([key for key in others.keys if key.series != self.settings.target])
        else:
            target = self._target(others, horizon)
        return others.merged(target.bounded(self.history))

    @cached_property
    def driven(self) -> dict[Key, int]:
        """The targets that follow their drivers, and their places among the samples."""
        return {
            sample.key: index
            for index, sample in enumerate(self.samples)
            if np.isfinite(self.project(index, sample.drivers[None, -2:])).all()
        }

    def origin(self, key: Key) -> int:
        return int(self.history.last_years[self.history.rows[key]])

    def level(self, key: Key) -> float:
        return float(self.history.aligned[self.history.rows[key], -1])

    def driver_paths(self, index: int, forecast: Forecast, horizon: int) -> np.ndarray:
        """By path, year and driver, from the target's last observed year."""
        sample = self.samples[index]
        keys = [Key(sample.key.entity, name) for name in sample.names]
        return forecast.window(self.history, keys, self.origin(sample.key), horizon + 1).T

    def project(self, index: int, drivers: np.ndarray) -> np.ndarray:
        assert self.model
        return self.model.project(index, self.level(self.samples[index].key), drivers)

    @cached_property
    def _lags(self) -> list[int]:
        """By sample, the years by which its drivers end before its target."""
        return [self.origin(sample.key) - sample.last_year for sample in self.samples]

    def _others(self, horizon: int, given: Forecast | None) -> Forecast:
        """The background under what is given, far enough for the target and for the last given year."""
        span = horizon + max(self._lags, default=0)
        if given:
            self._check(given)
            last_years = driven_reading.last_given_years(given, self.history)
            span = max([span, *(year - self.origin(key) for key, year in last_years.items())])
        if span not in self._conditioners:
            self._conditioners[span] = Conditioner(
                self.history, self.background.forecast(span), self.settings.target
            )
        conditioner = self._conditioners[span]
        return conditioner(given) if given else conditioner.base

    def _check(self, given: Forecast) -> None:
        target, known = self.settings.target, {*self.history.series_names, *self.settings.named}
        for name in dict.fromkeys(key.series for key in given.keys):
            if name == target:
                raise InputError(
                    f"'{name}' is the target, so its future cannot be given. Give only its drivers."
                )
            if name not in known:
                raise unknown("driver", name, sorted(known - {target}))

    def _points(self, others: Forecast, horizon: int) -> np.ndarray:
        central = others.without_paths()
        points = [
            self.project(index, self.driver_paths(index, central, horizon)) for index in self.driven.values()
        ]
        return np.reshape(points, (len(points), horizon))

    def _target(self, others: Forecast, horizon: int) -> Forecast:
        keys, indices = tuple(self.driven), list(self.driven.values())
        point = self._points(others, horizon)

        def draw(rows: np.ndarray, joint: bool) -> np.ndarray:
            noise = self._noise(horizon)
            usual = noise.point[rows, :, None]
            paths = np.array(
                [self.project(indices[r], self.driver_paths(indices[r], others, horizon)).T for r in rows]
            )
            # Errors grow and shrink with the level of a series that has stayed above zero.
            positive = self._targets.bounds[rows, :1, None] >= 0
            scale = np.divide(paths, usual, out=np.ones_like(paths), where=positive & (usual > 0)).clip(
                0.25, 4
            )
            return paths + scale * (noise.paths(rows) - usual)

        return Forecast(
            keys, np.array([self.origin(key) for key in keys], int), point, draw if keys else None
        )

    @cached_property
    def _targets(self) -> Panel:
        return self.history.take(self.driven)

    def _noise(self, horizon: int) -> Forecast:
        """The target with nothing given, and paths that hold only the errors of the target's own model."""
        if horizon not in self._noises:
            if self.own_past:
                self._noises[horizon] = self.own_past.forecast(horizon)
            else:
                point = self._points(self._others(horizon, None), horizon)
                self._noises[horizon] = with_paths(self._targets, point, self._hindcasts, self.settings.seed)
        return self._noises[horizon]

    @cached_property
    def _hindcasts(self) -> np.ndarray:
        """Counted back from each target's last year, which may be later than its sample's."""
        assert self.model
        by_sample = self.model.hindcast(HINDCAST_STEPS, DEPTH)
        hindcasts = np.full((len(self.driven), DEPTH, HINDCAST_STEPS), np.nan)
        unseen = np.arange(HINDCAST_STEPS) > np.arange(DEPTH)[:, None]  # years without observed drivers
        for row, index in enumerate(self.driven.values()):
            lag = self._lags[index]
            hindcasts[row, lag:] = np.where(unseen, np.nan, by_sample[index])[: DEPTH - lag]
        return hindcasts

    def accounts(self) -> Mapping[Key, Account]:
        accounts = dict(self.background.accounts())

        def extended(account: Account, before: str, after: str = "") -> Account:
            return replace(account, words=" ".join(filter(None, [before, account.words, after])))

        if self.own_past:
            own = self.own_past.accounts()
            note = "This model cannot use drivers, so the forecast is from the series' own past."
            return accounts | {
                key: extended(own.get(key, Account("")), "", note) for key in self.own_past.history.keys
            }
        places = {sample.key: index for index, sample in enumerate(self.samples)}
        for key, selection in self.selections.items():
            plain = accounts.get(key, Account(""))
            if self.model and key in places:
                account = self.model.account(places[key])
                if key not in self.driven:
                    account = extended(account, "", f"The forecast is from its own past. {plain.words}")
                parameters = {**account.parameters, "drivers": list(self.samples[places[key]].names)}
                account = Account(account.words, parameters, account.evaluations + plain.evaluations)
            else:
                account = extended(plain, "It has no usable driver, so the forecast is from its own past.")
            accounts[key] = extended(account, "", selection.words())
        with_target = {key.entity for key in self.selections}
        for key in self.background.history.keys:
            if key.entity not in with_target:
                note = f"{key.entity} has no {self.settings.target}, so this drives nothing."
                accounts[key] = extended(accounts.get(key, Account("")), "", note)
        return accounts

    def screening(self) -> pd.DataFrame:
        """`entity, driver, grade, kept, reason`. The grade is NaN without grey relational screening."""
        return driven_reading.screening(self)

    def effects(self, forecast: Forecast, year: int) -> pd.DataFrame:
        """`entity, driver, elasticity, contribution`: the target's change up to `year`, split by driver."""
        return driven_reading.effects(self, forecast, year)

    def cautions(self, forecast: Forecast, given: Forecast | None = None) -> list[str]:
        """What a reader should know about the drivers, and which `given` series the model ignores."""
        return driven_reading.cautions(self, forecast, given)
