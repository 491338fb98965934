import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.regression_panels import key, panel_of, walk
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from joulecast.core.errors import InputError
from joulecast.core.forecaster import outturns
from joulecast.models.drivers.training import TrainingData
from joulecast.models.forest import Forest
from joulecast.models.hybrid import Hybrid
from joulecast.models.mlp import Mlp
from joulecast.models.regression import Regressor
from joulecast.models.svr import Svr
from joulecast.uncertainty.calibrated import Calibrated

MODELS = {
    "svr": Svr(),
    "rbf": Svr(kernel="rbf"),
    "printed": Svr(protocol="printed"),
    "forest": Forest(trees=5),
    "mlp": Mlp(),
    "user's": Regressor(LinearRegression()),
    "hybrid": Hybrid(),
}
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@every_model
def test_constants_and_lines_continue(model):
    history = panel_of(
        a=np.full(15, 7.0), b=0.1 * np.arange(1, 16), c=np.zeros(15), d=14.0 - np.arange(15) * 2
    )
    expected = [[7, 7, 7], [1.6, 1.7, 1.8], [0, 0, 0], [-16, -18, -20]]
    np.testing.assert_allclose(model.fit(history).predict(3), expected, atol=1e-9)


@every_model
@settings(max_examples=5)
@given(seed=st.integers(0, 999), power=st.floats(-9, 12))
def test_a_change_of_unit_scales_the_forecast(model, seed, power):
    values = walk(seed) - 120  # changes sign
    plain, scaled = (model.fit(panel_of(a=values * unit)).predict(5) / unit for unit in (1, 10**power))
    np.testing.assert_allclose(scaled, plain, rtol=1e-6, atol=1e-5)


@every_model
def test_the_shortest_series_gets_bands_and_a_summary(model):
    fitted = Calibrated(model).fit(panel_of(a=walk(1, model.min_years), b=walk(2, model.min_years - 1)))
    frame = fitted.forecast(4).to_frame()
    assert set(frame["series"]) == {"a"}
    assert (frame["lo95"] < frame["hi95"]).all()
    assert json.dumps(fitted.summaries()[key("a")].parameters)


def test_lags_recover_an_autoregression_in_the_changes():
    changes = [5.0, -3.0]
    while len(changes) < 24:
        changes.append(1 + 0.9 * changes[-1] - 0.8 * changes[-2])
    values = np.cumsum(changes)
    history = panel_of(a=values[:20])
    fitted = Regressor(LinearRegression(), lags=2).fit(history)
    np.testing.assert_allclose(fitted.predict(4)[0], values[20:], atol=1e-5)
    errors = fitted.hindcast(3, 6) - outturns(history, 3, 6)
    assert np.isfinite(errors[..., 0]).all()
    assert np.nanmax(np.abs(errors)) < 1e-5


def test_a_regressor_that_memorises_has_not_seen_its_hindcasts():
    values = walk(3, 30)
    changed = np.append(values[:-1], 9999)
    model = Regressor(KNeighborsRegressor(1))
    before, after = (model.fit(panel_of(a=each)).hindcast(1, 10) for each in (values, changed))
    np.testing.assert_array_equal(before, after)
    assert np.abs(before[0, :, 0] - values[:-11:-1]).mean() > 1


def test_an_unstable_rule_does_not_explode():
    values = np.cumsum((-2.0) ** np.arange(12))
    path = Regressor(LinearRegression(), lags=1).fit(panel_of(a=values)).predict(100)
    assert np.abs(path).max() < 1000 * np.abs(values).max()


def test_a_users_regressor_is_seeded_and_left_untouched():
    pipeline = make_pipeline(StandardScaler(), ExtraTreesRegressor(3))
    first, again, other = (Regressor(pipeline, seed=s).fit(panel_of(a=walk(0))).predict(3) for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()
    assert pipeline[-1].random_state is None
    assert not hasattr(pipeline[0], "mean_")


def test_a_series_that_the_regressor_refuses_does_not_lose_the_others():
    model = Calibrated(Regressor(KNeighborsRegressor(10)))
    forecast = model.fit(panel_of(long=walk(0), short=walk(1, 9))).forecast(2)
    assert forecast.keys == (key("long"),)
    assert "n_neighbors" in forecast.skipped[key("short")]


def test_the_printed_protocol_needs_the_linear_kernel():
    with pytest.raises(InputError, match="kernel: linear"):
        Svr(kernel="rbf", protocol="printed")


@pytest.mark.parametrize("coal_then", [0.0, 300.0])
def test_the_corridor_lets_a_target_follow_drivers_that_do_explain_it(coal_then):
    fuels = np.column_stack([walk(1, 20), walk(2, 20)])
    sample = TrainingData(key("co2"), 2019, fuels @ [0.9, 0.4], ("coal", "gas"), fuels)
    future = np.linspace(fuels[-1], [coal_then, fuels[-1, 1]], 16)
    path = Regressor(LinearRegression()).fit_drivers([sample]).project(0, sample.target[-1], future[None])
    np.testing.assert_allclose(path[0], future[1:] @ [0.9, 0.4], rtol=0.03)
