"""Who takes part in a contest, on equal terms, and which of them are compared."""

from dataclasses import dataclass, fields, replace
from itertools import combinations, product
from typing import Any, get_args

from joulecast.core.errors import InputError
from joulecast.core.settings import Choice, field_values, name_of
from joulecast.evaluation.ranks import Pair
from joulecast.studies.contest.spec import ContestSpec
from joulecast.tuners.problem import Tuner
from joulecast.tuners.registry import make_tuner
from joulecast.tuners.whale import SWITCHES, Form, Woa

SHARED = ("evaluations", "population")  # the study's tuner sets these for everyone
MOST_VALUES = 100_000_000  # runs times evaluations: one tuner's convergence curves are held at once

VARIANTS = {"-".join(forms): forms for forms in product(get_args(Form), repeat=len(SWITCHES))}
UNCHANGED = "off-off-off"
UNTUNED = "none"  # a forecaster with its own settings; a test function has none


@dataclass(frozen=True)
class Lineup:
    tuners: dict[str, Tuner]  # by label
    challenger: str  # the study's own tuner
    pairs: list[Pair]  # the challenger comes first in its pairs
    drawn: list[str]  # those with a line in the charts

    @property
    def evaluations(self) -> int:
        return self.tuners[self.challenger].evaluations

    @property
    def searchers(self) -> list[str]:
        return [label for label in self.tuners if label != UNTUNED]


def line_up(contest: ContestSpec, chosen: Choice) -> Lineup:
    """Builds the lineup around the study's `chosen` tuner, which sets the budget.

    If that is `none`, the first tuner listed is the challenger.
    """
    budget = make_tuner(chosen).evaluations
    if contest.runs * budget > MOST_VALUES:
        raise InputError(f"contest.runs times tuner.evaluations is over {MOST_VALUES:,}. Lower one of them.")
    listed = [choice for choice in contest.tuners if name_of(choice) != UNTUNED]
    if name_of(chosen) == UNTUNED:
        chosen = next(iter(listed), "iwoa")
    chosen_tuner = make_tuner(chosen, evaluations=budget)
    shared = {key: value for key, value in field_values(chosen_tuner).items() if key in SHARED}
    shared["evaluations"] = budget
    chosen_label, _ = _entrant(chosen, shared)
    if contest.ablation:
        base = chosen_tuner if isinstance(chosen_tuner, Woa) else make_tuner("woa", **shared)
        tuners = {label: replace(base, **switches(label)) for label in VARIANTS}
    else:
        tuners = dict(_entrant(choice, shared) for choice in listed)
    if contest.needs_data:
        tuners[UNTUNED] = make_tuner(UNTUNED, evaluations=budget)
    challenger = next((label for label in tuners if tuners[label] == chosen_tuner), chosen_label)
    tuners = {challenger: chosen_tuner} | tuners
    if len(tuners) < 2:
        raise InputError(f"A contest needs a rival for {challenger}. Name another in contest.tuners.")
    if contest.ablation:
        return _ablation(tuners, challenger)
    return Lineup(tuners, challenger, list(combinations(tuners, 2)), list(tuners))


def _ablation(tuners: dict[str, Tuner], challenger: str) -> Lineup:
    baselines = [label for label in (UNCHANGED, UNTUNED) if label in tuners and label != challenger]
    pairs = [*single_changes(), *((challenger, label) for label in baselines)]
    one_repair = [label for label, forms in VARIANTS.items() if sorted(forms) == ["off", "off", "repaired"]]
    drawn = [challenger, *baselines, "printed-printed-printed", *one_repair]
    return Lineup(tuners, challenger, list(dict.fromkeys(pairs)), list(dict.fromkeys(drawn)))


def switches(variant: str) -> dict[str, Any]:
    return dict(zip(SWITCHES, VARIANTS[variant], strict=True))


def single_changes() -> dict[Pair, tuple[str, str]]:
    """Maps each pair of a variant and its twin with one switch off to that switch and its form."""
    return {
        (label, "-".join((switches(label) | {switch: "off"}).values())): (switch, form)
        for switch in SWITCHES
        for label in VARIANTS
        if (form := switches(label)[switch]) != "off"
    }


def settings_of(tuner: Tuner) -> str:
    return ", ".join(f"{name}={value}" for name, value in field_values(tuner).items())


def _entrant(choice: Choice, shared: dict[str, Any]) -> tuple[str, Tuner]:
    tuner = make_tuner(choice, **shared)
    if tuner.evaluations != shared["evaluations"]:
        raise InputError(
            f"{name_of(choice)} has a budget of its own, which would be unfair. "
            "Remove it; tuner.evaluations sets everyone's.",
            key="contest.tuners",
        )
    return _label(choice, tuner, shared), tuner


def _label(choice: Choice, tuner: Tuner, shared: dict[str, Any]) -> str:
    """Returns the tuner's name, and those of its settings that are neither shared nor its defaults."""
    values = [(each, getattr(tuner, each.name)) for each in fields(tuner)]
    changed = [f"{f.name}={value}" for f, value in values if value != shared.get(f.name, f.default)]
    return " ".join([name_of(choice), *changed])
