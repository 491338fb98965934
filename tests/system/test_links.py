import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.regression_panels import china, given_of, key, panel_of, walk
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from systems import fit_target

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast, quantiles
from joulecast.models.arima import Arima
from joulecast.models.auto import Auto
from joulecast.models.forest import Forest
from joulecast.models.regression import Regressor
from joulecast.models.svr import Svr
from joulecast.models.tuned import Tuned
from joulecast.system import effects
from joulecast.uncertainty.calibrated import Calibrated

NAN = np.nan
X = walk(0)  # 2000-2024
Y = X**0.8 * walk(1, growth=0, noise=0.005)
FOLLOWER = X * walk(2, growth=0, noise=0.005)
AHEAD = np.arange(1, 6)


def point(forecast, series, entity="all"):
    return forecast.point[forecast.rows[key(series, entity)]]


def paths(forecast, series):
    return forecast.paths(np.array([forecast.rows[key(series)]]))[0]


def stated(last_year, **series):
    return Conditioning(given_of(last_year, **series))


def effects_of(fit, forecast, year):
    return effects.effects(fit.links["y"], fit.history, forecast, year)


def growing(rate):
    return stated(2024, x=X[-1] * (1 + rate) ** AHEAD)


@pytest.fixture(scope="module")
def fitted():
    return fit_target(Auto(), panel_of(x=X, y=Y, follower=FOLLOWER), drivers=["x"])


def test_the_target_follows_a_given_driver(fitted):
    slow, fast = (fitted.forecast(5, growing(rate)) for rate in (0.0, 0.05))
    np.testing.assert_array_equal(point(fast, "x"), growing(0.05).values.point[0])
    np.testing.assert_allclose(point(fast, "y") / point(slow, "y"), 1.05 ** (0.8 * AHEAD), rtol=0.015)


def test_giving_the_trend_keeps_the_forecast_and_narrows_the_bands(fitted):
    trend = fitted.forecast(5)
    same = fitted.forecast(5, Conditioning(trend.take([key("x")]).without_paths()))
    np.testing.assert_allclose(same.point, trend.point)
    assert 0 < paths(same, "y")[-1].std() < paths(trend, "y")[-1].std() / 2
    assert np.corrcoef(paths(trend, "x")[-1], paths(trend, "y")[-1])[0, 1] > 0.9


def test_a_series_without_a_link_stays_on_its_trend(fitted):
    np.testing.assert_array_equal(
        paths(fitted.forecast(5, growing(0.04)), "follower"), paths(fitted.forecast(5), "follower")
    )


def test_years_that_are_not_given_are_joined_up_and_carried_on(fitted):
    trend = point(fitted.forecast(5), "x")
    forecast = fitted.forecast(5, stated(2024, x=[NAN, NAN, trend[2] + 30, NAN]))
    np.testing.assert_allclose(point(forecast, "x")[:3], trend[:3] + np.array([10, 20, 30]))
    np.testing.assert_allclose(point(forecast, "x")[3:] / (trend[2] + 30), trend[3:] / trend[2])
    assert (np.ptp(paths(forecast, "x"), axis=1) > 0).tolist() == [True, True, False, True, True]


def test_a_goal_beyond_the_horizon_counts(fitted):
    goal = stated(2024, x=[NAN] * 7 + [2 * X[-1]])
    np.testing.assert_allclose(fitted.forecast(3, goal).point, fitted.forecast(8, goal).point[:, :3])


def test_a_given_spread_reaches_the_target_and_paths_repeat(fitted):
    exact = growing(0.03)
    values = exact.values.point[..., None] * np.linspace(0.8, 1.2, 1000)
    spread = Conditioning(replace(exact.values, draw=lambda rows, levels: quantiles(values[rows], levels)))
    wide = paths(fitted.forecast(5, spread), "y")
    assert wide[-1].std() > 3 * paths(fitted.forecast(5, exact), "y")[-1].std()
    np.testing.assert_array_equal(wide, paths(fitted.forecast(5, spread), "y"))


