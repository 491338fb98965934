"""Scored: indicators on the scales of an index. Its arrays are by entity and year, NaN without a score."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.index.fitted import FittedIndex
from joulecast.index.grades import DECIMALS, ranks
from joulecast.index.matrix import IndicatorMatrix
from joulecast.index.settings import IndexSpec


@dataclass(frozen=True, eq=False)
class Scored:
    matrix: IndicatorMatrix
    fitted_index: FittedIndex
    reference: np.ndarray  # the cells on which the index was fitted

    @property
    def method(self) -> IndexSpec:
        return self.fitted_index.method

    @cached_property
    def scores(self) -> np.ndarray:
        """Each indicator's score, by entity, year and indicator."""
        scores, weights = self.fitted_index.scores(self.matrix.by_indicator), self.fitted_index.weights
        present = ~np.isnan(scores)
        if self.method.missing == "omit":
            return np.where(self.matrix.complete[..., None], scores, np.nan)
        weight_present = np.round(present @ weights, DECIMALS)
        means = np.nan_to_num(scores) @ weights / np.where(weight_present >= 0.5, weight_present, np.nan)
        return np.where(present & ~np.isnan(means)[..., None], scores, means[..., None])

    @cached_property
    def index(self) -> np.ndarray:
        return self.fitted_index.aggregation(self.scores, self.fitted_index.weights)

    @cached_property
    def cells(self) -> np.ndarray:
        """Whether each entity has an index in each year."""
        return ~np.isnan(self.index)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each entity's rank among those with an index in the same year."""
        return ranks(self.index.T).T

    @cached_property
    def latest(self) -> np.ndarray:
        """Marks each entity's last year with a score."""
        return self.cells & (self.cells[:, ::-1].cumsum(axis=1)[:, ::-1] == 1)

    @cached_property
    def has_several_entities(self) -> bool:
        """Whether more than one entity has an index."""
        return bool(self.cells.any(axis=1).sum() > 1)


def outside(values: np.ndarray) -> np.ndarray:
    """Whether each value lies beyond 0 to 1."""
    return np.round(np.abs(values - 0.5), DECIMALS) > 0.5
