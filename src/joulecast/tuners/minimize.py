"""Minimise a function in a box."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.seeding import seeded
from joulecast.core.settings import checked
from joulecast.tuners.problem import Objective, Tuner
from joulecast.tuners.ranges import Range
from joulecast.tuners.registry import TunerChoice, make_tuner

Bounds = Iterable[Sequence[Any] | Range]


@dataclass(frozen=True, eq=False)
class Minimum:
    x: np.ndarray  # the best point tried
    fun: float  # its value; inf if the function was NaN everywhere
    nfev: int  # evaluations spent
    curve: np.ndarray = field(repr=False)  # the best value after each of them


def minimize(
    f: Callable[[np.ndarray], Any],
    bounds: Bounds,
    tuner: TunerChoice = "iwoa",
    evaluations: int | None = 15_000,
    seed: int = 0,
    vectorized: bool = False,
) -> Minimum:
    """Finds the lowest value of `f` in at most `evaluations` tries; None means the tuner's own budget.

    `bounds` holds `(low, high)` for each coordinate, or `(low, high, "log")` or `(low, high, "integer")`.
    With `vectorized`, `f` takes one point a row and returns a value for each. NaN counts as the worst value.
    """
    if not callable(f):
        raise InputError(f"The objective must be a function of one point, not {f!r:.60}.")
    objective = f if vectorized else lambda points: list(map(f, points))
    return repeat(objective, bounds, with_budget(tuner, evaluations), runs=1, seed=seed)[0]


def with_budget(choice: TunerChoice, evaluations: int | None) -> Tuner:
    if evaluations is None:
        return make_tuner(choice)
    budget = checked(int, evaluations, "evaluations")
    return replace(make_tuner(choice, evaluations=budget), evaluations=budget)


def repeat(f: Objective, bounds: Bounds, tuner: Tuner, runs: int, seed: int) -> list[Minimum]:
    """Makes independent searches of a vectorized `f`, all in step if the tuner can, as that is faster."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    ranges = [Range.of(each) for each in bounds] if isinstance(bounds, Iterable) else []
    if not ranges:
        raise InputError("There is nothing to search. Give bounds as a list of (low, high) pairs.")
    scaled = [(j, each) for j, each in enumerate(ranges) if each.scale != "linear"]

    def decoded(points: np.ndarray) -> np.ndarray:
        for j, each in scaled:
            points[:, j] = each.decode(points[:, j])
        return points

    rng, box = np.random.default_rng(seed), np.array([each.box for each in ranges], float)
    sizes = [runs] if tuner.in_step else [1] * runs
    with seeded(seed):  # for a user's tuner or function that draws on the global generators
        problems = [tuner.solve(lambda points: f(decoded(points)), box, rng, size) for size in sizes]
    return [
        Minimum(x, float(curve[problem.spent - 1]), problem.spent, curve[: problem.spent])
        for problem in problems
        for x, curve in zip(decoded(problem.best), problem.curve, strict=True)
    ]
