"""ARIMAX, GM(1,N), the LSSVM and the SVR with drivers, each against a calculation of its own."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.regression_panels import key, walk
from statsmodels.tsa.arima.model import ARIMA

from joulecast.core.shipped import EXAMPLES
from joulecast.models.arimax import Arimax
from joulecast.models.drivers.training import TrainingData
from joulecast.models.grey_drivers import GreyDrivers
from joulecast.models.lssvm import Lssvm
from joulecast.models.svr import Svr
from joulecast.models.tuned import Tuned

DRIVERS = np.column_stack([walk(1, 45), walk(2, 45, 0.01)])
every_rival = pytest.mark.parametrize("model", [Arimax(), GreyDrivers(), Lssvm(), Svr()], ids=type)


def sample_of(target, drivers=DRIVERS):
    names = ("gdp", "people", "third")[: drivers.shape[1]]
    return TrainingData(key("energy"), 2020, target, names, drivers[: len(target)])


def projected(model, target, drivers=DRIVERS, horizon=5):
    future = drivers[None, len(target) - 1 : len(target) + horizon]
    return model.fit_drivers([sample_of(target, drivers)]).project(0, target[-1], future)[0]


def energy(years=40, seed=0):
    shocks = np.random.default_rng(seed).normal(0, 1, years)
    errors = np.convolve(shocks, 0.5 ** np.arange(years))[:years]
    return 50 + DRIVERS[:years] @ [0.6, 0.3] + errors.cumsum()


@pytest.mark.parametrize(("p", "q"), [(0, 0), (1, 0), (0, 1), (2, 0)])
def test_arimax_is_a_regression_with_arima_errors_on_the_levels(p, q):
    with warnings.catch_warnings(action="ignore"):
        reference = ARIMA(energy(), DRIVERS[:40], (p, 1, q), trend="t").fit(method="innovations_mle")
    expected = reference.forecast(5, exog=DRIVERS[40:])
    np.testing.assert_allclose(projected(Arimax(p=p, q=q, corridor=False), energy()), expected, rtol=5e-4)


def test_grey_drivers_recovers_and_continues_a_series_made_by_its_equation():
    a, b, u, values = 0.4, np.array([0.3, 0.1]), 70.0, [100.0]
    for totals in DRIVERS.cumsum(axis=0)[1:25]:
        values.append((totals @ b + u - a * sum(values)) / (1 + a / 2))
    model, known = GreyDrivers(corridor=False), np.array(values[:20])
    found = model.fit_drivers([sample_of(known)]).summary(0).parameters
    assert [found["a"], *found["b"].values(), found["u"]] == pytest.approx([a, *b, u])
    np.testing.assert_allclose(projected(model, known), values[20:])


def test_grey_drivers_stays_stable_where_least_squares_would_feed_on_itself():
    target, drivers = walk(4, 20, 0.08), walk(5, 80, 0, 0.01)[:, None]
    totals = target.cumsum()
    design = np.column_stack([-(totals[1:] + totals[:-1]) / 2, drivers.cumsum()[1:20], np.ones(19)])
    assert np.linalg.lstsq(design, target[1:])[0][0] < -0.05
    assert projected(GreyDrivers(corridor=False), target, drivers, 60).max() < 5 * target[-1]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_lssvm_solves_the_linear_system_of_suykens(kernel):
    def gram(left, right):
        distances = ((left[:, None] - right) ** 2).sum(axis=2)
        return np.exp(-0.3 * distances) if kernel == "rbf" else left @ right.T

    rng = np.random.default_rng(0)
    inputs, outputs, new = rng.normal(size=(15, 2)), rng.normal(3, 1, 15), rng.normal(size=(4, 2))
    system = np.block([[0, np.ones(15)], [np.ones((15, 1)), gram(inputs, inputs) + np.eye(15) / 7]])
    bias, *duals = np.linalg.solve(system, np.append(0, outputs))
    found = Lssvm(kernel=kernel, C=7, gamma=0.3).learn(inputs, outputs)(new)
    np.testing.assert_allclose(found, gram(new, inputs) @ duals + bias)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_svr_keeps_a_trend_that_has_outrun_its_drivers(sign):
    """A fit on levels misses the last years, and its forecast jumps back to its own line."""
    gdp = np.linspace(100, 200, 35)[:, None]
    target = 300 + sign * (0.5 * gdp[:30, 0] + np.r_[np.zeros(27), 8, 16, 24])
    assert (sign * np.diff(np.r_[target[-1], projected(Svr(), target, gdp)]) > 0).all()
    assert sign * (projected(Svr(drivers_as="levels"), target, gdp)[-1] - target[-1]) < 0
    assert Svr(protocol="printed").drivers_as == "levels"


@every_rival
@settings(max_examples=3, deadline=None)
@given(power=st.integers(-9, 12), seed=st.integers(0, 99))
def test_units_change_nothing(model, power, seed):
    target = energy(25, seed)
    scaled = projected(model, target * 10.0**power, DRIVERS * [1e6, 1e-3]) / 10.0**power
    np.testing.assert_allclose(scaled, projected(model, target), rtol=1e-4)


@every_rival
@pytest.mark.parametrize("target", [np.zeros(8), np.full(12, 7.0), energy(8), energy(20) - 160])
def test_awkward_samples_get_a_forecast_a_hindcast_and_a_summary(model, target):
    drivers = np.column_stack([DRIVERS[:, 0], 2 * DRIVERS[:, 0], np.arange(45.0)])  # twins, and a line
    fitted = model.fit_drivers([sample_of(target, drivers)])
    assert np.isfinite(projected(model, target, drivers)).all()
    assert np.isfinite(fitted.hindcast(2, 5)[0, 0]).all()
    assert json.dumps(fitted.summary(0).parameters, allow_nan=False)


@every_rival
def test_a_hindcast_has_not_seen_its_years(model):
    before, after = (
        model.fit_drivers([sample_of(each)]).hindcast(1, 5) for each in (energy(), np.r_[energy()[:-1], 999])
    )
    np.testing.assert_array_equal(before, after)


@every_rival
def test_each_can_be_tuned(model):
    fitted = Tuned(model, {"name": "random", "evaluations": 3}).fit_drivers([sample_of(energy(20))])
    assert fitted.summary(0).parameters.keys() > model.search_ranges.keys() != set()


@every_rival
def test_each_is_a_fair_rival_on_chinas_energy_from_gdp(model):
    table = pd.read_csv(EXAMPLES / "china_energy.csv")
    target, gdp, errors = table["energy_consumption"].to_numpy(float), table[["gdp_real"]].to_numpy(), []
    for years in range(14, 30, 3):
        actual = target[years : years + 5]
        errors.append([projected(model, target[:years], gdp) / actual - 1, target[years - 1] / actual - 1])
    error, naive = np.abs(errors).mean(axis=(0, 2))
    assert error < 2 * naive
