"""IndicatorMatrix: the indicators of a panel as one array, by entity, year and indicator."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.panel import NO_ENTITY, Panel
from joulecast.core.settings import Years
from joulecast.core.words import listing, runs, span


@dataclass(frozen=True, eq=False)
class IndicatorMatrix:
    entities: tuple[str, ...]
    years: np.ndarray
    names: tuple[str, ...]
    values: np.ndarray  # by entity, year and indicator; NaN where there is none
    filled: np.ndarray

    @classmethod
    def of(cls, panel: Panel, names: tuple[str, ...]) -> IndicatorMatrix:
        panel = panel.select(names)
        rows = panel.rows_of(panel.entities, names)
        present = (rows >= 0)[..., None]
        values = np.where(present, panel.values[rows], np.nan).swapaxes(1, 2)
        return cls(panel.entities, panel.years, names, values, (present & panel.filled[rows]).swapaxes(1, 2))

    @property
    def by_indicator(self) -> np.ndarray:
        """The values by indicator, entity and year."""
        return np.moveaxis(self.values, -1, 0)

    @cached_property
    def complete(self) -> np.ndarray:
        """Whether every indicator has a value, by entity and year."""
        return ~np.isnan(self.values).any(axis=-1)

    def within(self, period: Years, apart: Collection[str] = ()) -> np.ndarray:
        """Marks the complete entity-years of `period`, except those of the entities `apart`."""
        first = -np.inf if period.first is None else period.first
        last = np.inf if period.last is None else period.last
        among = np.array([entity not in apart for entity in self.entities], bool)[:, None]
        return self.complete & among & (self.years >= first) & (self.years <= last)

    def reference(self, period: Years, apart: Collection[str] = ()) -> np.ndarray:
        """Marks the entity-years that `within` does, and raises an InputError if there are none."""
        cells = self.within(period, apart)
        if cells.any():
            return cells
        if self.complete.any():
            years = self.span(self.complete)
            raise InputError(f"none has every indicator. Choose years within {years}.", key="reference_years")
        present = ~np.isnan(self.values)
        covered = [
            f"{name} covers {self.span(present[..., column])}"
            + (f" for {self.entities_in(present[..., column])}" if len(self.entities) > 1 else "")
            for column, name in enumerate(self.names)
        ]
        raise InputError(
            f"No entity has every indicator in the same year: {'; '.join(covered)}. "
            "Leave out an indicator, or join the names of one place with data.same_entity."
        )

    def span(self, cells: np.ndarray) -> str:
        years = self.years[cells.any(axis=0)]
        return span(years[0], years[-1])

    def entities_in(self, cells: np.ndarray) -> str:
        return listing(np.array(self.entities)[cells.any(axis=1)], most=3)

    def where(self, cells: np.ndarray) -> str:
        """Words the marked cells as `in 1990-1992 and 2020`, with the entities if they have names."""
        years = self.years[cells.any(axis=0)]
        alike = cells.sum() == len(years) * cells.any(axis=1).sum()  # the same years for every entity
        when = f"{'in' if alike else 'in some of'} {listing(runs(years), most=3)}"
        return when if self.entities == (NO_ENTITY,) else f"for {self.entities_in(cells)}, {when}"

    def frame(self, cells: np.ndarray) -> pd.DataFrame:
        """Returns the `entity` and `year` columns of the marked cells, in the order of `array[cells]`."""
        rows, columns = np.nonzero(cells)
        return pd.DataFrame({"entity": pd.Index(self.entities).take(rows), "year": self.years[columns]})