def test_a_driver_may_fall_to_zero(fitted):
    forecast = fitted.forecast(5, stated(2024, x=np.linspace(X[-1], 0, 5)))
    assert (forecast.to_frame().drop(columns=["entity", "series"]) >= 0).all(axis=None)
    assert [each.key for each in effects.extrapolations(fitted.links["y"], fitted.history, forecast)] == [
        key("x")
    ]


@pytest.mark.parametrize("drivers_as", ["changes", "levels"])
def test_a_users_regressor_recovers_a_linear_law(drivers_as):
    z = walk(7, 30) - 150
    x = walk(8, 30)
    y = 500 + 3 * x - 2 * z
    model = Regressor(LinearRegression(), drivers_as=drivers_as)
    fit = fit_target(model, panel_of(x=x[:25], y=y[:25], z=z[:25]))
    forecast = fit.forecast(5, stated(2024, x=x[25:], z=z[25:]))
    np.testing.assert_allclose(point(forecast, "y"), y[25:], rtol=1e-6)
    expected = [3 * (x[-1] - x[24]), -2 * (z[-1] - z[24]), 0]
    np.testing.assert_allclose(effects_of(fit, forecast, 2029)["contribution"], expected, atol=1e-4)


def test_effects_add_up_to_the_change(fitted):
    forecast = fitted.forecast(5, growing(0.05))
    found = effects_of(fitted, forecast, 2028).set_index("driver")
    assert found["contribution"].sum() == pytest.approx(point(forecast, "y")[3] - Y[-1])
    assert found.loc["x", "elasticity"] == pytest.approx(0.8, abs=0.05)


def test_later_values_of_a_driver_are_observations():
    x = np.append(X, [X[-1] * 0.9, X[-1] * 0.8])
    fit = fit_target(Auto(), panel_of(x=x, y=X**0.8))
    forecast = fit.forecast(3, stated(2024, x=[999, 999, X[-1]]))
    assert forecast.origins.tolist() == [2026, 2024]
    np.testing.assert_allclose(point(forecast, "y"), (X[-1] * np.array([0.9, 0.8, 1])) ** 0.8, rtol=1e-3)


def test_a_driver_that_ends_early_is_forecast_across_the_gap():
    fit = fit_target(Auto(), panel_of(x=X[:-2], y=Y))
    forecast = fit.forecast(4)
    assert forecast.horizon == 4
    assert np.isfinite(paths(forecast, "y")).all()
    assert point(forecast, "y")[0] == pytest.approx(Y[-1], rel=0.05)
    assert np.isfinite(effects_of(fit, forecast, 2028)["contribution"]).all()


@pytest.mark.parametrize("model", [Auto(), Svr(), Forest(trees=3)], ids=["auto", "svr", "forest"])
def test_awkward_drivers_are_used_or_left_out_with_a_reason(model):
    awkward = {
        "flat": np.full(25, 3.0),
        "zero": np.zeros(25),
        "short": np.append(np.full(21, NAN), X[-4:]),
        "stale": X[:12],
        "negative": walk(3) - 140,
        "late": np.append(np.zeros(15), walk(4, 10)),
    }
    fit = fit_target(model, panel_of(x=X, y=Y, **awkward), drivers=["x", "absent", *awkward])
    table = effects.screening(fit.links["y"]).set_index("driver")
    assert list(table.index[table["kept"]]) == ["x", "negative", "late"]
    assert table.loc[["absent", "flat", "short"], "reason"].tolist() == [
        "no data",
        "constant",
        "4 years in common, and 8 are needed",
    ]
    given = stated(2024, flat=[4.0], x=[X[-1]]).merged(stated(2011, stale=[50.0]))
    forecast = fit.forecast(5, given)
    assert np.isfinite(forecast.to_frame().drop(columns=["entity", "series"])).all(axis=None)
    assert ("flat", "y", "constant", None, False) in effects.unheeded(fit, given, "y")
    assert json.dumps([summary.parameters for summary in fit.summaries().values()], allow_nan=False)


