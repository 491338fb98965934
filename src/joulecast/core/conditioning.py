"""Conditioning: what a scenario states about the future, and how it wants that brought about."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key

VALUES = "values"


@dataclass(frozen=True)
class Mechanism:
    """How a statement about one series is brought about."""

    replaced_by: Mapping[str, float] = field(default_factory=dict)  # parts of its total, with weights
    through: Sequence[str] = ()  # the series to solve for, or the parts that take up a total's change
    switches_to: Mapping[str, float] = field(default_factory=dict)  # what each unit lost adds to others
    phase_out: bool = False
    temporary: bool = False  # what it adds later returns to 0
    goal_years: Sequence[int] = ()  # the years that it names, in which a miss is worth a caution


@dataclass(frozen=True, eq=False)
class Conditioning:
    """A scenario's statements as paths, which hold NaN in the years for which nothing is stated."""

    values: Forecast
    # The other forms of statement: "at_most", "at_least", "adds", "adds_share", and "departure" from the
    # trend. Shares and departures are fractions.
    edits: Mapping[str, Forecast] = field(default_factory=dict)
    mechanisms: Mapping[str, Mechanism] = field(default_factory=dict)
    precision: float = 1e-10  # to which a goal is solved, as a share of it

    @property
    def forms(self) -> dict[str, Forecast]:
        return {VALUES: self.values, **self.edits}

    def mechanism_of(self, series: str) -> Mechanism:
        return self.mechanisms.get(series, Mechanism())

    @cached_property
    def entities(self) -> dict[str, set[str]]:
        """The entities for which something is stated, by series."""
        stated: dict[str, set[str]] = {}
        for paths in self.forms.values():
            for row in np.flatnonzero(np.isfinite(paths.point).any(axis=1)).tolist():
                entity, series = paths.keys[row]
                stated.setdefault(series, set()).add(entity)
        return stated

    @cached_property
    def gap_steps(self) -> int:
        """How many steps of the trend are needed to lead up to a value that is stated after a gap."""
        known = np.isfinite(self.values.point)
        after_gap = (known[:, 1:] & ~known[:, :-1]).any(axis=0)
        return int(np.flatnonzero(after_gap).max(initial=-2)) + 2

    def changed(self, change: Callable[[Forecast], Forecast]) -> Conditioning:
        """Returns the conditioning with `change` applied to the paths of every form of statement."""
        edits = {form: change(paths) for form, paths in self.edits.items()}
        return replace(self, values=change(self.values), edits=edits)

    def where(self, kept: Callable[[Key], bool]) -> Conditioning:
        return self.changed(lambda paths: paths.take(list(filter(kept, paths.keys))))

    def merged(self, other: Conditioning) -> Conditioning:
        """Returns the statements of both. `other` wins where both state a series for an entity."""
        forms = self.where(lambda key: key.entity not in other.entities.get(key.series, ())).forms
        forms |= {form: forms.get(form, paths).merged(paths) for form, paths in other.forms.items()}
        mechanisms, precision = {**self.mechanisms, **other.mechanisms}, max(self.precision, other.precision)
        return Conditioning(forms.pop(VALUES), forms, mechanisms, precision)

    def only(self, entities: Iterable[str]) -> Conditioning:
        keys = [Key(entity, name) for entity in entities for name in self.entities]
        return self.changed(lambda paths: paths.take([key for key in keys if key in paths.rows]))

    def without(self, series: Collection[str], entities: Collection[str]) -> Conditioning:
        return self.where(lambda key: key.series not in series or key.entity not in entities)

    def window(
        self, form: str, series: str, entities: Sequence[str], years: np.ndarray, central: bool
    ) -> np.ndarray | None:
        """Returns what is stated in one form, by entity, year and path, or None if nothing is."""
        stated = self.forms[form]
        rows = np.array([stated.rows.get(Key(entity, series), -1) for entity in entities])
        if not (present := rows >= 0).any():
            return None
        steps = years - stated.origins[rows[present], None] - 1
        inside = steps.clip(0, stated.horizon - 1)
        paths = stated.point[rows[present], :, None] if central else stated.paths(rows[present])
        paths = paths[np.arange(present.sum())[:, None], inside]
        window = np.full((len(rows), len(years), paths.shape[2]), np.nan)
        window[present] = np.where((steps == inside)[..., None], paths, np.nan)
        return window
