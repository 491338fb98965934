"""Optuna's tree-structured Parzen estimator (Bergstra et al. 2011), with Optuna's default settings."""

from dataclasses import dataclass

import numpy as np

from joulecast.core.errors import InputError
from joulecast.tuners.problem import Problem, Tuner

MOST_TRIALS = 5_000


@dataclass(frozen=True)
class Optuna(Tuner):
    """Optuna's TPE sampler. Each trial costs more than the last, so the budget is at most 5,000."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.evaluations > MOST_TRIALS:
            raise InputError(
                f"Optuna cannot make {self.evaluations:,} evaluations: each trial costs more than the last. "
                f"Give it a few hundred, as in evaluations=300 ({MOST_TRIALS:,} at most)."
            )

    def search(self, problem: Problem) -> None:
        import optuna

        ends = zip(problem.low, problem.high, strict=True)
        space = {f"x{j}": optuna.distributions.FloatDistribution(*pair) for j, pair in enumerate(ends)}
        sampler = optuna.samplers.TPESampler(seed=int(problem.rng.integers(2**32)))
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        try:
            study = optuna.create_study(sampler=sampler)
            while problem.left:
                trial = study.ask(space)
                study.tell(trial, float(problem.evaluate(np.array([trial.params[name] for name in space]))))
        finally:
            optuna.logging.set_verbosity(verbosity)
