"""Finds the roots of many equations at once, where one call evaluates them all."""

from collections.abc import Callable

import numpy as np

MOST_STEPS = 30
PATIENCE = 3  # steps in a row that come no nearer, after which an equation is taken to have no root


def root(
    function: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    limits: tuple[float, np.ndarray | float],
    tolerance: np.ndarray | float,
    closeness: float = 0.0,
    probe: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns where `function` is within `tolerance` of 0, or nearest to it, and whether that is a root.

    Secant steps lead to a bracket, and the rule of Anderson and Björck closes it, until a step is below
    `closeness`. Where the function is flat, steps of at least `probe` look for a slope. Where it is NaN,
    `start` stays. scipy's solvers need a bracket first, and many more calls on a straight line.
    """
    best = near = far = start
    at_best = at_near = at_far = function(start)
    idle, converged = np.zeros(at_best.shape, int), np.zeros(at_best.shape, bool)
    for step in range(MOST_STEPS):
        bracketed = np.sign(at_near) * np.sign(at_far) < 0
        unsolved = (np.abs(at_best) > tolerance) & ~converged & (idle < PATIENCE * (1 + bracketed))
        if not unsolved.any():
            break
        with np.errstate(all="ignore"):
            trial = near - at_near * (near - far) / (at_near - at_far) if step else 1.02 * near + 0.01
        if step and closeness:
            converged |= unsolved & (np.abs(trial - near) <= closeness)
            best, unsolved = np.where(converged & unsolved, trial, best), unsolved & ~converged
        if (flat := unsolved & ~np.isfinite(trial)).any():  # look to one side, and then to the other
            stride = np.maximum(np.abs(near) / 2, probe) * idle.clip(min=1) ** 2
            trial = np.where(flat, near + np.where((at_near > 0) == (idle < 2), -stride, stride), trial)
        reach = 4 * np.abs(near) + 1
        trial = np.where(bracketed, trial, trial.clip(-reach, reach)).clip(*limits)
        idle = np.where(trial == near, 2 * PATIENCE, idle)  # it is at a limit
        if not (unsolved := unsolved & (trial != near)).any():
            break
        trial = np.where(unsolved, trial, best)
        at_trial = function(trial)
        with np.errstate(all="ignore"):
            shrink = 1 - at_trial / at_near
        keep_far = bracketed & (shrink < 1)
        far = np.where(keep_far, far, near)
        at_far = np.where(keep_far, at_far * np.where(keep_far & (shrink > 0.1), shrink, 0.5), at_near)
        better = np.abs(at_trial) < np.abs(at_best) - tolerance / 100
        idle = np.where(unsolved & better, 0, idle + 1)
        best, at_best = np.where(better, trial, best), np.where(better, at_trial, at_best)
        defined = np.isfinite(at_trial)  # where the function is not, go back half way
        near, at_near = np.where(defined, trial, (trial + best) / 2), np.where(defined, at_trial, at_best)
    return best, converged | (np.abs(at_best) <= tolerance)
