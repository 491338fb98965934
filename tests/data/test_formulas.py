import pickle

import numpy as np
import pytest

from joulecast.core.errors import InputError
from joulecast.data.formulas import Formula, in_dependency_order


def test_arithmetic_on_arrays_of_any_shape():
    formula = Formula("sqrt(a^2 + b**2) - log(exp(1)) * abs(-煤炭) / 2")
    assert formula.names == ("a", "b", "煤炭")
    values = {"a": np.full((2, 1, 3), 3), "b": np.full((4, 1), 4.0), "煤炭": 6}
    np.testing.assert_allclose(pickle.loads(pickle.dumps(formula))(values), np.full((2, 4, 3), 2.0))


@pytest.mark.filterwarnings("error")
def test_what_is_undefined_is_not_finite():
    for text in ("a + 9**9**9", "1 / a", "log(a)", "(a - 1) ** 0.5"):
        assert not np.isfinite(Formula(text)({"a": np.zeros(2)})).any()


@pytest.mark.parametrize(
    "text",
    [
        "open('x')",
        "a.real",
        "a[0]",
        "a if a else 1",
        "a < 1",
        "'a' * 3",
        "sqrt(a, a)",
        "shannon(a)",
        "lag(a, 0)",
        "lag(a, -1)",
        "lag(a, b)",
        "a + cumsum(2)",
        "a +",
        "coal use",
        "",
        "1 + 1",
        "a" + "+a" * 600,
        "-" * 990 + "a",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        Formula(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("shannon(a, b)", [0, np.log(2), np.log(4) - 0.75 * np.log(3)]),
        ("hhi(a, b)", [1, 0.5, 0.625]),
        ("min(a, b, 1.5)", [0, 1.5, 1]),
        ("max(a, b)", [1, 2, 3]),
        ("lag(a)", [np.nan, 1, 2]),
        ("lag(a + b, 2)", [np.nan, np.nan, 1]),
        ("growth(a)", [np.nan, 100, 50]),
        ("cumsum(a)", [1, 3, 6]),
    ],
)
def test_functions_by_hand(text, expected):
    values = {"a": np.array([[1.0, 2, 3]]), "b": np.array([[0.0, 2, 1]])}
    np.testing.assert_allclose(Formula(text)(values)[0], expected)


def test_dependency_order():
    formulas = {"c": Formula("b + a"), "b": Formula("a + x"), "a": Formula("x")}
    assert list(in_dependency_order(formulas)) == ["a", "b", "c"]
    with pytest.raises(InputError, match="circle"):
        in_dependency_order(formulas | {"x": Formula("c")})


@pytest.mark.parametrize("name", ["coal (10^4 tce)", "Natural  gas", "a`b", "if", "CO₂", "ﬁre", "sqrt"])
def test_any_name_can_stand_in_a_formula(name):
    formula = Formula("2 * x + sqrt(y)").renamed({"x": name})
    assert formula.names == (name, "y")
    assert formula({name: 3, "y": 16}) == 10
