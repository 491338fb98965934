import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import joulecast
from joulecast.core.limits import bent, unbent
from joulecast.core.panel import Key, Panel
from joulecast.models.auto import Auto

BANDS = ["lo95", "lo80", "forecast", "hi80", "hi95"]
UNEVEN = np.array([0.1, 0.3, 0.35, 0.9, 1.0, 1.4, 4.5, 7.0, 7.5, 11.0])


def logistic(pace, middle, years):
    return 100 / (1 + np.exp(-pace * (years - middle)))


def forecast(values, horizon, name="ev_sales_share", forecaster="auto"):
    history = pd.DataFrame({"year": np.arange(2025 - len(values), 2025), name: values})
    return joulecast.forecast(history, horizon, forecaster)


@pytest.mark.parametrize(("pace", "middle"), [(0.5, 2027), (0.08, 2040), (0.4, 2019)])
def test_a_steady_s_curve_carries_on_at_its_own_pace(pace, middle):
    made = forecast(logistic(pace, middle, np.arange(2013, 2025)), 20, "heat_pump_share")
    assert_allclose(made["forecast"], logistic(pace, middle, np.arange(2025, 2045)), rtol=1e-6)


def test_an_uneven_share_speeds_up_and_then_levels_off_under_100():
    made = forecast(UNEVEN, 30)
    gains = np.diff(made["forecast"])
    assert (gains > 0).all() and 0 < gains.argmax() < 8 and 95 < made["forecast"].iloc[-1] < 100
    assert (np.diff(made[BANDS]) > 0).all() and made["lo95"].min() > 0 and made["hi95"].max() < 100


def test_a_fraction_follows_the_same_curve_as_a_percentage():
    shares = logistic(0.4, 2016, np.arange(2012, 2025)) * np.tile([1, 0.97], 7)[:13]
    assert_allclose(100 * forecast(shares / 100, 8)[BANDS], forecast(shares, 8)[BANDS])


def test_a_share_at_either_end_stays_there():
    assert_allclose(forecast(np.zeros(8), 5)["forecast"], 0)
    assert_allclose(forecast(np.full(8, 100.0), 5)[BANDS], 100, rtol=1e-6)


def panel_with_peers(pace, last_year=2024):
    peers = [logistic(pace, 12 + shift, np.arange(10)) for shift in np.linspace(0, 2, 15)]
    keys = [Key(f"{row:02}", "ev_share") for row in range(16)]
    return Panel.of(keys, last_year - 9, np.array([UNEVEN, *peers]))


def test_the_pace_is_learnt_from_the_other_entities():
    slow, fast = (Auto().fit(panel_with_peers(pace)).predict(3)[0, -1] for pace in (0.2, 0.8))
    assert fast > 1.2 * slow


def test_a_hindcast_is_what_would_have_been_said_then():
    panel = panel_with_peers(0.5)
    assert_allclose(Auto().fit(panel).hindcast(3, 2)[:, 1], Auto().fit(panel.until(2022)).predict(3))


def test_bending_can_be_undone():
    start, values = np.random.default_rng(0).uniform(0, 100, (2, 500))
    limits = (start, np.array(0.0), np.array(100.0))
    assert_allclose(bent(unbent(values, *limits), *limits), values)
