"""Technologies that take off, and the parts that they displace."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from panels import growing, long

import joulecast
from joulecast.core.constants import TREND
from joulecast.core.panel import Key, Measure, Panel
from joulecast.models.auto import Auto
from joulecast.models.takeoff import curve
from joulecast.models.trend import DampedTrend
from joulecast.uncertainty.calibrated import Calibrated

STEADY = np.r_[0, 0, 0, 0.1 * 1.6 ** np.arange(12)].round(3)
UNEVEN = np.r_[0, 0, 0, growing(1, 12, 0.35, 0.15, 0.1)]


def ending(last_year, **series):
    """Built directly, so that no value is set aside as suspect."""
    values = np.array(list(series.values()))
    return Panel.of([Key("A", name) for name in series], last_year + 1 - values.shape[1], values)


def as_parts(last_year=2024, **parts):
    history = ending(last_year, total=sum(parts.values()), **parts)
    return replace(history, measures=dict.fromkeys(parts, Measure(part_of="total")))


def point(history, name, horizon=10):
    return Auto().fit(history).predict(horizon)[history.rows[Key("A", name)]]


def test_a_steady_take_off_keeps_its_pace_and_slows_later():
    factors = np.exp(np.diff(np.log([STEADY[-1], *point(ending(2024, x=STEADY), "x", 100)])))
    assert 1.5 < factors[0] <= 1.6
    assert (np.diff(factors) < 0).all() and 1 <= factors[-1] < 1.01


def test_only_a_growing_source_or_an_unknown_one_takes_off():
    def forecast(name, unit=1):
        return point(ending(2024, **{name: UNEVEN * unit}), name) / unit

    ordinary = DampedTrend(TREND.memory).fit(ending(2024, x=UNEVEN)).predict(10)[0]
    assert forecast("x")[-1] > 1.2 * ordinary[-1]
    for name in ("solar", "solar growth case", "gas_production"):
        assert_allclose(forecast(name, 1e9), forecast("x"))
    assert_allclose(forecast("coal"), ordinary)
    assert (forecast("nuclear") <= ordinary).all()


@pytest.mark.parametrize(
    "values",
    [
        growing(2, 30, 0.09),
        np.arange(15.0),
        np.r_[np.zeros(10), np.full(5, 40.0)],
        100 / (1 + np.exp(8 - 0.6 * np.arange(45))),
        np.r_[growing(3, 20), 0, 3, 10, 25],
        np.r_[-1, UNEVEN],
        growing(4, 15, 0.1) * (np.arange(15) != 10),
    ],
    ids=["boom", "line", "one plant", "saturated", "restart", "balance", "outage"],
)
def test_other_courses_keep_the_ordinary_forecast(values):
    history = ending(2024, x=values)
    assert_allclose(Auto().fit(history).predict(10), DampedTrend().fit(history).predict(10), rtol=0.03)


def test_a_short_file_is_read_as_the_long_one_is():
    assert_allclose(point(ending(2024, x=STEADY[-6:]), "x"), point(ending(2024, x=STEADY), "x"), rtol=0.05)


@pytest.mark.parametrize("origin, fitted_to", [(1999, None), (2000, 2000), (2013, 2013), (2090, 2024)])
def test_the_coefficients_end_by_the_origin_and_are_named(origin, fitted_to):
    history = ending(origin, x=UNEVEN)
    (summary,) = Auto().fit(history).summaries().values()
    assert summary.parameters.get("take_off_fitted_to") == fitted_to
    if fitted_to:
        assert str(fitted_to) in summary.words
    else:
        assert_array_equal(Auto().fit(history).predict(5), DampedTrend().fit(history).predict(5))


def test_a_hindcast_is_the_forecast_that_was_possible_then():
    history = as_parts(2008, new=UNEVEN, old=growing(4, 15, start=300))
    hindcasts = Auto().fit(history).hindcast(5, 12)
    for back in range(1, 13):
        assert_allclose(hindcasts[:, back - 1], Auto().fit(history.until(2008 - back)).predict(5))


def test_a_small_share_has_further_to_go_and_a_large_one_stays_under_its_total():
    small, large = (as_parts(new=UNEVEN, old=growing(5, 15, 0, 0.01, size)) for size in (2000, 20))
    assert point(small, "new")[-1] > 2 * point(large, "new")[-1]
    assert (point(large, "new", 150) < point(large, "total", 150)).all()


@pytest.mark.parametrize(
    "course",
    [
        lambda way: np.exp(0.5 * way * np.arange(15) + 0.02 * np.sin(np.arange(15))),
        lambda way: UNEVEN + 1e-4 * 1e4**way,
        lambda way: np.r_[UNEVEN, UNEVEN[-1] * (1 + 0.2 * way**3) ** np.arange(1, 4)],
        lambda way: np.r_[10.0 + np.arange(12), 21, 21 + way**2],
        lambda way: np.r_[growing(6, 11, 0.1), 200 * (2 * way - 1) ** 3, growing(7, 3, 0.1, start=330)],
    ],
    ids=["faster", "from a higher base", "out of a stall", "out of rest", "through zero"],
)
def test_no_forecast_jumps_between_treatments(course):
    @cache
    def forecast(way):
        return np.log(point(ending(2024, x=course(way)), "x")[-1])

    ways = np.linspace(0, 1, 21)
    steepest = np.abs(np.diff([forecast(way) for way in ways])).argmax()
    low, high = ways[steepest : steepest + 2]
    for _ in range(12):  # a jump survives the halving of the interval
        middle = (low + high) / 2
        ends = [forecast(way) for way in (low, middle, high)]
        low, high = (low, middle) if abs(ends[1] - ends[0]) > abs(ends[2] - ends[1]) else (middle, high)
    assert abs(forecast(high) - forecast(low)) < 0.002


@given(st.integers(0, 1000), st.floats(0.1, 1.2), st.floats(0.1, 1e4))
def test_any_take_off_gets_ordered_paths_that_do_not_depend_on_the_horizon(seed, rate, rest):
    new = np.r_[0, growing(seed, 11, rate, 0.4, 0.01)]
    fitted = Calibrated(Auto()).fit(as_parts(new=new, old=growing(seed, 12, -0.03, 0.1, rest)))
    near, far = (fitted.forecast(horizon).paths(np.array([0]), [0.1, 0.5, 0.9]) for horizon in (3, 60))
    assert np.isfinite(far).all() and far.min() >= 0 and (np.diff(far) >= -1e-9 * far[..., 1:]).all()
    assert_allclose(near, far[:, :3])


def test_the_band_allows_for_a_stall_and_for_a_boom():
    line = joulecast.forecast(long(2010, x=UNEVEN), 5).iloc[-1]
    assert line["lo95"] < 1.5 * UNEVEN[-1] and line["hi95"] > UNEVEN[-1] * np.exp(5 * 0.35)


def test_the_part_that_has_met_demand_gives_way_before_a_steady_or_a_growing_one():
    history = as_parts(new=UNEVEN, steady=growing(8, 15, 0, 0.005), swing=growing(9, 15, 0.03))
    rigidity = {key.series: value for key, value in Auto().fit(history).rigidity().items()}
    assert rigidity["swing"] < 0.5 and min(rigidity["new"], rigidity["steady"]) > 0.9


def test_the_fitting_script_recovers_a_known_curve_and_never_looks_ahead(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import fit_take_offs

    years = np.arange(1985, 2006)

    def table(speed):
        gaps = [8 * np.exp(-speed * (years - start)) for start in range(1985, 1997)]
        wind = [1000 * np.exp(-gap) * (gap <= 8) for gap in gaps]
        return pd.concat(
            pd.DataFrame({"country": f"c{n}", "year": years, "generation": 1000.0, "wind": each})
            for n, each in enumerate(wind)
        ).reset_index(drop=True)

    plain = table(0.05)
    lines = fit_take_offs.coefficients(plain)
    changed = fit_take_offs.coefficients(plain.assign(wind=plain["wind"].where(plain["year"] <= 2002, 1.0)))
    assert_array_equal(lines[:3], changed[:3])
    assert not np.allclose(lines[3:], changed[3:])

    monkeypatch.setattr(curve, "shipped", lambda: lines)
    wind = plain.loc[plain["country"] == "c9", "wind"].to_numpy()
    expected = 1000 * (wind[-1] / 1000) ** np.exp(-0.05 * np.arange(1, 6))
    assert_allclose(point(as_parts(2005, wind=wind, rest=1000 - wind), "wind", 5), expected, rtol=0.05)
