"""Which of an entity's series drive its target, and why the others do not."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Panel
from joulecast.core.words import count, listing
from joulecast.models.drivers.screening import PASS_MARK, grey_grades
from joulecast.models.drivers.training import TrainingData
from joulecast.models.regression_design import ROUNDING

FEWEST_YEARS = 8  # that a target and its drivers must share
FEWEST_YEARS_STATED = 3
MOST_DRIVERS = 500  # of one target; the work grows with the cube of their number
LONGEST_LAG = 5  # years by which a driver may end before the target

Screening = Literal["none", "gra"] | Sequence[str]


@dataclass
class Selection:
    """The drivers that were chosen for one entity. Names are the candidates', not their stand-ins'."""

    candidates: Sequence[str]
    grades: dict[str, float] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # with the reason
    sample: TrainingData | None = None

    @property
    def kept(self) -> list[str]:
        return [name for name in self.candidates if name not in self.left_out]

    def words(self) -> str:
        reasons = (f"{name} ({reason})" for name, reason in self.left_out.items())
        return f"Left out: {listing(reasons)}." if self.left_out else ""


@dataclass(frozen=True)
class Selector:
    history: Panel
    forecastable: Collection[Key]
    screening: Screening
    stand_ins: Mapping[str, str]
    screen_only: Collection[str]
    stated: bool = False  # the weights are given, so nothing has to be learnt from the years

    def select(self, target: Key, candidates: Sequence[str]) -> Selection:
        selection = Selection(candidates)
        if self.screening not in ("none", "gra"):
            unlisted = [n for n in candidates if {n, self.modelled(n)}.isdisjoint(self.screening)]
            selection.left_out |= dict.fromkeys(unlisted, "not in the screening list")
        if self.screening == "gra":
            self._grade(target, selection)
        selection.left_out |= {
            name: "for screening only" for name in selection.kept if name in self.screen_only
        }
        years = self._shared_years(target, selection, {name: self.modelled(name) for name in selection.kept})
        if names := tuple(dict.fromkeys(map(self.modelled, selection.kept))):
            if len(names) > MOST_DRIVERS:
                raise InputError(
                    f"{target} has {len(names):,} candidates, and the limit is {MOST_DRIVERS}. "
                    "List the few that matter as its drivers.",
                    key="drivers",
                )
            drivers = np.column_stack([self._values(Key(target.entity, name))[years] for name in names])
            last_year = int(self.history.years[years][-1])
            values, signed = (
                self._values(target)[years],
                self.history.bounds[self.history.rows[target], 0] < 0,
            )
            selection.sample = TrainingData(target, last_year, values, names, drivers, signed)
        return selection

    def modelled(self, name: str) -> str:
        return self.stand_ins.get(name, name)

    def _values(self, key: Key) -> np.ndarray:
        return self.history.values[self.history.rows[key]]

    def _grade(self, target: Key, selection: Selection) -> None:
        years = self._shared_years(target, selection, {name: name for name in selection.kept})
        if names := selection.kept:
            values = np.column_stack([self._values(Key(target.entity, name))[years] for name in names])
            selection.grades = dict(
                zip(names, grey_grades(self._values(target)[years], values).tolist(), strict=True)
            )
            for name, grade in selection.grades.items():
                if grade <= PASS_MARK:
                    selection.left_out[name] = f"grey relational grade {grade:.3f}, not above {PASS_MARK}"

    def _shared_years(self, target: Key, selection: Selection, series: Mapping[str, str]) -> np.ndarray:
        """Marks the years that the target shares with the usable `series`, and leaves out the others.

        The longest come first, so a short one is the one to go if they do not fit together.
        """
        keys = {name: Key(target.entity, each) for name, each in series.items()}
        selection.left_out |= {name: "no data" for name, key in keys.items() if key not in self.history.rows}
        years = ~np.isnan(self._values(target))
        present = {name: years & ~np.isnan(self._values(keys[name])) for name in selection.kept}
        for name in sorted(present, key=lambda name: -present[name].sum()):
            if fault := self._fault(target, keys[name], years & present[name]):
                selection.left_out[name] = fault
            else:
                years = years & present[name]
        for name in () if self.stated else selection.kept:
            values = self._values(keys[name])[years]
            if np.ptp(values) <= ROUNDING * np.abs(values).max():
                selection.left_out[name] = "constant"
        return years

    def _fault(self, target: Key, driver: Key, shared: np.ndarray) -> str:
        """Returns why the driver cannot be used in the `shared` years, or nothing if it can."""
        rows, last_years = self.history.rows, self.history.last_years
        if shared.sum() < (fewest := FEWEST_YEARS_STATED if self.stated else FEWEST_YEARS):
            return f"{count(int(shared.sum()), 'year')} in common, and {fewest} are needed"
        if last_years[rows[target]] - last_years[rows[driver]] > LONGEST_LAG:
            return f"ends in {last_years[rows[driver]]}, over {LONGEST_LAG} years before the target"
        if not self.stated and np.ptp(self._values(target)[shared]) == 0:
            return "the target is constant in its years"
        if not self.stated and np.ptp(self._values(driver)[shared]) == 0:
            return "constant"
        return "" if driver in self.forecastable else "cannot be forecast"
