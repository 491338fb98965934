"""Problem: all that a tuner sees. It keeps the budget, the box and the best point, so no tuner has to."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from joulecast.core.errors import InputError

Objective = Callable[[np.ndarray], ArrayLike]  # one point a row -> one value a row

MOST_EVALUATIONS = 10_000_000  # the convergence curve holds a number for each


class BudgetSpent(BaseException):
    """Ends a search that asks for more than it has. A tuner's own `except Exception` lets it pass."""


class Problem:
    """`runs` independent searches of one function, in step. Each may spend `evaluations`."""

    def __init__(
        self, f: Objective, box: np.ndarray, evaluations: int, rng: np.random.Generator, runs: int = 1
    ) -> None:
        from joulecast.tuners.kernels import clipped, record

        self._f, self._clipped, self._record = f, clipped, record
        self._low, self._high = box.T.copy()
        self.low, self.high = box.T.copy()  # the tuner's own copies
        self.evaluations, self.rng, self.runs = evaluations, rng, runs
        self.spent = 0
        self.best = np.empty((runs, len(box)))  # each run's best point so far
        self.curve = np.empty((runs, evaluations))  # its best value after each evaluation

    @property
    def left(self) -> int:
        return self.evaluations - self.spent

    def evaluate(self, points: np.ndarray) -> np.ndarray:
        """Returns a value for each point along the last axis. With several runs, the first axis is the run.

        Points are moved into the box first. NaN comes back as inf, and so does a point past the budget.
        """
        if not self.left:
            raise BudgetSpent
        points = np.ascontiguousarray(points, float)
        if points.shape[-1] != len(self._low) or not points.size:
            raise InputError(
                f"The tuner asked for an array of shape {points.shape}. "
                f"Give it points of {len(self._low)} coordinates, one a row."
            )
        batch = points.reshape(self.runs, -1, len(self._low))
        count = min(batch.shape[1], self.left)
        found = _numbers(self._f(self._clipped(batch, count, self._low, self._high)), self.runs * count)
        values = self._record(batch, found, self._low, self._high, self.best, self.curve, self.spent)
        self.spent += count
        return values.reshape(points.shape[:-1])

    def uniform(self, members: int) -> np.ndarray:
        """Returns random points in the box, by run and member."""
        return self.low + self.rng.random((self.runs, members, len(self.low))) * (self.high - self.low)

    def evaluate_unit(self, shares: np.ndarray) -> np.ndarray:
        """Evaluates points that are given in the unit cube."""
        return self.evaluate(self.low + shares * (self.high - self.low))

    def generations(self, cost: int) -> Iterator[float]:
        """Yields the share of the search that is over, for each generation that the budget can start."""
        total = -(-self.left // cost)
        return (generation / total for generation in range(total))


@dataclass(frozen=True)
class Tuner:
    """A way to search a box. Subclasses add their settings as fields, and `search`."""

    evaluations: int = 300  # the budget of one search

    in_step: ClassVar[bool] = False  # whether `search` can take a Problem of several runs

    def __post_init__(self) -> None:
        if not isinstance(self.evaluations, Integral) or not 1 <= self.evaluations <= MOST_EVALUATIONS:
            raise InputError(
                f"Set evaluations to a whole number from 1 to {MOST_EVALUATIONS:,}, not {self.evaluations!r}."
            )

    def search(self, problem: Problem) -> None:
        """Calls `problem.evaluate` until it is satisfied or the budget ends."""
        raise NotImplementedError

    def solve(self, f: Objective, box: np.ndarray, rng: np.random.Generator, runs: int = 1) -> Problem:
        problem = Problem(f, box, self.evaluations, rng, runs)
        with suppress(BudgetSpent):
            self.search(problem)
        if not problem.spent:
            raise InputError("The tuner tried no point. Its search must call problem.evaluate(points).")
        return problem


@dataclass(frozen=True)
class Swarm(Tuner):
    """A tuner that moves a population, one generation at a time."""

    population: int = 30

    in_step: ClassVar[bool] = True
    smallest: ClassVar[int] = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.population < self.smallest:
            raise InputError(
                f"A population of {self.population} is too small. Give at least {self.smallest}."
            )
        if self.evaluations < self.population:
            raise InputError(
                f"A budget of {self.evaluations} evaluations is below one population of {self.population}. "
                "Raise evaluations or lower population."
            )


def _numbers(returned: object, wanted: int) -> np.ndarray:
    try:
        values = np.asarray(returned).astype(float, casting="same_kind").ravel()  # None must not pass as NaN
    except (TypeError, ValueError):
        raise InputError(f"The objective must return numbers, not {returned!r:.60}.") from None
    if len(values) != wanted:
        raise InputError(
            f"The objective returned {len(values)} values for {wanted} points. It must return one number for "
            "each point; with vectorized=True, the points are the rows of its argument."
        )
    return values
