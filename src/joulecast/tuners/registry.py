"""The tuners by name, for Python and for Hydra."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, make_dataclass
from typing import Any

from joulecast.core.errors import InputError
from joulecast.core.settings import Choice, build
from joulecast.tuners.baselines import NoTuning, RandomSearch
from joulecast.tuners.bat import Bat
from joulecast.tuners.cma import CmaEs
from joulecast.tuners.de import DifferentialEvolution
from joulecast.tuners.gwo import Gwo
from joulecast.tuners.problem import Problem, Tuner
from joulecast.tuners.pso import Pso
from joulecast.tuners.tpe import Optuna
from joulecast.tuners.whale import Iwoa, PrintedIwoa, Woa

TUNERS: dict[str, type[Tuner]] = {
    "iwoa": Iwoa,
    "iwoa_printed": PrintedIwoa,
    "woa": Woa,
    "pso": Pso,
    "gwo": Gwo,
    "bat": Bat,
    "cmaes": CmaEs,
    "de": DifferentialEvolution,
    "optuna": Optuna,
    "random": RandomSearch,
    "none": NoTuning,
}
_BUILT_IN = frozenset(TUNERS)

Search = Callable[[Problem], None]
TunerChoice = Choice | Tuner | type[Tuner] | Search


def make_tuner(choice: TunerChoice, **shared: Any) -> Tuner:
    """Builds a tuner from a name, a mapping with `name`, or a user's own. `shared` goes to a named one."""
    if isinstance(choice, str | dict):
        return build("tuner", TUNERS, choice, **shared)
    return choice if isinstance(choice, Tuner) else _class_of(choice)()


def register_tuner(name: str, tuner: Tuner | type[Tuner] | Search) -> None:
    """Makes `tuner=name` work. A tuner is a function `search(problem)`, or a Tuner with that method."""
    if name in _BUILT_IN:
        raise InputError(f"'{name}' is a built-in tuner. Register yours under another name.")
    TUNERS[name] = _class_of(tuner)


def _class_of(tuner: Any) -> type[Tuner]:
    if isinstance(tuner, type) and issubclass(tuner, Tuner):
        return tuner
    if isinstance(tuner, Tuner):  # its settings become the defaults
        settings = [
            (each.name, each.type, field(default=getattr(tuner, each.name))) for each in fields(tuner)
        ]
        return make_dataclass(type(tuner).__name__, settings, bases=(type(tuner),), frozen=True)
    if isinstance(tuner, type) or not callable(tuner):
        raise InputError(f"{tuner!r:.60} is not a tuner. Give a name, a Tuner or a function search(problem).")

    @dataclass(frozen=True)
    class Custom(Tuner):
        def search(self, problem: Problem) -> None:
            tuner(problem)

    return Custom
