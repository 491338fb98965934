"""`auto`, its base and `pooled_hybrid`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from joulecast.core.errors import InputError
from joulecast.core.forecaster import outturns
from joulecast.core.panel import Key, Measure, Panel
from joulecast.models.auto import Auto
from joulecast.models.pooled import PooledHybrid
from joulecast.models.residuals import residual_training_set
from joulecast.models.trend import DampedTrend
from joulecast.uncertainty.calibrated import Calibrated

each_model = pytest.mark.parametrize("model", [DampedTrend(), Auto(), PooledHybrid()], ids=type)
each_pooled = pytest.mark.parametrize("model", [Auto(), PooledHybrid()], ids=type)
SUBJECT = Key("~", "energy")  # sorts last


def growing(count=40, years=30, seed=0, growth=0.03):
    return 100 * np.exp(np.random.default_rng(seed).normal(growth, 0.04, (count, years)).cumsum(axis=1))


def panel_of(values, **options):
    values = np.atleast_2d(np.array(values, float))
    keys = [Key(f"{row // 2:03}", ["energy", "oil"][row % 2]) for row in range(len(values))]
    return Panel.of(keys, 1990, values, **options)


def among_others(model, values, horizon=10):
    """The forecast of `values` when they are one row of a panel."""
    panel = panel_of(growing()).merged(Panel.of([SUBJECT], 1995, np.array([values], float)))
    return model.fit(panel).predict(horizon)[-1]


@each_model
@pytest.mark.parametrize(
    "start, step", [(7, 0), (0, 0), (1, 1), (0.3, 0.1), (-5, 1), (90, -2), (3e-9, 1e-10)]
)
@pytest.mark.parametrize("years", [3, 12])
def test_a_line_continues_exactly(model, start, step, years):
    line = start + step * np.arange(years + 10)
    assert_allclose(among_others(model, line[:years]), line[years:], rtol=1e-9, atol=1e-9 * abs(step))


@each_model
def test_a_phased_out_fuel_stays_out(model):
    decline = [30, 28, 25, 21, 18, 12, 9, 5, 3, 1]
    falling = among_others(model, decline)
    assert (np.diff(falling, prepend=1) <= 0).all() and falling.min() >= 0
    for zeros in range(1, 8):
        assert_array_equal(among_others(model, decline + [0] * zeros), 0)


@each_model
@pytest.mark.parametrize("years_since", [1, 2, 5])
def test_a_jump_is_not_taken_for_a_trend(model, years_since):
    values = np.r_[[10] * 12, [50] * years_since] + np.random.default_rng(1).normal(0, 0.3, 12 + years_since)
    assert_allclose(among_others(model, values, 5), 50, rtol=0.2)


@each_model
def test_a_trend_carries_on_through_zero(model):
    values = np.linspace(10, -4, 15) + np.random.default_rng(2).normal(0, 0.3, 15)
    assert_allclose(among_others(model, values, 3), [-5, -6, -7], atol=1)


def test_a_negative_series_mirrors_a_positive_one():
    values = growing(6)
    up, down = (DampedTrend().fit(panel_of(sign * values)).predict(8) for sign in (1, -1))
    assert_allclose(down, -up)


def test_an_erratic_trend_is_trusted_less_than_a_steady_one():
    noise = np.random.default_rng(3).normal(size=(200, 25))
    steady, erratic = (1000 + (1 + size * noise).cumsum(axis=1) for size in (0.1, 3))
    moves = [np.mean(DampedTrend().fit(panel_of(v)).predict(10)[:, -1] - v[:, -1]) for v in (steady, erratic)]
    assert moves[0] == pytest.approx(10, rel=0.05)
    assert 0 < moves[1] < 8


def test_a_hindcast_is_the_forecast_that_was_possible_then():
    panel = panel_of(growing(4, 40))
    hindcasts = DampedTrend().fit(panel).hindcast(5, 45)
    for back in (1, 7, 37):
        then = DampedTrend().fit(panel.until(panel.last_year - back)).predict(5)
        assert_allclose(hindcasts[:, back - 1], then)
    assert np.isnan(hindcasts[:, 37:]).all()


@each_model
def test_a_step_does_not_depend_on_the_horizon(model):
    fitted = model.fit(panel_of(growing()))
    assert_allclose(fitted.predict(30)[:, :3], fitted.predict(3), rtol=1e-12)


@each_model
def test_units_names_and_order_change_nothing(model):
    values = growing().round()  # whole numbers give ties, where rounding noise could move a split
    units = 10.0 ** np.random.default_rng(4).integers(-9, 13, (len(values), 1))
    plain = model.fit(panel_of(values)).predict(5)
    reversed_and_rescaled = model.fit(panel_of((values * units)[::-1])).predict(5)[::-1]
    assert_allclose(reversed_and_rescaled / units, plain, rtol=1e-9)


@each_pooled
def test_pooling_learns_what_the_base_keeps_missing(model):
    values = growing(200, 35, growth=0.08)  # growth that never slows, though the base expects it to
    history, outturn = panel_of(values[:, :30]), values[:, 30:]
    pooled, alone = (np.abs(m.fit(history).predict(5) / outturn - 1).mean() for m in (model, DampedTrend()))
    assert pooled < 0.85 * alone


@each_pooled
def test_a_panel_with_nothing_to_teach_leaves_the_base_alone(model):
    panel = panel_of(growing(12, 4))
    assert_array_equal(model.fit(panel).predict(3), DampedTrend().fit(panel).predict(3))


def test_filled_years_teach_nothing():
    filled = np.zeros((2, 12), bool)
    filled[1, 4:-1] = True
    training = residual_training_set(DampedTrend().fit(panel_of(growing(2, 12), filled=filled)))
    assert training.rows.tolist() == [0] * 7  # one for each origin from the fifth year to the eleventh


@given(st.lists(st.sampled_from([0, 1, -1, 0.001, 2.5, 1e6]), min_size=3, max_size=35), st.integers(-9, 12))
def test_any_series_gets_finite_ordered_bands(values, power):
    subject = Panel.of([SUBJECT], 1980, np.array([values]) * 10.0**power)
    with np.errstate(divide="raise", over="raise", invalid="raise"):
        table = Calibrated(Auto()).fit(panel_of(growing(10)).merged(subject)).forecast(40).to_frame()
    bands = table[["lo95", "lo80", "forecast", "hi80", "hi95"]].to_numpy()
    assert len(table) == 11 * 40 and np.isfinite(bands).all() and (np.diff(bands) >= 0).all()


def test_summaries_say_what_was_done():
    values = np.vstack([np.full(30, 7.0), np.arange(30) * 2.0, growing(20)])
    summaries = list(Auto().fit(panel_of(values, measures={"oil": Measure("Mt")})).summaries().values())
    assert summaries[0].words == "It has stopped changing, so it is held at its last value."
    assert summaries[1].words == "It has risen by 2.00 Mt a year in a straight line, which is continued."
    assert "damped trend" in summaries[2].words and "past errors in 22 series" in summaries[2].words
    assert "yearly_correction" in json.loads(json.dumps(summaries[2].parameters, allow_nan=False))


@pytest.mark.parametrize("make", [lambda: DampedTrend(memory=0), lambda: PooledHybrid(trees=0)])
def test_impossible_settings_are_refused(make):
    with pytest.raises(InputError, match="Give a"):
        make()


def test_auto_loads_no_heavy_library():
    script = (
        "import sys, numpy, pandas, joulecast\n"
        "lines = [(str(e), 'x', y, (e + y) % 7) for e in range(50) for y in range(1990, 2020)]\n"
        "joulecast.forecast(pandas.DataFrame(lines, columns=['entity', 'series', 'year', 'value']), 5)\n"
        "print(sorted({'xgboost', 'scipy', 'sklearn', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_the_correction_fades_in_as_series_are_added():
    values = growing(12, growth=0.08)
    fits = [Auto().fit(panel_of(values[:count])) for count in range(4, 13)]
    tilts = np.array(
        [next(iter(fit.summaries().values())).parameters.get("yearly_correction", 0) for fit in fits]
    )
    assert tilts[0] == 0 and np.abs(np.diff(tilts)).max() < 0.4 * abs(tilts[-1])


def test_hindcasts_are_corrected_as_the_forecast_is():
    panel = panel_of(growing(200, 30, growth=0.08))
    corrected, base = (
        np.nanmean(np.abs(model.fit(panel).hindcast(5, 10) / outturns(panel, 5, 10) - 1))
        for model in (Auto(), DampedTrend())
    )
    assert corrected < 0.9 * base


def test_a_smooth_series_that_has_peaked_does_not_resume_its_old_pace():
    changes = np.r_[np.linspace(9.5, 8, 17), 6.6, 4.9, 3.4, 1.3, -0.2, -1.5, -1.7]
    values = 1260 + changes.cumsum()
    assert DampedTrend().fit(panel_of(values)).predict(10)[0, -1] < values[-1] + 3
