"""Forecasts by month and by quarter."""

import calendar

import numpy as np
import pandas as pd
import pytest
from panels import BANDS, monthly, seasonal
from sklearn.linear_model import Ridge

import joulecast
from joulecast.core.calendar import chinese_new_year
from joulecast.core.errors import InputError
from joulecast.models.registry import FORECASTERS

VALUES = ["forecast", *BANDS]
MODELS = {name: name for name in FORECASTERS if name != "chronos"}
MODELS |= {"function": lambda values, horizon: np.full(horizon, values[-6:].mean()), "regressor": Ridge()}
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
TRUE = seasonal(years=8, noise=0.01)
# From the Chinese calendar, in days after 1 January 2010 to 2025.
NEW_YEARS = np.array([44, 33, 22, 40, 30, 49, 38, 27, 46, 35, 24, 42, 31, 21, 40, 28])


def error(forecast, actual):
    return np.abs(np.asarray(forecast) / actual - 1).mean()


def run(frame, tmp_path, **keys):
    frame.to_csv(path := tmp_path / "months.csv", index=False)
    return joulecast.run(path, **keys)


def weather(years=9):
    """Gas use is 50, and 0.3 for each degree day."""
    months, rng = np.arange(12 * years), np.random.default_rng(0)
    cold = (250 * np.cos(np.pi * months / 6) + 150 + rng.normal(0, 50, len(months))).clip(0)
    return cold, 50 + 0.3 * cold + rng.normal(0, 1, len(months))


@every_model
def test_every_model_keeps_the_seasons_and_bears_awkward_series(model):
    history = monthly(
        gas=TRUE[:69],
        constant=np.full(69, 7.0),
        zeros=np.zeros(69),
        winter_only=(TRUE[:69] - 105).clip(0),
        balance=TRUE[:69] - 110,
    )
    table = joulecast.forecast(history, "15 months", model)
    assert (np.diff(table[["lo95", "lo80", "forecast", "hi80", "hi95"]], axis=1) >= 0).all()
    lines = dict(list(table.groupby("series")))
    assert lines["gas"][["year", "month"]].iloc[[0, -1]].to_numpy().tolist() == [[2020, 10], [2021, 12]]
    assert error(lines["gas"]["forecast"], TRUE[69:84]) < 0.06  # without seasons it is 0.17
    assert np.abs(lines["balance"]["forecast"] - (TRUE[69:84] - 110)).mean() < 7
    np.testing.assert_allclose(lines["constant"][VALUES], 7.0)
    np.testing.assert_allclose(lines["zeros"][VALUES], 0.0, atol=1e-9)
    assert lines["winter_only"]["lo95"].min() >= 0
    assert len(lines["winter_only"]) == 15


