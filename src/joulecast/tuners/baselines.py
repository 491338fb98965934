"""What a tuner has to beat: random points, and no search at all."""

from dataclasses import dataclass
from typing import ClassVar

from joulecast.tuners.problem import Problem, Tuner

POINTS_AT_ONCE = 50


@dataclass(frozen=True)
class RandomSearch(Tuner):
    """Uniform random points."""

    in_step: ClassVar[bool] = True

    def search(self, problem: Problem) -> None:
        while problem.left:
            problem.evaluate(problem.uniform(POINTS_AT_ONCE))


@dataclass(frozen=True)
class NoTuning(Tuner):
    """A forecaster keeps its own settings. A bare function is evaluated once, at the centre of the box."""

    def search(self, problem: Problem) -> None:
        problem.evaluate(problem.low + (problem.high - problem.low) / 2)
