"""Months are checked as years are."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from panels import monthly, seasonal

import joulecast
from joulecast.core.errors import InputError
from joulecast.core.panel import Key
from joulecast.core.settings import checked as checked_settings
from joulecast.data.frames import to_panel
from joulecast.data.load import load
from joulecast.data.periods import period_data
from joulecast.data.spec import DataSpec

INPUTS = Path(__file__).with_name("inputs") / "months"
GAS = seasonal(noise=0.02)


def checked(values, per_year=12, **options):
    said = []
    return to_panel(monthly(per_year=per_year, gas=values), said.append, "sum", **options), " ".join(said)


def changed(at, times, values=GAS):
    values = values.copy()
    values[at] *= times
    return values


@pytest.mark.parametrize(
    ("name", "right", "why"),
    [
        ("last_two_months_zero", 1126, "0 in May 2024 to June 2024.*set aside as unreported"),
        ("last_month_typo", 1126, "78,370 in September 2024.*set aside as mistyped"),
        ("last_month_partial", 2089, "30.60 in September 2024.*set aside as not yet whole"),
    ],
)
def test_a_faulty_last_month_is_set_aside_and_named(name, right, why):
    with pytest.warns(UserWarning, match=why):
        table = joulecast.forecast(pd.read_csv(INPUTS / f"{name}.csv"), 2024, monthly="sum")
    line = table.iloc[0]
    assert line.forecast == pytest.approx(right, rel=0.01)
    assert line.lo80 < right < line.hi80


def test_a_leap_day_is_no_growth():
    table = joulecast.forecast(pd.read_csv(INPUTS / "leap_february.csv"), 2024, monthly="sum")
    assert table["forecast"].item() == pytest.approx(3660)


@pytest.mark.parametrize("times", [1000, 10, 0.1, 0.001, 0, -1])
def test_a_slip_in_an_earlier_month_does_not_reach_its_year(times):
    panel, said = checked(changed(100, times))
    assert "May 2023" in said
    if times != -1:  # a stray sign is only named, as in a year
        assert panel.by_year(Key("A", "gas"))[2023] == pytest.approx(GAS[96:108].sum(), rel=0.005)


def test_a_year_whose_december_is_unreported_is_still_under_way():
    panel, _ = checked(changed(-1, 0))
    assert (panel.last_year, panel.months.ends.item()) == (2023, 12 * 2024 + 10)


def test_last_months_in_another_unit_and_a_typo_in_a_balance_or_a_quarter_are_set_aside():
    assert "set aside as in another unit" in checked(changed(slice(-4, None), 1000))[1]
    assert "set aside as mistyped" in checked(changed(-1, 1000, GAS - 110))[1]
    assert "Q4 2024" in checked(changed(-1, 100, GAS.reshape(-1, 3).sum(axis=1)), 4)[1]


@pytest.mark.parametrize("at", [-1, slice(-2, None), slice(95, 97)])
@pytest.mark.parametrize("per_year", [12, 4])
def test_the_cure_that_is_offered_keeps_the_value(at, per_year):
    values = GAS.reshape(-1, 12 // per_year).sum(axis=1)
    values = changed(at if per_year == 12 else -1, 0, values)
    cure = ast.literal_eval(re.search(r"corrections=(\[.*?\])", checked(values, per_year)[1])[1])
    panel, said = checked(values, per_year, corrections=cure)
    assert "set aside" not in said
    np.testing.assert_allclose(panel.months.to_long()["value"], values)


def test_a_correction_to_a_month_or_to_whole_years_reaches_both():
    right = {"series": "gas", "year": 2023, "month": 5, "value": GAS[100]}
    unit = {"series": "gas", "year": "2015-2016", "times": 1000}
    panel, _ = checked(changed(slice(24), 0.001, changed(100, 3)), corrections=[right, unit])
    np.testing.assert_allclose(panel.months.values[0], GAS)
    np.testing.assert_allclose(panel.values[0], GAS.reshape(-1, 12).sum(axis=1))
    with pytest.raises(InputError, match="no such month"):
        checked(GAS[:-3], corrections=[{"series": "gas", "year": 2024, "month": 12, "value": "drop"}])


@pytest.mark.parametrize("seed", range(5))
def test_weather_outages_and_dead_seasons_are_left_alone(seed):
    rng, months = np.random.default_rng(seed), np.arange(120)
    reactor = np.where(months % 18 == 11, 0.01, 1) * rng.normal(500, 5, 120)
    heating = (np.cos(np.pi * months / 6) + 0.3).clip(0) * rng.lognormal(5, 0.1, 120)
    for end in range(108, 121):
        said = []
        series = {"wind": seasonal(seed, noise=0.25), "reactor": reactor, "heating": heating}
        to_panel(monthly(**{name: each[:end] for name, each in series.items()}), said.append, "sum")
        assert "set aside as" not in " ".join(said)


@pytest.mark.parametrize("shift", [3, 6, -3, -9])
@pytest.mark.parametrize("level", [1, 0.9])
def test_months_follow_the_years_that_they_add_up_to(shift, level):
    values = seasonal(years=14) * np.exp(np.random.default_rng(1).normal(0, 0.02, 168).cumsum())
    years = values[12 + shift : 156 + shift].reshape(-1, 12).sum(axis=1)
    yearly = pd.DataFrame({"entity": "A", "series": "gas", "year": 2016 + np.arange(11), "value": years[:-1]})
    frame = pd.concat([monthly(gas=level * values[: 155 + shift]), yearly])
    with pytest.warns(UserWarning, match="run from .* as their months show"):
        assert joulecast.forecast(frame, 1)["forecast"].item() == pytest.approx(years[-1], rel=0.005)
    panel = period_data(to_panel(frame), 12).panel
    np.testing.assert_allclose(panel.values[0], level * values[: 155 + shift])
    assert panel.first_year == 12 * 2015


def test_a_gap_is_filled_with_its_season_and_a_long_one_cuts_the_series():
    clean = seasonal(rate=0)
    data = period_data(checked(changed(slice(98, 106), np.nan, changed(slice(24, 40), np.nan, clean)))[0], 12)
    np.testing.assert_allclose(data.panel.values[0], clean[40:])
    assert data.panel.filled.sum() == 8
    assert "up to December 2016" in data.notes[1]


def test_a_fiscal_years_outage_counts_once_and_a_typo_is_named_by_its_cell():
    files = [INPUTS / "fiscal_years.csv", INPUTS / "fiscal_months.csv"]
    answer = joulecast.fit({"data": {"files": files}, "horizon": 1}).what_if()
    assert answer["forecast"]["forecast"].item() == pytest.approx(2117, rel=0.005)
    assert answer["months"]["month"].tolist() == [10, 11, 12, 1, 2, 3]
    dataset = load(checked_settings(DataSpec, {"files": INPUTS / "last_month_typo.csv", "monthly": "sum"}))
    assert [each.cell for each in dataset.suspects] == ["last_month_typo.csv, cell D154"]


def test_weekly_figures_are_told_how_to_become_months():
    weeks = pd.DataFrame({"entity": "A", "series": "gas", "year": 2024, "week": range(1, 53), "value": 1.0})
    with pytest.raises(InputError, match="weekly, daily or hourly"):
        joulecast.forecast(weeks, "12 months")


@pytest.mark.parametrize("last", [-GAS[-4], -GAS[-4] / 2, -1, -9999])
def test_a_last_month_below_zero_in_a_steady_series_is_set_aside(last):
    panel, said = checked(np.append(GAS[:-4], last))
    assert re.search("September 2024.*set aside as mistyped", said)
    np.testing.assert_allclose(panel.months.to_long()["value"], GAS[:-4])


@pytest.mark.parametrize(("per_year", "zeros", "absent"), [(12, 7, 0), (4, 3, 0), (4, 2, 1)])
def test_zeros_that_fill_up_the_last_year_and_two_last_quarters_are_unreported(per_year, zeros, absent):
    reported = GAS.reshape(-1, 12 // per_year).sum(axis=1)[: -zeros - absent]
    panel, said = checked(np.append(reported, [0] * zeros), per_year)
    assert "set aside as unreported" in said
    np.testing.assert_allclose(panel.months.to_long()["value"], reported)


def test_a_long_run_of_last_zeros_within_a_year_may_be_a_closure():
    assert "It was used, but may be unreported" in checked(changed(slice(-5, None), 0, GAS[:-3]))[1]
