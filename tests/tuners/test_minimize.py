from dataclasses import dataclass

import numpy as np
import pytest

from joulecast.core.errors import InputError
from joulecast.tuners.minimize import minimize
from joulecast.tuners.problem import Tuner
from joulecast.tuners.registry import TUNERS, make_tuner, register_tuner

UNIT = [(0, 1)]


def first(x):
    return x[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bounds": [(1, 0)]}, "reversed"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": [(np.nan, 1)]}, "finite"),
        ({"bounds": [(-1e308, 1e308)]}, "finite"),
        ({"bounds": [(None, 1)]}, "not a range"),
        ({"bounds": (0, 1)}, "not a range"),
        ({"bounds": []}, "nothing to search"),
        ({"evaluations": 29}, "below one population of 30"),
        ({"evaluations": 0, "tuner": "random"}, "from 1 to"),
        ({"evaluations": 10**12}, "from 1 to"),
        ({"evaluations": 40.5}, "evaluations"),
        ({"tuner": "optuna"}, "a few hundred"),
        ({"tuner": "iwao"}, "Did you mean 'iwoa'"),
        ({"tuner": {"name": "pso", "population": 1}}, "at least 3"),
        ({"tuner": {"name": "iwoa", "chaotic_start": "on"}}, "'off', 'printed' or 'repaired'"),
        ({"tuner": 3}, "not a tuner"),
        ({"tuner": lambda problem: None}, "tried no point"),
        ({"tuner": lambda problem: problem.evaluate([1, 2])}, "points of 1 coordinates"),
        ({"f": 3}, "must be a function"),
        ({"seed": -1}, "seed"),
        ({"f": np.sum, "vectorized": True}, "1 values for 30 points"),
        ({"f": lambda x: "low"}, "must return numbers"),
        ({"f": lambda x: None}, "must return numbers"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"f": first, "bounds": UNIT} | arguments)


def test_none_tries_the_centre_once():
    found = minimize(first, [(2, 4), (1, 100, "log")], "none")
    assert (found.x.tolist(), found.fun, found.nfev) == ([3, 10], 3, 1)


def test_the_budget_is_the_argument_or_else_the_tuners_own():
    small = {"name": "pso", "population": 5, "evaluations": 12}
    assert minimize(first, UNIT, small, evaluations=None).nfev == 12
    assert minimize(first, UNIT, small, evaluations=1e2).nfev == 100
    assert minimize(first, UNIT, {"name": "pso", "population": 400}, evaluations=500).nfev == 500


def test_log_and_integer_bounds_reach_the_function_as_values():
    found = minimize(
        lambda x: np.log10(x[0] * 1e4) ** 2 + (x[1] - 7) ** 2, [(1e-6, 1e3, "log"), (1, 9, "integer")]
    )
    assert found.x.tolist() == [pytest.approx(1e-4, rel=0.01), 7]


def test_a_users_tuner_is_held_to_the_box_and_the_budget():
    tried = []

    def greedy(problem):
        problem.high += 50
        while True:
            problem.evaluate(np.array([[np.nan], [-5], [20]]))

    found = minimize(lambda x: tried.append(x[0]) or -x[0], UNIT, greedy, evaluations=7)
    assert tried == [0, 0, 1, 0, 0, 1, 0]
    assert (found.x.tolist(), found.nfev) == ([1], 7)


@dataclass(frozen=True)
class Grid(Tuner):
    points: int = 3

    def search(self, problem):
        problem.evaluate(np.linspace(problem.low, problem.high, self.points))


@pytest.mark.parametrize(("tuner", "spent"), [(Grid, 3), (Grid(points=5), 5), (Grid().search, 3)])
def test_a_registered_tuner_works_by_name(tuner, spent, monkeypatch):
    monkeypatch.setitem(TUNERS, "grid", None)
    register_tuner("grid", tuner)
    assert minimize(first, UNIT, "grid").nfev == spent
    assert make_tuner({"name": "grid", "evaluations": 2}).evaluations == 2


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(InputError, match="built-in"):
        register_tuner("iwoa", Grid)
