"""CMA-ES (Hansen 2016) from the `cmaes` library, restarted with twice the population whenever it stalls."""

from dataclasses import dataclass

import numpy as np

from joulecast.tuners.problem import Problem, Tuner

FIRST_STEP = 0.3  # of the box's width


@dataclass(frozen=True)
class CmaEs(Tuner):
    """CMA-ES, which restarts with twice the population when it stalls."""

    def search(self, problem: Problem) -> None:
        from cmaes import CMA

        size = None
        while problem.left:
            start, seed = problem.rng.random(len(problem.low)), int(problem.rng.integers(2**32))
            strategy = CMA(start, FIRST_STEP, seed=seed, population_size=size)
            size = 2 * strategy.population_size
            with np.errstate(invalid="ignore"):  # the stopping rule subtracts values, which may be inf
                while not strategy.should_stop():
                    points = np.array([strategy.ask() for _ in range(strategy.population_size)])
                    strategy.tell(list(zip(points, problem.evaluate_unit(_mirrored(points)), strict=True)))


def _mirrored(points: np.ndarray) -> np.ndarray:
    """Folds points into the unit cube. Clipping would leave a plateau outside it, and redrawing is slow."""
    return np.abs(points - 2 * np.round(points / 2))
