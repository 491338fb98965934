"""The grey wolf optimiser (Mirjalili, Mirjalili & Lewis 2014).

Each wolf moves to the mean of three points, one drawn around each of the three best points seen.
"""

from dataclasses import dataclass

import numpy as np

from joulecast.tuners.problem import Problem, Swarm

LEADERS = 3


@dataclass(frozen=True)
class Gwo(Swarm):
    """The grey wolf optimiser."""

    def search(self, problem: Problem) -> None:
        wolves = problem.uniform(self.population)
        leaders, scores = _best_of(wolves, problem.evaluate(wolves))
        for elapsed in problem.generations(self.population):
            step, reach = problem.rng.random((2, LEADERS, *wolves.shape))
            around = leaders.swapaxes(0, 1)[:, :, None]
            drawn = around - 2 * (1 - elapsed) * (2 * step - 1) * np.abs(2 * reach * around - wolves)
            wolves = drawn.mean(axis=0).clip(problem.low, problem.high)
            values = problem.evaluate(wolves)
            leaders, scores = _best_of(np.hstack([leaders, wolves]), np.hstack([scores, values]))


def _best_of(points: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first = np.arange(len(points))[:, None], values.argsort(axis=1, kind="stable")[:, :LEADERS]
    return points[first], values[first]
