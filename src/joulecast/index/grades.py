"""Grades: named bands of the index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from joulecast.core.errors import InputError

DECIMALS = 12  # scores are compared at this precision, so 0.1 + 0.2 + 0.3 is 0.6 in any order


@dataclass(frozen=True)
class Grading:
    """The grades, best first. Each includes its lower threshold, and the outer ones extend past 0 and 1."""

    labels: tuple[str, ...]  # "II (basically secure)": a name, then an optional meaning in brackets
    thresholds: tuple[float, ...]

    @classmethod
    def of(cls, labels: Sequence[str], thresholds: Sequence[float]) -> Grading:
        size = len(labels)
        grading = cls(tuple(labels), tuple(thresholds) or tuple(k / size for k in range(size - 1, 0, -1)))
        if size < 2 or len(set(grading.names)) < size:
            raise InputError("'grades' needs two or more different names, best first: [high, middle, low].")
        if len(grading.thresholds) != size - 1:
            raise InputError(
                f"{size} grades need {size - 1} thresholds, not {len(thresholds)}. Give both, best first, "
                "as in {grades: [high, middle, low], thresholds: [0.7, 0.4]}."
            )
        if not all(high > low for high, low in grading.bands):
            raise InputError("'thresholds' must fall from the best grade to the worst, between 1 and 0.")
        return grading

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(label.partition(" (")[0] for label in self.labels)

    @property
    def meanings(self) -> tuple[str, ...]:
        return tuple(label.partition(" (")[2].removesuffix(")") for label in self.labels)

    @property
    def bands(self) -> list[tuple[float, float]]:
        """Each grade's (highest, lowest) score."""
        return list(pairwise((1.0, *self.thresholds, 0.0)))

    def place(self, scores: np.ndarray | float) -> np.ndarray:
        """Returns the position of each score's grade: 0 for the best."""
        rounded = np.round(scores, DECIMALS)
        return np.sum([rounded < threshold for threshold in self.thresholds], axis=0)

    def name(self, scores: np.ndarray) -> np.ndarray:
        return np.array(self.names)[self.place(scores)]

    def odds(self, paths: np.ndarray) -> np.ndarray:
        """Returns the share of the defined paths in each grade. Paths lie along the last axis."""
        rounded, size = np.round(paths, DECIMALS), np.count_nonzero(~np.isnan(paths), axis=-1, keepdims=True)
        reached = np.stack([np.count_nonzero(rounded >= each, axis=-1) for each in self.thresholds], axis=-1)
        return np.diff(reached, prepend=0, append=size) / np.where(size > 0, size, np.nan)


def ranks(scores: np.ndarray) -> np.ndarray:
    """Ranks along the last axis, with 1 for the highest. Equal scores share the better rank; NaN is last."""
    falling = -np.round(scores, DECIMALS)
    order = np.argsort(falling, axis=-1)
    ordered = np.take_along_axis(falling, order, axis=-1)
    places = np.broadcast_to(np.arange(1, scores.shape[-1] + 1), scores.shape).copy()
    places[..., 1:][ordered[..., 1:] == ordered[..., :-1]] = 0
    ranked = np.empty_like(places)
    np.put_along_axis(ranked, order, np.maximum.accumulate(places, axis=-1), axis=-1)
    return ranked
