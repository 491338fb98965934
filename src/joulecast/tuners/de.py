"""Differential evolution (Storn & Price 1997) from SciPy, with its default strategy and rates."""

from dataclasses import dataclass
from typing import ClassVar

from joulecast.tuners.problem import Problem, Swarm


@dataclass(frozen=True)
class DifferentialEvolution(Swarm):
    """SciPy's differential evolution, `best1bin`."""

    in_step: ClassVar[bool] = False
    smallest: ClassVar[int] = 5

    def search(self, problem: Problem) -> None:
        from scipy.optimize import differential_evolution

        size = len(problem.low)
        while problem.left:  # a population that has shrunk to a point starts again
            try:
                differential_evolution(
                    lambda columns: problem.evaluate_unit(columns.T),
                    [(0, 1)] * size,
                    maxiter=problem.left,
                    tol=0,
                    seed=problem.rng,
                    polish=False,
                    init=problem.rng.random((self.population, size)),
                    updating="deferred",
                    vectorized=True,
                )
            except RuntimeError as error:  # SciPy rewords the objective's own ValueError
                raise error.__cause__ or error from None
