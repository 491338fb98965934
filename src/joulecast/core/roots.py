"""The roots of many equations at once, where one call works them all out."""

from collections.abc import Callable

import numpy as np

MOST_STEPS = 30
FLAT_STEPS = 2  # in a row, after which an equation is taken to have no root


def root(
    function: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    limits: tuple[float, np.ndarray | float],
    tolerance: np.ndarray | float,
    closeness: float = 0.0,
    probe: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Where `function` is 0 to within `tolerance`, or as near as it gets; and whether that is a root.

    Secant steps lead to a bracket, and then the Illinois rule closes it, until a step is below `closeness`.
    scipy's solvers need a bracket to begin with, and several times the calls on a function as straight as
    these are. Where it is flat, steps of at least `probe` look for a slope. Where it is NaN, `start` stays.
    """
    best = near = far = start
    at_best = at_near = at_far = function(start)
    flat, closed = np.zeros(at_best.shape, int), np.zeros(at_best.shape, bool)
    for step in range(MOST_STEPS):
        if not (unsolved := (np.abs(at_best) > tolerance) & (flat <= FLAT_STEPS) & ~closed).any():
            break
        bracketed = at_near * at_far < 0
        with np.errstate(all="ignore"):
            secant = near - at_near * (near - far) / (at_near - at_far)
        if closeness:
            near_enough = unsolved & (np.abs(secant - near) <= closeness)
            best, closed, unsolved = (
                np.where(near_enough, secant, best),
                closed | near_enough,
                unsolved & ~near_enough,
            )
        trial, reach = secant if step else 1.02 * near + 0.01, 4 * np.abs(near) + 1
        if step and (level := unsolved & ~np.isfinite(secant)).any():  # look to one side, and then the other
            down, stride = (
                (at_near > 0) == (flat < FLAT_STEPS),
                np.maximum(np.abs(near) / 2, probe) * flat.clip(min=1) ** 2,
            )
            trial = np.where(level, near + np.where(down, -1, 1) * stride, trial)
        trial = np.where(bracketed, trial, trial.clip(-reach, reach)).clip(*limits)
        flat = np.where(trial == near, FLAT_STEPS + 1, flat)  # it is at a limit
        if not (unsolved := unsolved & (trial != near)).any():
            break
        trial = np.where(unsolved, trial, best)
        at_trial = function(trial)
        flat = np.where(
            unsolved, (flat + 1) * (~bracketed & (np.abs(at_trial - at_near) <= tolerance / 100)), flat
        )
        keep_far = bracketed & (at_trial * at_near > 0)
        far, at_far = np.where(keep_far, far, near), np.where(keep_far, at_far / 2, at_near)
        better = np.abs(at_trial) < np.abs(at_best) - tolerance / 100
        best, at_best = np.where(better, trial, best), np.where(better, at_trial, at_best)
        defined = np.isfinite(at_trial)  # where the function is not, go back half way
        near, at_near = np.where(defined, trial, (trial + best) / 2), np.where(defined, at_trial, at_best)
    return best, closed | (np.abs(at_best) <= tolerance)
