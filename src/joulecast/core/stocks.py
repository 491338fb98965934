"""A stock, such as a fleet of cars: what survives of its past inflows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from pydantic import field_validator

from joulecast.core import units
from joulecast.core.arrays import ratio
from joulecast.core.errors import InputError, about
from joulecast.core.panel import Key, Measure, Panel
from joulecast.core.settings import Spec

SHAPE = 3.0  # of the Weibull distribution of lives: four in five end within half the mean of it
LONGEST_LIFE = 200  # years
OLDEST = 2.5  # in mean lives; about one in 70,000 lasts longer


class StockSpec(Spec):
    """An entry of a study's `stocks`."""

    inflow: str
    """The series that feeds it, such as sales."""
    life: float
    """The mean life in years, up to 200."""

    @field_validator("life")
    @classmethod
    def _some_years(cls, life: float) -> float:
        if not 0 < life <= LONGEST_LIFE:
            raise InputError(
                f"Give the mean life in years, above 0 and up to {LONGEST_LIFE}, as in life: 15."
            )
        return life


@lru_cache(maxsize=256)
def survival(life: float, ages: int) -> np.ndarray:
    """Returns the share of a year's inflow that is left at the end of that year, and of each later one.

    The inflow is spread over its year, so the shares of all ages add up to `life`.
    """
    from scipy.special import gammaincc

    scale = life / math.gamma(1 + 1 / SHAPE)
    years_left = life * gammaincc(1 / SHAPE, (np.arange(ages + 1) / scale) ** SHAPE)
    shares = years_left[:-1] - years_left[1:]
    shares.setflags(write=False)
    return shares


@dataclass(frozen=True, eq=False)
class Stock:
    """A stock at the end of a year, for several entities."""

    life: float
    inflows: np.ndarray  # by entity and age, newest first; scaled so that what survives is the stock
    per_inflow: float = 1.0  # units of the stock for each unit of a later inflow

    @classmethod
    def of(cls, life: float, inflows: np.ndarray, observed: np.ndarray | None = None) -> Stock:
        """Builds the stock from `inflows` by entity and year, oldest first and NaN before a record opens.

        `observed` is the stock in the last of those years, or NaN. What the inflows do not explain of it
        came before the record opened, at no more than the first year's rate.
        """
        ages = max(inflows.shape[1], math.ceil(OLDEST * life)) + 1
        past = np.pad(inflows[:, ::-1], ((0, 0), (0, ages - inflows.shape[1])), constant_values=np.nan)
        before, left = np.isnan(past), survival(life, ages)
        past = np.nan_to_num(past)
        if observed is None:
            return cls(life, past)
        level = np.where(np.isnan(observed), past @ left, observed)
        first = past[np.arange(len(past)), (~before).sum(axis=1) - 1]
        earlier = ratio(level - past @ left, before @ left).clip(0, first.clip(min=0))
        past = past + before * earlier[:, None]
        past = np.where((past @ left > 0)[:, None], past, 1.0)  # with no inflow to go by, all ages are alike
        return cls(life, past * (level / (past @ left))[:, None])

    def levels_after(self, inflows: np.ndarray) -> np.ndarray:
        """Returns the stock at the end of each year of later `inflows`, by entity, year and perhaps path."""
        steps, ages = np.arange(inflows.shape[1]), np.arange(self.inflows.shape[1])
        left = survival(self.life, len(steps) + len(ages))
        old = self.inflows @ left[ages[:, None] + steps + 1]
        paths = np.atleast_3d(inflows)
        unknown, surviving = np.isnan(paths), np.tril(left[np.abs(steps[:, None] - steps)])
        new = self.per_inflow * surviving @ np.where(unknown, 0.0, paths)
        if unknown.any():
            new[np.logical_or.accumulate(unknown, axis=1)] = np.nan
        return (old[..., None] + new).reshape(inflows.shape)


def stock_at(history: Panel, name: str, spec: StockSpec, entities: Sequence[str], years: np.ndarray) -> Stock:
    """Returns the stock of each entity at the end of its year in `years`. Each must have the inflow."""
    inflow_rows, stock_rows = history.rows_of(entities, [spec.inflow, name]).T
    past = history.at(inflow_rows[:, None], years[:, None] + np.arange(1 - len(history.years), 1))
    both = history.unit(spec.inflow), history.unit(name)
    with about(f"stocks.{name}"):
        counts = all(both) and all(units.parse(each).is_count for each in both)  # "new cars" are "cars"
        times = (
            10.0 ** (units.parse(both[0]).exponent - units.parse(both[1]).exponent)
            if counts
            else units.required_factor(*both)
        )
    stock = Stock.of(
        spec.life, times * past, np.where(stock_rows >= 0, history.at(stock_rows, years), np.nan)
    )
    return replace(stock, per_inflow=times)


def with_stock(panel: Panel, name: str, spec: StockSpec) -> Panel:
    """Returns the panel with the stock added, up to the last year of its inflow.

    Observed values stand. Those that carry an observed stock on are marked as filled.
    """
    entities = panel.holding([spec.inflow])
    inflow_rows, stock_rows = panel.rows_of(entities, [spec.inflow, name]).T
    is_observed = stock_rows >= 0
    starts = np.where(
        is_observed, panel.last_years[stock_rows], panel.last_years[inflow_rows] - panel.lengths[inflow_rows]
    )
    steps = np.arange(1, len(panel.years) + 1)
    later = stock_at(panel, name, spec, entities, starts).levels_after(
        panel.at(inflow_rows[:, None], starts[:, None] + steps)
    )
    step = panel.years - starts[:, None] - 1
    worked_out = np.take_along_axis(later, step.clip(min=0), axis=1)
    values = np.where(step >= 0, worked_out, np.where(is_observed[:, None], panel.values[stock_rows], np.nan))
    filled = is_observed[:, None] & (panel.filled[stock_rows] | (step >= 0))
    unit = panel.unit(name) or panel.unit(spec.inflow)
    measure = replace(panel.measure(name) if is_observed.any() else Measure(), unit=unit)
    keys = [Key(entity, name) for entity in entities]
    return panel.merged(Panel.of(keys, panel.first_year, values, filled, {name: measure}))
