"""What every forecaster promises, a user's function and regressor included."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from panels import BANDS, growing, long, panel
from sklearn.linear_model import LinearRegression, Ridge

import joulecast
from joulecast.models.registry import FORECASTERS, make_forecaster
from joulecast.uncertainty.calibrated import Calibrated


def recent_slope(values, horizon):
    return values[-1] + np.diff(values[-4:]).mean() * np.arange(1, horizon + 1)


GREY = ("grey", "fractional", "bernoulli")
MODELS = {name: name for name in FORECASTERS if name != "chronos"} | {
    "function": recent_slope,
    "regressor": Ridge(),
}
MODELS |= {variant: {"name": "grey", "variant": variant} for variant in GREY[1:]}
VALUES = ["forecast", *BANDS]
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@every_model
def test_awkward_series_get_finite_ordered_bands(model):
    steady = growing(1, 20)
    history = long(
        constant=np.full(20, 7.0),
        zeros=np.zeros(20),
        some_zeros=np.where(np.arange(20) % 3, steady, 0),
        sign_change=steady - steady.mean(),
        phased_out=np.maximum(150 - growing(2, 20, 0.03), 0),
        jump=steady + 500 * (np.arange(20) > 14),
    )
    table = joulecast.forecast(history, 8, model)
    assert len(table) == 6 * 8
    assert np.isfinite(table[VALUES]).all().all()
    assert (np.diff(table[["lo95", "lo80", "forecast", "hi80", "hi95"]], axis=1) >= 0).all()
    by_series = table.set_index("series")[VALUES]
    np.testing.assert_allclose(by_series.loc["constant"], 7.0, rtol=1e-9)
    np.testing.assert_allclose(by_series.loc["zeros"], 0.0, atol=1e-12)
    assert (by_series.drop("sign_change") >= 0).all().all()


@pytest.mark.parametrize(
    "name", [name for name in MODELS if name not in ("naive", "seasonal_naive", "grey_drivers", *GREY)]
)
def test_an_exact_line_is_continued(name):
    table = joulecast.forecast(long(line=0.1 * np.arange(1, 31)), 3, MODELS[name])
    np.testing.assert_allclose(table["forecast"], [3.1, 3.2, 3.3], rtol=1e-9)


@every_model
def test_a_change_of_unit_scales_everything(model):
    values = growing(3, 22)
    plain = joulecast.forecast(long(a=values), 4, model)[VALUES]
    for unit in (1e-9, 1e12):
        np.testing.assert_allclose(
            joulecast.forecast(long(a=values * unit), 4, model)[VALUES] / unit, plain, 1e-5
        )


@every_model
def test_the_order_of_rows_changes_nothing_and_a_seed_repeats(model):
    history = pd.concat([long(a=growing(4, 18)), long(1995, "B", a=growing(5, 16))])
    shuffled = history.sample(frac=1, random_state=0)
    first, second = (joulecast.forecast(frame, 3, model, seed=7) for frame in (history, shuffled))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert first.groupby("entity")["year"].min().to_dict() == {"A": 2008, "B": 2011}


@every_model
def test_a_value_after_the_origin_changes_nothing_forecast_from_it(model):
    history = long(a=growing(6, 20), b=growing(7, 20))
    changed = history.assign(value=history["value"].where(history["year"] < 2009, -5.0))
    split = {"name": "rolling", "origins": 2}
    first, second = (joulecast.backtest(frame, 2, model, split=split) for frame in (history, changed))
    pd.testing.assert_frame_equal(
        first.drop(columns="actual"), second.drop(columns="actual"), check_exact=True
    )


@every_model
def test_a_short_series_is_named_and_the_others_are_forecast(model):
    needed = make_forecaster(model).min_years
    history = long(short=[5.0], just_enough=growing(8, needed), ample=growing(9, 16))
    with pytest.warns(UserWarning, match=rf"short \(A\): It has 1 year, and {needed} are needed"):
        table = joulecast.forecast(history, 2, model)
    assert set(table["series"]) == {"just_enough", "ample"}
    assert np.isfinite(table[VALUES]).all().all()


@every_model
def test_a_fit_explains_itself_and_keeps_a_share_in_range(model):
    history = panel(share=np.minimum(growing(10, 16, 0.04, start=55), 99)).between({"share": (0, 100)})
    fitted = Calibrated(make_forecaster(model)).fit(history)
    (summary,) = fitted.summaries().values()
    assert summary.words.endswith(".")
    json.dumps(dict(summary.parameters), allow_nan=False)
    paths = fitted.forecast(10).paths(np.array([0]))
    assert paths.shape == (1, 10, 1000)
    assert 0 <= paths.min() < paths.max() <= 100
    np.testing.assert_allclose(fitted.forecast(3).point, fitted.forecast(10).point[:, :3])


REGRESSIONS = {name: name for name in ("svr", "lssvm", "forest", "mlp", "hybrid")} | {
    "rbf": {"name": "svr", "kernel": "rbf"},
    "least squares": LinearRegression(),
}
every_regression = pytest.mark.parametrize("model", REGRESSIONS.values(), ids=REGRESSIONS)


@every_regression
def test_a_regression_on_few_years_neither_runs_away_nor_collapses(model):
    wandering = {f"walk {seed}": growing(seed, 9, 0, 0.04) for seed in range(6)}
    slump = [100, 101, 103, 102, 103, 101, 100, 97, 88]
    take_off = [*np.zeros(10), 0.001, 0.02, 1.5, 14, 60]
    table = joulecast.forecast(long(**wandering, slump=slump, take_off=take_off), 15, model)
    paths = table.pivot(index="year", columns="series", values="forecast")
    assert paths.pop("take_off").dropna().between(20, 1000).all()
    assert paths.stack().dropna().between(25, 250).all()


@pytest.mark.parametrize("model", [*REGRESSIONS.values(), "arimax", "grey_drivers"], ids=str)
def test_a_driver_that_takes_off_does_not_take_its_target_along(model):
    energy, gdp, solar = growing(11, 12, 0.01), growing(12, 22, 0.03), 0.01 * 1.6 ** np.arange(22)
    future = long(2002, gdp=gdp[12:], solar=solar[12:])
    for sign in (1, -1):
        history = long(energy=100 * (energy / 100) ** sign, gdp=gdp[:12], solar=solar[:12])
        with warnings.catch_warnings(action="ignore"):  # that the hybrid uses no drivers
            table = joulecast.forecast(history, 10, model, "energy", future)
        assert table.loc[table["series"] == "energy", "forecast"].between(50, 200).all()
