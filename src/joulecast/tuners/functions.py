"""The 13 standard test functions (Yao, Liu & Lin 1999), plain, shifted and rotated, and users' own.

Most have their minimum at the centre of the box, which flatters a tuner that drifts towards the origin.
Shifting moves the minimum and changes nothing else. Rotating ties the coordinates together, so that they
cannot be searched one at a time. In the formulas, each column of `x` is one point.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.settings import checked
from joulecast.tuners.problem import Objective
from joulecast.tuners.ranges import Range

LARGEST_SHIFT = 0.4  # of the distance from the centre of the box to its edge


@dataclass(frozen=True)
class BenchmarkFunction:
    title: str
    formula: Callable[[np.ndarray], np.ndarray]
    edge: float  # the box is centre ± edge in every coordinate
    noisy: bool = False
    shiftable: bool = True
    least: float = 0.0  # the minimum, for each dimension
    centre: float = 0.0
    offset: float = 0.0  # the part of the minimum that does not grow with the dimensions

    def box(self, dimensions: int) -> np.ndarray:
        return self.centre + np.tile([-self.edge, self.edge], (dimensions, 1)).astype(float)

    def minimum(self, dimensions: int) -> float:
        return self.offset + self.least * dimensions

    def objective(
        self, dimensions: int, shifted: bool = False, seed: int = 0, rotated: bool = False
    ) -> Objective:
        """Returns the function, which takes one point a row. The seed sets its shift, rotation and noise."""
        from joulecast.tuners.function_kernels import shifted_columns

        # A tuner with the same seed must not draw the shift.
        rng, rotation_rng = np.random.default_rng(seed).spawn(2)
        shift = rng.uniform(-1, 1, dimensions) * LARGEST_SHIFT * self.edge * (shifted and self.shiftable)
        rotation = _rotation(dimensions, rotation_rng) if rotated else None

        def f(points: np.ndarray) -> np.ndarray:
            x = shifted_columns(points, shift)
            values = self.formula(x if rotation is None else self.centre + rotation @ (x - self.centre))
            return values + rng.random(len(values)) if self.noisy else values

        return f


def _rotation(dimensions: int, rng: np.random.Generator) -> np.ndarray:
    from scipy.stats import special_ortho_group

    return special_ortho_group.rvs(dimensions, random_state=rng)


def _sin2(x: np.ndarray) -> np.ndarray:
    """Returns sin²(πx). The import waits until here because it loads numba."""
    from joulecast.tuners.function_kernels import sin_pi_squared

    return sin_pi_squared(x)


def _cos(turns: np.ndarray) -> np.ndarray:
    """Returns cos(2π·turns)."""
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
    "f1": BenchmarkFunction("sphere", _squares, 100),
    "f2": BenchmarkFunction("Schwefel 2.22", _sum_and_product, 10),
    "f3": BenchmarkFunction("Schwefel 1.2", _running_sums, 100),
    "f4": BenchmarkFunction("Schwefel 2.21", _largest, 100),
    "f5": BenchmarkFunction("Rosenbrock", _rosenbrock, 30),
    "f6": BenchmarkFunction("step", _step, 100),
    "f7": BenchmarkFunction("noisy quartic", _quartic, 1.28, noisy=True),
    # Outside its box f8 falls below its minimum, and a shift would bring that part in.
    "f8": BenchmarkFunction("Schwefel 2.26", _schwefel, 500, shiftable=False, least=-418.9828872724338),
    "f9": BenchmarkFunction("Rastrigin", _rastrigin, 5.12),
    "f10": BenchmarkFunction("Ackley", _ackley, 32),
    "f11": BenchmarkFunction("Griewank", _griewank, 600),
    "f12": BenchmarkFunction("penalised 1", _penalised_1, 50),
    "f13": BenchmarkFunction("penalised 2", _penalised_2, 50),
}
STANDARD = tuple(FUNCTIONS)


def register_test_function(
    name: str,
    f: Callable[[np.ndarray], float],
    bounds: tuple[float, float],
    minimum: float = 0.0,
    shiftable: bool = True,
) -> None:
    """Makes `contest.functions=[name]` work for a function of one point, within `bounds` in each coordinate.

    It is not `shiftable` if its minimum lies near the bounds, or if it falls lower outside them.
    """
    if name in STANDARD:
        raise InputError(f"'{name}' is a built-in test function. Register yours under another name.")
    if not callable(f):
        raise InputError(f"A test function takes one point and returns a number; {f!r:.60} does not.")
    low, high = Range.of(checked(tuple[float, float], bounds, "bounds")).box
    FUNCTIONS[name] = BenchmarkFunction(
        "your own",
        lambda x: np.array([f(point) for point in x.T]),
        edge=(high - low) / 2,
        shiftable=shiftable,
        centre=(high + low) / 2,
        offset=checked(float, minimum, "minimum"),
    )
