"""The bat algorithm (Yang 2010).

A bat either flies on or tries a point beside the best one. Each move that it accepts makes it quieter, and
so less likely to accept the next.
"""

import math
from dataclasses import dataclass

import numpy as np

from joulecast.tuners.problem import Problem, Swarm

TOP_FREQUENCY = 2.0
WALK_SHARE = 0.01  # of the box's width, at full loudness
FADING = 0.9
TOP_PULSE_RATE, PULSE_GROWTH = 0.5, 0.9


@dataclass(frozen=True)
class Bat(Swarm):
    """The bat algorithm."""

    def search(self, problem: Problem) -> None:
        bats = problem.uniform(self.population)
        values = problem.evaluate(bats)
        velocity = np.zeros_like(bats)
        loudness, pulse_rate = np.ones_like(values), np.zeros_like(values)
        for generation, _ in enumerate(problem.generations(self.population), start=1):
            frequency, pulse, hearing = problem.rng.random((3, *values.shape))
            best = problem.best[:, None]
            velocity += (bats - best) * (TOP_FREQUENCY * frequency[..., None])
            reach = WALK_SHARE * (problem.high - problem.low) * loudness.mean(axis=1)[:, None, None]
            walk = best + reach * problem.rng.uniform(-1, 1, bats.shape)
            tried = np.where((pulse > pulse_rate)[..., None], walk, bats + velocity)
            found = problem.evaluate(tried)
            accepted = (found <= values) & (hearing < loudness)
            bats[accepted] = tried[accepted].clip(problem.low, problem.high)
            values[accepted] = found[accepted]
            loudness[accepted] *= FADING
            pulse_rate[accepted] = TOP_PULSE_RATE * (1 - math.exp(-PULSE_GROWTH * generation))
