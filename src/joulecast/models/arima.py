"""ARIMA by exact maximum likelihood: d by KPSS tests, then p, q and the drift by AICc."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from joulecast.core.forecaster import ModelSummary, PointFitted, optimism_of, outturns
from joulecast.core.panel import Key, Panel
from joulecast.evaluation.residuals import ljung_box
from joulecast.models.base import Model

Term = Annotated[int, Field(ge=0, le=20)]
Order = tuple[Term, Annotated[int, Field(ge=0, le=3)], Term]


@dataclass(frozen=True)
class Arima(Model):
    """ARIMA by exact likelihood: d by the KPSS test, then p, q and a drift by AICc."""

    max_order: Order = (2, 2, 2)  # the largest p, d and q that are tried
    order: Order | None = None  # p, d, q for every series, in place of the search
    orders: Mapping[str, Order] = field(default_factory=dict)  # the same, by series

    min_years: ClassVar[int] = 5
    pools_series: ClassVar[bool] = False

    @property
    def named_series(self) -> Collection[str]:
        return self.orders

    def _stated_order(self, history: Panel, series: str) -> Order | None:
        """Returns the order that the settings give a series, by its name or label in any letter case."""
        orders = {name.casefold(): order for name, order in self.orders.items()}
        return orders.get(series.casefold()) or orders.get(history.label(series).casefold(), self.order)

    def fit(self, history: Panel) -> "ArimaFit":
        from joulecast.models.arima_search import fit_all

        orders, not_estimable = np.full((len(history), 4), -1), {}
        for row, key in enumerate(history.keys):
            if stated := self._stated_order(history, key.series):
                if history.lengths[row] > sum(stated) + 2:
                    orders[row, :3] = stated
                else:
                    not_estimable[key] = stated
        max_order = np.array(self.max_order)
        most_terms = max(max_order[0] + max_order[2], (orders[:, 0] + orders[:, 2]).max())
        parameters = np.zeros((len(history), most_terms + 1))
        fit_all(np.ascontiguousarray(history.aligned), history.lengths, orders, max_order, parameters)
        given = {key for key in history.keys if self._stated_order(history, key.series)}
        return ArimaFit(history, orders, parameters, given, not_estimable)


@dataclass(frozen=True, eq=False)
class ArimaFit(PointFitted):
    orders: np.ndarray  # by row: p, d, q, and 1 if the differenced series has a mean
    free: np.ndarray  # by row: the unconstrained parameters, as arma_likelihood.py describes them
    stated: Collection[Key]  # the series whose order the settings gave
    not_estimable: Mapping[Key, Order]

    def predict(self, horizon: int) -> np.ndarray:
        return self._project(horizon, 1)[0][:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """The first d years have no prediction, so they never count as residuals."""
        return self._project(horizon, depth + 1)[0][:, 1:]

    def optimism(self) -> np.ndarray:
        """The variance and the choices of p and q count as a parameter each."""
        p, d, q, has_mean = self.orders.T
        return optimism_of(p + q + has_mean + 3, self.history.lengths - d)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        depth = self.history.aligned.shape[1]
        paths, terms = self._project(1, depth + 1)
        residuals = (outturns(self.history, 1, depth) - paths[:, 1:])[..., 0]
        white_noise = ljung_box(residuals, self.orders[:, 0] + self.orders[:, 2])
        return {
            key: self._summary(row, terms[row], white_noise[row]) for row, key in enumerate(self.history.keys)
        }

    def _summary(self, row: int, terms: np.ndarray, white_noise: float) -> ModelSummary:
        p, d, q, has_mean = self.orders[row].tolist()
        if np.ptp(self.history.stretch(row)) == 0:
            return ModelSummary("It is constant, and stays so.", {"order": [p, d, q]})
        words = f"ARIMA({p},{d},{q}){' with drift' if has_mean and d else ''}."
        if stated := self.not_estimable.get(self.history.keys[row]):
            years = self.history.lengths[row]
            words += f" The stated order {stated} is not estimable from {years} years, so one was selected."
        if white_noise < 0.05:
            words += " Its residuals are not white noise (Ljung-Box, 5%)."
        parameters: dict[str, Any] = {
            "order": [p, d, q],
            "ar": terms[:p].tolist(),
            "ma": terms[p : p + q].tolist(),
            "mean": float(self.free[row, p + q]) if has_mean else 0.0,
            "ljung_box_p": None if np.isnan(white_noise) else float(white_noise),
        }
        if self.history.keys[row] in self.stated:
            parameters["stated_order"] = "refused" if stated else "used"
        return ModelSummary(words, parameters)

    def _project(self, horizon: int, origins: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns paths by row, origin and step, and each row's AR and then MA coefficients."""
        from joulecast.models.arima_search import project_all

        paths, terms = np.full((len(self.history), origins, horizon), np.nan), np.zeros_like(self.free)
        values = np.ascontiguousarray(self.history.aligned)
        project_all(values, self.history.lengths, self.orders, self.free, paths, terms)
        return paths, terms