@every_model
def test_no_backtest_looks_ahead(model):
    cold, gas = weather(7)
    frame = monthly(gas=gas, cold=cold, power=TRUE[:84], total=gas + TRUE[:84]).drop(index=[40, 41, 200])
    options = {"split": {"name": "holdout", "last_year": 2019}, "parts": {"total": ["gas", "power"]}}
    options |= {"target": "gas", "drivers": ["cold"]}
    later = frame.assign(value=frame["value"] * np.where(frame["year"] > 2019, 1.2, 1))
    tests = [joulecast.backtest(each, "24 months", model, **options) for each in (frame, later)]
    del options["split"]
    then = joulecast.forecast(frame[frame["year"] <= 2019], "24 months", model, **options)
    assert tests[0]["step"].tolist() == list(range(1, 25))
    for tested in tests:
        np.testing.assert_allclose(tested[VALUES], then[then["series"] == "gas"][VALUES], rtol=1e-9)
    assert tests[0]["scale"].iloc[0] == pytest.approx(np.abs(gas[12:60] - gas[:48]).mean(), rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_units_and_the_order_of_rows_change_nothing(seed):
    history = monthly(a=seasonal(seed, noise=0.05), b=seasonal(seed + 9, 6, -0.1, 0.1) - 60)
    plain = joulecast.forecast(history, "30 months")
    other = history.assign(value=history["value"] * 1e9).sample(frac=1, random_state=seed)
    np.testing.assert_allclose(joulecast.forecast(other, "30 months")[VALUES] / 1e9, plain[VALUES], 1e-6)
    np.testing.assert_allclose(joulecast.forecast(history, "7 months")[VALUES][:7], plain[VALUES][:7])


def test_quarters_come_from_quarters_or_from_whole_quarters_of_months():
    quarters = TRUE.reshape(-1, 3).sum(axis=1)
    table = joulecast.forecast(monthly(per_year=4, gas=quarters[:24]), "8 quarters")
    assert table["quarter"].tolist() == [1, 2, 3, 4] * 2
    assert error(table["forecast"], quarters[24:]) < 0.02
    pd.testing.assert_frame_equal(joulecast.forecast(monthly(gas=TRUE[:74]), "8 quarters"), table)
    price = joulecast.forecast(monthly(price=TRUE[:72]), "8 quarters")
    assert error(price["forecast"], quarters[24:] / 3) < 0.02
    with pytest.raises(InputError, match=r"no months\. Give it in quarters"):
        joulecast.forecast(monthly(per_year=4, gas=quarters), "8 months")


@pytest.mark.parametrize("months", [12, 15, 23, 25, 35])
def test_a_short_series_gets_its_seasons_and_a_band_that_holds(months):
    table, actual = joulecast.forecast(monthly(gas=TRUE[:months]), "12 months"), TRUE[months : months + 12]
    assert error(table["forecast"], actual) < 0.04
    assert ((table["lo95"] < actual) & (actual < table["hi95"])).all()


def test_what_cannot_be_forecast_is_named_with_what_it_needs(tmp_path):
    yearly = pd.DataFrame({"entity": "A", "series": "gdp", "year": range(2015, 2023), "value": range(10, 18)})
    report = run(
        pd.concat([monthly(gas=TRUE, new=TRUE[:13]), yearly]),
        tmp_path,
        horizon="6 months",
        forecaster="sarima",
        split={"name": "rolling", "origins": 1},
    )
    assert report["skipped"].set_index("series")["why"].to_dict() == {
        "gdp": "It has no months.",
        "new": "It has 13 months, and 29 are needed.",
    }


def test_a_closed_plant_stays_closed():
    table = joulecast.forecast(monthly(coal=np.where(np.arange(96) < 82, TRUE, 0)), "12 months")
    assert (table["forecast"] == 0).all()


def test_a_leap_day_adds_to_an_amount_only():
    days = np.array([calendar.monthrange(2015 + at // 12, at % 12 + 1)[1] for at in range(120)])
    table = joulecast.forecast(monthly(output=10.0 * days[:108], price=TRUE[:12].tolist() * 9), "12 months")
    np.testing.assert_allclose(table["forecast"], [*(10 * days[108:]), *TRUE[:12]], rtol=1e-9)


@pytest.mark.parametrize("year", [2023, 2024])
def test_the_chinese_new_year_moves_between_january_and_february(year):
    assert np.abs(chinese_new_year(np.arange(2010, 2026)) - NEW_YEARS).max() <= 1
    days = pd.date_range("2010-01-01", "2024-12-31")
    since = days.dayofyear - 1 - NEW_YEARS[days.year - 2010]
    power = pd.Series(np.where((since > -5) & (since < 12), 6.0, 10.0), days).resample("MS").sum().to_numpy()
    power, start = power * np.random.default_rng(0).normal(1, 0.005, 180), 12 * (year - 2010)
    forecast = joulecast.forecast(monthly(2010, power=power[:start]), "2 months")
    np.testing.assert_allclose(forecast["forecast"], power[start : start + 2], rtol=0.04)  # it swings by 0.2
    estimate = joulecast.forecast(monthly(2010, power=power[: start + 1]), year, monthly="sum")
    assert estimate["forecast"].item() == pytest.approx(power[start : start + 12].sum(), rel=0.005)


def test_sarima_is_that_of_statsmodels():
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    values = seasonal(noise=0.04)
    expected = SARIMAX(values, order=(1, 1, 0), seasonal_order=(0, 1, 1, 12)).fit(disp=False).forecast(18)
    table = joulecast.forecast(monthly(gas=values), "18 months", {"name": "sarima", "order": [1, 1, 0]})
    np.testing.assert_allclose(table["forecast"], expected, rtol=1e-3)


def test_a_plugin_with_a_season_length_gets_the_raw_months():
    def last_season(values, horizon, season_length):
        return np.resize(values[-season_length:], horizon)

    for model in (last_season, "seasonal_naive"):
        table = joulecast.forecast(monthly(gas=TRUE), "14 months", model)
        np.testing.assert_allclose(table["forecast"], [*TRUE[-12:], *TRUE[-12:-10]])


@pytest.mark.parametrize("model", ["auto", "svr", "arimax", "forest", "combination"])
def test_a_target_follows_its_degree_days(model):
    cold, gas = weather()
    history, future = monthly(gas=gas[:96], cold=cold[:96]), monthly(2023, cold=cold[96:])
    blind, informed = (
        joulecast.forecast(history, "12 months", model, "gas", each).query("series == 'gas'")
        for each in (None, future)
    )
    limit = 0.03 if model == "auto" else 0.75 * error(blind["forecast"], gas[96:])
    assert error(informed["forecast"], gas[96:]) < limit < error(blind["forecast"], gas[96:])
    assert (informed["hi80"] - informed["lo80"]).mean() < (blind["hi80"] - blind["lo80"]).mean()


def test_drivers_that_run_past_their_target_are_a_scenario(tmp_path):
    cold, gas = weather()
    report = run(monthly(gas=gas[:96], cold=cold), tmp_path, horizon="12 months", target="gas")
    lines = report["forecast"].query("series == 'gas'").set_index("scenario")["forecast"]
    assert error(lines["file"], gas[96:]) < 0.03 < error(lines["trend"], gas[96:])
    assert report.metrics["mape_given_drivers"] < report.metrics["mape_true_forecast"] / 3
    assert report.fitted["series"][1]["effects"]["cold"] == pytest.approx(0.3, rel=0.05)


def test_parts_formulas_and_regions_hold_on_every_path(tmp_path):
    def country(name, seed, months):
        wind, gas = seasonal(seed, 8, 0.2, 0.15), seasonal(seed + 1, 8, -0.1, 0.1)[::-1]
        return monthly(entity=name, wind=wind[:months], gas=gas[: months - 1], power=(wind + gas)[:months])

    report = run(
        pd.concat([country("A", 0, 90), country("B", 2, 88)]),
        tmp_path,
        horizon="6 months",
        parts={"power": ["wind", "gas"]},
        regions={"Both": ["A", "B"]},
        split={"name": "rolling", "origins": 1},
        **{"data.derived": {"wind_share": "100 * wind / power"}},
    )
    paths = {
        (e, s): report.paths(s, e) for e in ("A", "B", "Both") for s in ("wind", "gas", "power", "wind_share")
    }
    for entity in ("A", "B", "Both"):
        wind, gas, power, share = (paths[entity, name] for name in ("wind", "gas", "power", "wind_share"))
        for gap in (wind + gas - power, share - 100 * wind / power):
            assert len(gap.dropna()) >= 5
            np.testing.assert_allclose(gap.dropna(), 0, atol=1e-8)
        assert gas.min(axis=None) >= 0
    np.testing.assert_allclose(
        (paths["A", "wind"] + paths["B", "wind"] - paths["Both", "wind"]).dropna(), 0, atol=1e-8
    )


def test_a_tuned_run_reports_by_month(tmp_path):
    tuner, split = {"name": "pso", "evaluations": 12, "population": 4}, {"name": "rolling", "origins": 2}
    report = run(monthly(gas=TRUE), tmp_path, horizon="6 months", forecaster="svr", tuner=tuner, split=split)
    assert len(report["search"]) == 12
    assert report["accuracy"]["model"].tolist() == ["svr", "seasonal_naive"]
    assert report["backtest"][["origin", "origin_month", "year", "month"]].to_numpy().tolist() == [
        [2022, 10, 2022, 11],
        [2022, 10, 2022, 12],
        [2022, 11, 2022, 12],
    ]
    assert all("month" in report[name] for name in report if "year" in report[name])
    assert "January 2023" in report.answer[0]


@pytest.mark.parametrize(
    "keys",
    [
        {"scenarios": {"less": {"gas": {"reaches": 900, "in": 2030}}}},
        {"policy_targets": [{"name": "Cap", "series": "gas", "at_most": 900, "in": 2030}]},
        {"index": "entropy"},
    ],
)
def test_a_key_that_needs_years_is_refused_with_that_cure(tmp_path, keys):
    with pytest.raises(InputError, match=f"{min(keys)}: this needs a yearly horizon"):
        run(monthly(gas=TRUE), tmp_path, horizon="6 months", **keys)


@pytest.mark.parametrize("horizon", ["3 weeks", "0 months", "121 months", "-1 months", "months"])
def test_other_horizons_are_refused(horizon):
    with pytest.raises(InputError, match="horizon: "):
        joulecast.forecast(monthly(gas=TRUE), horizon)


@pytest.mark.parametrize("months", [84, 85, 93, 95])
def test_the_months_of_a_yearly_run_add_up_under_each_scenario(tmp_path, months):
    wind = seasonal(1, 8, 0.1, 0.1)[::-1].cumsum() / 50
    history = monthly(
        gas=TRUE[:months], wind=wind[:months], power=(TRUE + wind)[:months], price=TRUE[:months]
    )
    keys = {"parts": {"power": ["gas", "wind"]}, "scenarios": {"less": {"gas": {"reaches": 500, "in": 2025}}}}
    report = run(history, tmp_path, horizon=2025, **keys, **{"data.monthly": {"*": "sum", "price": "mean"}})
    monthly_lines, yearly = (
        report["months"],
        report["forecast"].set_index(["scenario", "series", "year"])["forecast"],
    )
    assert (np.diff(monthly_lines[["lo95", "lo80", "forecast", "hi80", "hi95"]], axis=1) >= 0).all()
    for scenario in ("trend", "less"):
        lines = monthly_lines[monthly_lines["scenario"] == scenario].rename(columns={"forecast": "value"})
        years = pd.concat([history[history["year"] == 2022], lines]).groupby(["series", "year"])["value"]
        assert years.size().tolist() == [12] * 8
        made = years.sum() / np.where(years.sum().index.get_level_values("series") == "price", 12, 1)
        np.testing.assert_allclose(made, yearly[scenario][made.index], rtol=1e-9)
        wide = lines.pivot(index=["year", "month"], columns="series", values="value")
        np.testing.assert_allclose(wide["gas"] + wide["wind"], wide["power"], rtol=1e-6)
    assert [chart.per_year for chart in report.charts if chart.name == "months"] == [12]


def test_a_copy_of_naive_gains_nothing_from_the_months(tmp_path):
    def copy(values, horizon):
        return np.full(horizon, values[-1])

    values = seasonal(years=16) * np.exp(np.random.default_rng(0).normal(0, 0.015, 192).cumsum())
    report = run(monthly(gas=values[:-3]), tmp_path, horizon=1, forecaster=copy, **{"data.monthly": "sum"})
    assert report.metrics["skill"] == pytest.approx(0, abs=1e-9)
    assert report.metrics["skill_months"] > 0.5
    assert "copy (without months)" in report["accuracy"]["model"].tolist()


@pytest.mark.parametrize(
    ("at", "times", "why"),
    [
        (
            slice(-4, None),
            [1.0, 0.9, 0.85, 0.85],
            "since the latest three months were 1.*% below a year before",
        ),
        (slice(-12, -8), 1.15, "which were 1.*% above their usual part of the year"),
    ],
)
def test_an_estimate_that_moves_against_the_months_says_why(tmp_path, at, times, why):
    values = seasonal(rate=0, noise=0.002)[:-4]
    values[-8:-4] *= 1.1 if at.stop is None else 1.03
    values[at] *= times
    report = run(monthly(gas=values), tmp_path, horizon=1, **{"data.monthly": "sum"})
    line = report["under_way"].iloc[0]
    assert line["change"] < 0 < line["change_so_far"]
    assert pd.Series(report.answer).str.contains(f"below 2023 all the same.*{why}").any()


def test_a_fitted_study_answers_by_month_as_a_run_does():
    study = {"data": {"files": monthly(gas=TRUE[:93]), "monthly": "sum"}, "horizon": 3}
    model = joulecast.fit(study)
    for horizon, table in ((3, "months"), ("5 quarters", "forecast")):
        expected = joulecast.run(study, horizon=horizon)[table]
        pd.testing.assert_frame_equal(model.what_if(horizon=horizon)[table], expected)
    assert model.what_if()["quarters"].empty
    assert model.what_if(horizon="4 months").paths("gas").index[-1] == (2023, 1)


def test_a_remainder_has_months_and_a_ratio_has_none():
    rest = seasonal(3, 8, 0.1, 0.02)[:93] / 20
    data = {"files": monthly(gas=TRUE[:93], power=TRUE[:93] + rest), "monthly": "sum"}
    data["derived"] = {"rest": "power - gas", "gas_share": "100 * gas / power"}
    answer = joulecast.fit({"data": data, "parts": {"power": ["gas", "rest"]}, "horizon": 2}).what_if()
    wide = answer["months"].pivot(index=["year", "month"], columns="series", values="forecast")
    assert list(wide) == ["gas", "power", "rest"]
    np.testing.assert_allclose(wide["gas"] + wide["rest"], wide["power"], rtol=1e-6)
    assert error(wide["rest"][:3], seasonal(3, 8, 0.1, 0.02)[93:] / 20) < 0.06


def test_a_copy_of_naive_gains_nothing_on_an_index():
    frame = monthly(a=seasonal(0, 14, noise=0.05)[:-3], b=seasonal(1, 14, -0.01, 0.1)[:-3])
    study = {"data": {"files": frame, "monthly": "sum"}, "index": "equal", "horizon": 1}
    study |= {"indicators": {"a": {"better": "lower"}, "b": {"better": "higher"}}}
    report = joulecast.run(study, forecaster=lambda values, horizon: np.full(horizon, values[-1]))
    assert report.metrics["skill"] == pytest.approx(0, abs=1e-9)


def test_stocks_average_to_a_quarter_and_degree_days_add_up():
    averaged = ["Crude oil stocks", "Gas in storage", "Number of customers", "population"]
    summed = ["Heating degree days", "hdd", "Stock change", "Emissions inventory", "Sales to customers"]
    frame = monthly(**dict.fromkeys(averaged + summed, np.full(48, 10.0)))
    found = joulecast.forecast(frame, "1 quarter", "seasonal_naive").set_index("series")["forecast"]
    assert found.to_dict() == pytest.approx(dict.fromkeys(averaged, 10) | dict.fromkeys(summed, 30))
