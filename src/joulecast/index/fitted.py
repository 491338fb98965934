"""FittedIndex: the scales and weights of an index, frozen on reference values."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.words import listing
from joulecast.index.aggregate import Aggregation, aggregations
from joulecast.index.normalise import Scale
from joulecast.index.rules.base import Indicators, Weighing
from joulecast.index.settings import IndexSpec


@dataclass(frozen=True, eq=False)
class FittedIndex:
    method: IndexSpec
    indicators: Indicators
    reference: np.ndarray  # raw values, by observation and indicator

    @cached_property
    def normalisation(self) -> str:
        declared = any(indicator.goalposts for indicator in self.indicators.values())
        if self.method.normalisation == "goalposts" and not declared:
            example = f"{next(iter(self.indicators))}: {{better: higher, goalposts: [0, 100]}}"
            raise InputError(f"No indicator has goalposts. Declare them, as in {example}.")
        if self.method.normalisation == "auto":
            return "goalposts" if declared else "minmax"
        return self.method.normalisation

    @cached_property
    def scales(self) -> list[Scale]:
        return [
            Scale.fit(indicator, values, self.normalisation, self.method.winsorise)
            for indicator, values in zip(self.indicators.values(), self.reference.T, strict=True)
        ]

    @cached_property
    def aggregation(self) -> Aggregation:
        return aggregations(self.method.floor)[self.method.aggregation]

    @property
    def varying(self) -> np.ndarray:
        return np.array([scale.varies for scale in self.scales])

    @cached_property
    def usable(self) -> np.ndarray:
        """Whether each indicator can count: it varied, or it has goalposts and the rule reads no data."""
        return np.array([s.varies or (s.fixed and not self.method.rule.reads_data) for s in self.scales])

    @cached_property
    def weighing(self) -> Weighing:
        if not self.usable.any():
            once = len(self.reference) < 2
            cause = "The reference years hold one observation" if once else "No indicator varies"
            raise InputError(
                f"{cause}, so {listing(self.indicators)} cannot be put on a scale. Add years or entities, "
                "widen reference_years, or declare goalposts and use index=equal."
            )
        return self._weigh(self.usable)

    @cached_property
    def weights(self) -> np.ndarray:
        if not self.weighing.values.sum() > 0:
            usable = listing(compress(self.indicators, self.usable))
            raise InputError(
                f"Every indicator that varies ({usable}) has a weight of 0. Give one of them more."
            )
        return self.weighing.values / self.weighing.values.sum()

    def weights_without(self, position: int) -> np.ndarray:
        """Returns the rule's weights once an indicator is left out. Another must have weight."""
        values = self._weigh(self.usable & (np.arange(len(self.usable)) != position)).values
        return values / values.sum()

    def _weigh(self, kept: np.ndarray) -> Weighing:
        shown = kept if self.method.rule.reads_data else np.ones_like(kept)
        minmax_scores = np.column_stack([scale.minmax_scores for scale in compress(self.scales, shown)])
        weighing = self.method.rule.weigh(minmax_scores, dict(compress(self.indicators.items(), shown)))
        values = np.zeros(len(kept))
        values[shown] = weighing.values
        return replace(weighing, values=values * kept)

    def labels(self, names: Iterable[str], most: int = 6) -> str:
        """Lists some indicators by their labels, for a sentence."""
        return listing((self.indicators[name].label or name for name in names), most)

    def scores(self, values: Iterable[np.ndarray]) -> np.ndarray:
        """Scores one array of raw values for each indicator. Indicators lie along the result's last axis."""
        return np.stack([scale(each) for scale, each in zip(self.scales, values, strict=True)], axis=-1)

    def index(self, values: Iterable[np.ndarray]) -> np.ndarray:
        """Returns the index, from one array of raw values for each indicator."""
        return self.aggregation(self.scores(values), self.weights)

    @property
    def reach(self) -> tuple[float, float]:
        """The lowest and the highest index that any values could give."""
        extremes = np.column_stack([scale.reach for scale in self.scales]).clip(-1e100, 1e100)
        low, high = self.aggregation(extremes, self.weights).tolist()
        return low if low > -1e6 else -np.inf, high if high < 1e6 else np.inf
