"""The whale optimisation algorithm (Mirjalili & Lewis 2016) and its improved form (doi:10.3390/su13158670).

Each whale circles the best point, spirals towards it, or follows another whale. The improved form makes three
changes. Each can be off, as printed in the paper, or repaired; the repairs are this project's.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator

from joulecast.tuners.problem import Problem, Swarm

Form = Literal["off", "printed", "repaired"]
Switch = Annotated[Form, BeforeValidator(lambda form: "off" if form is False else form)]  # YAML's bare off

SWITCHES = ("chaotic_start", "convergence_factor", "neighbourhood_step")
STEP_SHARE = 0.02  # of the box's width: the unit of the repaired step when the search starts


@dataclass(frozen=True)
class Woa(Swarm):
    """The whale optimisation algorithm."""

    chaotic_start: Switch = "off"
    convergence_factor: Switch = "off"
    neighbourhood_step: Switch = "off"

    def search(self, problem: Problem) -> None:
        from joulecast.tuners.kernels import move_whales

        whales = self._start(problem)
        problem.evaluate(whales)
        steps = self.neighbourhood_step != "off"
        for elapsed in problem.generations(self.population + steps):
            draws = problem.rng.random((problem.runs, self.population, 4))
            a = convergence_factor(self.convergence_factor, elapsed)
            whales = move_whales(whales, problem.best, a, draws, problem.low, problem.high)
            problem.evaluate(whales)
            if steps:
                problem.evaluate(self._neighbours(problem, whales, elapsed))

    def _start(self, problem: Problem) -> np.ndarray:
        if self.chaotic_start == "off":
            return problem.uniform(self.population)
        shares = logistic_orbits(problem.rng, problem.runs, self.population, len(problem.low))
        if self.chaotic_start == "repaired":
            shares = np.arcsin(np.sqrt(shares)) * 2 / np.pi  # the orbit crowds both ends; this evens it out
        return problem.low + shares * (problem.high - problem.low)

    def _neighbours(self, problem: Problem, whales: np.ndarray, elapsed: float) -> np.ndarray:
        """Returns a point near one random whale of each run. The whale stays put."""
        rng, runs = problem.rng, problem.runs
        picked = whales[np.arange(runs), rng.integers(self.population, size=runs)]
        if self.neighbourhood_step == "printed":
            return picked * (1 + rng.poisson(size=(runs, 1)))
        up, down = rng.poisson(size=(2, *picked.shape))
        return picked + STEP_SHARE * (1 - elapsed) * (problem.high - problem.low) * (up - down)


@dataclass(frozen=True)
class Iwoa(Woa):
    """The improved whale algorithm, with its three changes repaired."""

    chaotic_start: Switch = "repaired"
    convergence_factor: Switch = "repaired"
    neighbourhood_step: Switch = "repaired"


@dataclass(frozen=True)
class PrintedIwoa(Woa):
    """The improved whale algorithm as its paper prints it."""

    chaotic_start: Switch = "printed"
    convergence_factor: Switch = "printed"
    neighbourhood_step: Switch = "printed"


def convergence_factor(form: Form, elapsed: float) -> float:
    """Returns how far a whale may overshoot, from 2 at the start towards 0. Above 1 it may explore."""
    linear = 2 * (1 - elapsed)
    if form == "off":
        return linear
    if form == "repaired":
        return 2 * (1 - elapsed) ** 2
    if linear < 0.5:
        return 1 / (1 + math.exp(2 * math.cos(math.pi * linear / 2))) - 0.11
    return min(0.3 - math.log10(2 * math.cos(math.pi * linear / 4)), 2.0)  # it has a pole at the start


def logistic_orbits(rng: np.random.Generator, runs: int, members: int, size: int) -> np.ndarray:
    """Iterates the paper's chaotic map once for each member, at μ = 2, the only value that spans (0, 1)."""
    orbits = np.empty((runs, members, size))
    x = rng.random((runs, size))
    for member in range(members):
        x = 1 - 4 * x * (1 - x)
        stuck = (x <= 0) | (x == 0.25) | (x >= 1)  # fixed points, and the way into one
        x[stuck] = rng.random(stuck.sum())
        orbits[:, member] = x
    return orbits
