import pytest

import joulecast


@pytest.fixture(scope="module")
def consumption():
    return joulecast.run("china_consumption")


def test_screening_on_the_training_years_keeps_the_papers_eight():
    drivers = joulecast.run("china_consumption", forecast_from=2009, split="holdout", tuner="none")["drivers"]
    grades = drivers.set_index("driver")["grade"]
    assert list(grades.index[grades <= 0.7]) == ["intensity_current"]
    assert (grades["intensity_current"], grades["trade"]) == pytest.approx((0.654, 0.725), abs=5e-4)
    assert drivers["kept"].sum() == 8


def test_the_conditional_error_stands_beside_drift_and_a_true_forecast(consumption):
    errors = consumption["accuracy"].set_index("model")["mape"]
    assert 0.5 < errors["svr (given observed drivers)"] == consumption.metrics["mape"] < 3
    assert errors["drift"] == pytest.approx(5.5, abs=0.05)
    assert "svr (true forecast)" in errors
    assert set(consumption["backtest"]["basis"]) == {"conditional on given drivers"}
    assert list(consumption["backtest"]["year"]) == list(range(2010, 2020))


def test_the_papers_table_is_scored_against_what_happened(consumption):
    outturn = consumption["outturn"].set_index(["path", "year"])["error"]
    assert outturn["the paper's Table 9", 2024] == pytest.approx(100 * (549_345 / 596_000 - 1))
    assert list(outturn["policy"].index) == list(range(2020, 2025))


def test_co2_is_pointed_out(consumption):
    assert any(
        caution.startswith("CO2 from energy and Energy consumption grow") for caution in consumption.cautions
    )


def test_the_budget_is_spent_once_for_the_backtest_and_once_for_the_forecast():
    assert joulecast.run("china_consumption", **{"tuner.evaluations": 62}).metrics["evaluations"] == 124


def test_faster_growth_makes_a_cap_harder_and_an_intensity_cut_easier():
    table = joulecast.run("china_outlook")["targets"]
    odds = table.pivot(index="target", columns="scenario", values="probability")
    assert (
        odds.loc["Cap of 7.5 billion tce", "low_growth"] > odds.loc["Cap of 7.5 billion tce", "high_growth"]
    )
    cut = odds.loc["Intensity down 13.5% by 2030"]
    assert cut["low_growth"] < cut["high_growth"]


def test_each_series_is_credited_to_the_model_that_forecast_it(consumption):
    models = consumption["models"].drop_duplicates("series").set_index("series")["forecaster"]
    assert (models["energy_consumption"], models["co2"]) == ("svr", "auto")


def test_the_index_papers_forecast_is_made_from_2016_and_scored_on_the_years_since():
    report = joulecast.run("china_security_forecast", compare_with=[], **{"index.draws": 0})
    scored, dependence = (
        report["index_outturn"],
        report["outturn"].query("series == 'y3' and path == 'trend'"),
    )
    assert scored["year"].tolist() == dependence["year"].tolist() == list(range(2017, 2022))
    assert set(report["forecast"]["origin"]) == {2016}
    assert scored["forecast"].between(0.6, 0.8).all()  # the paper's grade II
    assert dependence["forecast"].iloc[-1] > 23.5 > dependence["actual"].iloc[-1]
