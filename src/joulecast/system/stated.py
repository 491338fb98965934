"""What a scenario states about one series, as paths for the entities of a block."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.conditioning import VALUES, Conditioning
from joulecast.system.block import Block


@dataclass(frozen=True, eq=False)
class Stated:
    """The statements about a series. Each is by entity, year and path, with NaN where it says nothing."""

    value: np.ndarray | None = None
    at_least: np.ndarray | None = None
    at_most: np.ndarray | None = None
    adds: np.ndarray | None = None
    adds_share: np.ndarray | None = None
    departure: np.ndarray | None = None  # from the trend, where that is how `value` was stated

    def __call__(self, otherwise: np.ndarray) -> np.ndarray:
        """Applies the statements to a series that would be `otherwise`."""
        return self._bounded(self._with_additions(self.level(otherwise)))

    @property
    def forms(self) -> dict[str, np.ndarray]:
        """The statements that are made, by the name of their field."""
        return {each.name: paths for each in fields(self) if (paths := getattr(self, each.name)) is not None}

    @property
    def has_additions(self) -> bool:
        return self.adds is not None or self.adds_share is not None

    @cached_property
    def is_stated(self) -> np.ndarray:
        """Marks, by entity and year, where anything is stated."""
        said = [~np.isnan(each).all(axis=2) for each in self.forms.values()]
        return reduce(np.logical_or, said)

    def level(self, otherwise: np.ndarray) -> np.ndarray:
        """Applies the stated values and bounds, but not the additions."""
        return self._bounded(otherwise if self.value is None else or_else(self.value, otherwise))

    def narrowed(self, low: Any, high: Any) -> tuple[np.ndarray, np.ndarray]:
        """Narrows a series' own limits by the stated bounds."""
        return (
            low if self.at_least is None else np.fmax(low, self.at_least),
            high if self.at_most is None else np.fmin(high, self.at_most),
        )

    def fixing_additions(self, otherwise: np.ndarray) -> Stated:
        """Turns any additions to `otherwise` into the values that they give."""
        if not self.has_additions:
            return self
        values = np.where(self.is_stated[..., None], self(otherwise), np.nan)
        return Stated(values, self.at_least, self.at_most)

    def departing_from(self, driven: np.ndarray) -> Stated:
        """Measures a departure from `driven`, which is what the scenario's drivers give."""
        if self.departure is None or self.value is None:
            return self
        return replace(self, value=or_else(driven + np.abs(driven) * self.departure, self.value))

    def goal(self, otherwise: np.ndarray) -> np.ndarray:
        """Returns the values that are asked for, with NaN where the series may stay as it would be."""
        wanted = self(otherwise)
        unset = True if self.value is None else np.isnan(self.value)
        return np.where(unset & (wanted == otherwise), np.nan, wanted)

    def overriding(self, other: Stated | None) -> Stated:
        """Merges two sets of statements. In a year for which these say anything, `other` is left out."""
        if other is None:
            return self
        silent = ~self.is_stated[..., None]
        forms = {
            form: or_else(getattr(self, form), np.where(silent, theirs, np.nan))
            for form, theirs in other.forms.items()
        }
        return replace(self, **forms)

    def plus(self, amount: np.ndarray) -> Stated:
        """Returns the statements with a further addition."""
        return replace(
            self,
            adds=amount if self.adds is None else or_else(self.adds + amount, np.fmax(self.adds, amount)),
        )

    def _bounded(self, values: np.ndarray) -> np.ndarray:
        values = values if self.at_least is None else np.where(values < self.at_least, self.at_least, values)
        return values if self.at_most is None else np.where(values > self.at_most, self.at_most, values)

    def _with_additions(self, level: np.ndarray) -> np.ndarray:
        values = level if self.adds is None else level + np.nan_to_num(self.adds)
        return values if self.adds_share is None else values + np.abs(level) * np.nan_to_num(self.adds_share)


def or_else(values: np.ndarray | None, otherwise: np.ndarray) -> np.ndarray:
    """Returns `values`, with `otherwise` wherever they are NaN or missing."""
    return otherwise if values is None else np.where(np.isnan(values), otherwise, values)


def stated_in(
    block: Block,
    conditioning: Conditioning,
    name: str,
    trend: Callable[[], np.ndarray],
    centre: Callable[[], np.ndarray],
) -> Stated:
    """Returns what is stated for a series in a block. `trend` and `centre` give its trend on demand."""

    def window(form: str, central: bool = block.central) -> Any:
        paths = conditioning.window(form, name, block.entities, block.years, central)
        return None if paths is None else np.where(block.is_changeable(name), paths, np.nan)

    forms = {form: window(form) for form in conditioning.forms}
    values, departure, (low, high) = forms.pop(VALUES), forms.pop("departure", None), block.bounds(name)
    if values is not None:
        given = window(VALUES, True)
        known, changeable = np.isfinite(given), block.is_changeable(name)
        if (
            unfinished := np.flatnonzero(known.any(axis=(1, 2)) & (changeable & ~known).any(axis=(1, 2)))
        ).size:
            paths, point = trend(), centre()
            values = np.array(np.broadcast_arrays(values, paths)[0])
            for place in unfinished:
                cells = (place, changeable[place, :, 0])
                values[cells] = _through_values(
                    paths[cells], point[cells][:, 0], values[cells], given[cells][:, 0], high[place, 0]
                )
        # What is stated stands, even where the history has never been.
        lowest, highest = (extreme.reduce(given, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
        values = values.clip(np.fmin(low, lowest), np.fmax(high, highest))
    if departure is not None:
        values = or_else(values, (trend() + np.abs(trend()) * departure).clip(low, high))
    return Stated(values, **forms, departure=departure)


def _through_values(
    paths: np.ndarray, point: np.ndarray, values: np.ndarray, given: np.ndarray, ceiling: np.ndarray
) -> np.ndarray:
    """Bends one series' trend through stated values, and lets it grow as it would after the last.

    `paths` and `values` are by year and path. `point` and `given` are their central paths.
    """
    known = np.flatnonzero(np.isfinite(given))
    last, steps = known[-1], np.arange(len(point))
    shares = np.column_stack([np.interp(steps, [-1, *known], [0, *unit]) for unit in np.eye(len(known))])
    result = paths + shares @ (values[known] - paths[known])
    result[known] = values[known]
    if given[last] == 0:
        pace = np.zeros(1)  # what has been brought to an end stays ended
    elif np.isfinite(ceiling) and given[last] > point[last]:
        pace = ratio(ceiling - given[last], ceiling - point[last])  # a share has less room left to grow in
    else:
        pace = given[last] / point[last] if point[last] > 0 and given[last] > 0 else np.ones(1)
    result[last:] = values[last] + pace * (paths[last:] - paths[last])
    return result