def test_entities_without_drivers_or_target_fall_back():
    history = panel_of("a", x=X, y=Y).merged(panel_of("b", y=Y)).merged(panel_of("c", x=X))
    history = history.merged(panel_of("d", x=X, y=np.full(25, 5.0))).merged(panel_of("e", x=X, y=Y[:1]))
    fit = fit_target(Auto(), history)
    forecast, plain = fit.forecast(3, growing(0.1)), Calibrated(Auto()).fit(history).forecast(3)
    assert forecast.keys == plain.keys
    assert list(forecast.skipped) == [key("y", "e")]
    np.testing.assert_array_equal(point(forecast, "y", "b"), point(plain, "y", "b"))
    np.testing.assert_array_equal(point(forecast, "y", "d"), 5)
    assert "no usable driver" in fit.summaries()[key("y", "b")].words


def test_a_fuel_phased_out_before_its_driver_began_stays_at_zero():
    history = panel_of(y=np.maximum(12.0 - np.arange(25), 0), x=np.append(np.full(15, NAN), X[15:]))
    fit = fit_target(Auto(), history)
    np.testing.assert_array_equal(point(fit.forecast(5, growing(0.1)), "y"), 0)
    assert effects.screening(fit.links["y"])["reason"].tolist() == ["the target is constant in its years"]


def test_a_regressor_that_fails_leaves_the_background():
    fit = fit_target(Regressor(KNeighborsRegressor(99)), panel_of(x=X, y=Y))
    assert np.isfinite(point(fit.forecast(2), "y")).all()
    assert "could not be fitted" in fit.summaries()[key("y")].words


def test_a_model_without_drivers_says_so():
    fit = fit_target(Arima(), panel_of(x=X, y=Y))
    forecast = fit.forecast(5, growing(0.1))
    np.testing.assert_array_equal(point(forecast, "y"), Arima().fit(panel_of(y=Y)).predict(5)[0])
    assert "cannot use drivers" in fit.summaries()[key("y")].words
    assert [each.model_cannot for each in effects.unheeded(fit, growing(0.1), "y")] == [True]


def test_a_list_screens_and_screen_only_is_never_modelled():
    history = panel_of(x=X, y=Y, copy=Y, other=walk(5))
    for fit in (
        fit_target(Auto(), history, screening=["x"]),
        fit_target(Auto(), history, "y", ["x"], "gra", screen_only=["copy", "other"]),
    ):
        assert fit.summaries()[key("y")].parameters["drivers"] == ["x"]


@settings(max_examples=8)
@given(st.integers(0, 999), st.floats(-9, 12), st.floats(-9, 12), st.sampled_from([0, 60]))
def test_units_scale_every_band(seed, target_power, driver_power, shift):
    def bands(target_unit, driver_unit):
        history = panel_of(x=X * driver_unit, y=(Y - shift) * target_unit, z=walk(seed))
        forecast = fit_target(Auto(), history).forecast(2, stated(2024, x=[X[-1] * driver_unit]))
        return forecast.take([key("y")]).to_frame()[["forecast", "lo95", "hi80"]] / target_unit

    pd.testing.assert_frame_equal(bands(10**target_power, 10**driver_power), bands(1, 1), rtol=1e-5)


def test_the_papers_svr_on_china():
    panel, target = china(), "energy_consumption"
    fit = fit_target(
        Tuned(Svr(drivers_as="levels")),
        panel.until(2009),
        target,
        None,
        "gra",
        stand_ins={"gdp": "gdp_real"},
        screen_only=["intensity"],
    )
    summary = fit.summaries()[key(target)]
    drivers = fit.history.select(summary.parameters["drivers"])
    forecast = fit.forecast(10, Conditioning(Forecast.read_off(panel, drivers, 10)))
    actual = panel.by_year(key(target)).loc[2010:2019]
    assert 4 < 100 * np.abs(point(forecast, target) / actual - 1).mean() < 8
    assert summary.evaluations == 300
    assert list(effects.twins(fit.links[target])) == ["co2"]
