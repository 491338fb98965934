"""Particle swarm optimisation (Kennedy & Eberhart 1995), with falling inertia (Shi & Eberhart 1998).

Each particle is pulled towards its own best point and the swarm's.
"""

from dataclasses import dataclass

import numpy as np

from joulecast.tuners.problem import Problem, Swarm

PULL = 2.0
FIRST_INERTIA, LAST_INERTIA = 0.9, 0.4
TOP_SPEED = 0.1  # of the box's width, in one generation


@dataclass(frozen=True)
class Pso(Swarm):
    """Particle swarm optimisation, with inertia that falls from 0.9 to 0.4."""

    def search(self, problem: Problem) -> None:
        particles = problem.uniform(self.population)
        personal_best, personal_values = particles.copy(), problem.evaluate(particles)
        velocity = np.zeros_like(particles)
        limit = TOP_SPEED * (problem.high - problem.low)
        for elapsed in problem.generations(self.population):
            to_personal, to_best = problem.rng.random((2, *particles.shape))
            velocity *= FIRST_INERTIA + (LAST_INERTIA - FIRST_INERTIA) * elapsed
            pull = to_personal * (personal_best - particles) + to_best * (problem.best[:, None] - particles)
            velocity += PULL * pull
            velocity = velocity.clip(-limit, limit)
            particles = (particles + velocity).clip(problem.low, problem.high)
            values = problem.evaluate(particles)
            better = values < personal_values
            personal_best[better], personal_values[better] = particles[better], values[better]
