"""The 13 standard test functions (Yao, Liu & Lin 1999), plain and shifted.

Most have their minimum at the centre of the box, which flatters a tuner that drifts towards the origin.
Shifting moves the minimum and changes nothing else. In the formulas, each column of `x` is one point.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from joulecast.tuners.problem import Objective

LARGEST_SHIFT = 0.4  # of the distance from the centre of the box to its edge


@dataclass(frozen=True)
class Function:
    title: str
    formula: Callable[[np.ndarray], np.ndarray]
    edge: float  # the box is ±edge in every coordinate
    multimodal: bool = False
    noisy: bool = False
    shiftable: bool = True
    least: float = 0.0  # the minimum, for each dimension

    def box(self, dimensions: int) -> np.ndarray:
        return np.tile([-self.edge, self.edge], (dimensions, 1)).astype(float)

    def objective(self, dimensions: int, shifted: bool = False, seed: int = 0) -> Objective:
        """The function of one point a row. The seed sets the shift and the noise."""
        from joulecast.tuners.function_kernels import shifted_columns

        (rng,) = np.random.default_rng(seed).spawn(1)  # a tuner with the same seed must not draw the shift
        offset = rng.uniform(-1, 1, dimensions) * LARGEST_SHIFT * self.edge * (shifted and self.shiftable)

        def f(points: np.ndarray) -> np.ndarray:
            values = self.formula(shifted_columns(points, offset))
            return values + rng.random(len(values)) if self.noisy else values

        return f


def _sin2(x: np.ndarray) -> np.ndarray:
    """sin²(πx)."""
    from joulecast.tuners.function_kernels import sin_pi_squared

    return sin_pi_squared(x)


def _cos(turns: np.ndarray) -> np.ndarray:
    """cos(2π·turns)."""
    return 1 - 2 * _sin2(turns)


def _dot(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.einsum("jp,jp->p", x, y)


def _squares(x: np.ndarray) -> np.ndarray:
    return _dot(x, x)


def _positions(x: np.ndarray) -> np.ndarray:
    return np.arange(1.0, len(x) + 1)


def _penalty(x: np.ndarray, edge: float) -> np.ndarray:
    return 100 * _squares((x - x.clip(-edge, edge)) ** 2)


def _sum_and_product(x: np.ndarray) -> np.ndarray:
    sizes = np.abs(x)
    return sizes.sum(axis=0) + sizes.prod(axis=0)


def _running_sums(x: np.ndarray) -> np.ndarray:
    return _squares(np.tri(len(x)) @ x)


def _largest(x: np.ndarray) -> np.ndarray:
    return np.abs(x).max(axis=0)


def _rosenbrock(x: np.ndarray) -> np.ndarray:
    return 100 * _squares(x[1:] - x[:-1] ** 2) + _squares(x[:-1] - 1)


def _step(x: np.ndarray) -> np.ndarray:
    return _squares(np.floor(x + 0.5))


def _quartic(x: np.ndarray) -> np.ndarray:
    return _positions(x) @ (x**2) ** 2


def _schwefel(x: np.ndarray) -> np.ndarray:
    return -_dot(x, _cos(np.sqrt(np.abs(x)) * (0.5 / np.pi) - 0.25))


def _rastrigin(x: np.ndarray) -> np.ndarray:
    return _squares(x) - 10 * _cos(x).sum(axis=0) + 10 * len(x)


def _ackley(x: np.ndarray) -> np.ndarray:
    return (
        -20 * np.exp(-0.2 * np.sqrt(_squares(x) / len(x))) - np.exp(_cos(x).sum(axis=0) / len(x)) + 20 + np.e
    )


def _griewank(x: np.ndarray) -> np.ndarray:
    return _squares(x) / 4000 - _cos(x * (0.5 / np.pi / np.sqrt(_positions(x)))[:, None]).prod(axis=0) + 1


def _penalised_1(x: np.ndarray) -> np.ndarray:
    z = (x + 1) * 0.25  # the usual y, less 1
    waves = 10 * _sin2(z)
    return np.pi / len(x) * (waves[0] + _squares(z) + _dot(z[:-1] ** 2, waves[1:])) + _penalty(x, 10)


def _penalised_2(x: np.ndarray) -> np.ndarray:
    gaps, waves = (x - 1) ** 2, _sin2(3 * x)
    ripples = waves[0] + _dot(gaps[:-1], waves[1:]) + _dot(gaps[-1:], _sin2(2 * x[-1:]))
    return 0.1 * (gaps.sum(axis=0) + ripples) + _penalty(x, 5)


FUNCTIONS = {
    "f1": Function("sphere", _squares, 100),
    "f2": Function("Schwefel 2.22", _sum_and_product, 10),
    "f3": Function("Schwefel 1.2", _running_sums, 100),
    "f4": Function("Schwefel 2.21", _largest, 100),
    "f5": Function("Rosenbrock", _rosenbrock, 30),
    "f6": Function("step", _step, 100),
    "f7": Function("noisy quartic", _quartic, 1.28, noisy=True),
    # Outside its box f8 falls below its minimum, and a shift would bring that part in.
    "f8": Function("Schwefel 2.26", _schwefel, 500, True, shiftable=False, least=-418.9828872724338),
    "f9": Function("Rastrigin", _rastrigin, 5.12, True),
    "f10": Function("Ackley", _ackley, 32, True),
    "f11": Function("Griewank", _griewank, 600, True),
    "f12": Function("penalised 1", _penalised_1, 50, True),
    "f13": Function("penalised 2", _penalised_2, 50, True),
}
