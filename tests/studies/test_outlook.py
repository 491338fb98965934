import numpy as np
import pandas as pd
import pytest
import yaml
from panels import economy, growing, long

import joulecast
from joulecast.core.topics import Topic

SERIES = economy()
CAP = {"name": "Cap", "series": "energy", "at_most": float(1.12 * SERIES["energy"][-1]), "in": 2025}
SCENARIOS = {"slow": {"gdp": {"growth": "0.5%"}}, "fast": {"gdp": {"growth": "6%", "give_or_take": "0.5%"}}}


@pytest.fixture
def run(tmp_path):
    def run(history=None, **study):
        (long(**SERIES) if history is None else history).to_csv(tmp_path / "data.csv", index=False)
        data = {"files": ["data.csv"]} | study.pop("data", {})
        study = {"data": data, "split": {"name": "rolling", "origins": 2}} | study
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
        return joulecast.run(tmp_path / "study.yaml")

    return run


def by_year(report, scenario):
    table = report["forecast"]
    return table[table["scenario"] == scenario].pivot(index="year", columns="series", values="forecast")


def test_scenarios_parts_and_targets_together(run):
    cut = {"name": "Cut", "series": "intensity", "falls_by": "5%", "from": 2019, "in": 2025}
    report = run(
        data={"derived": {"intensity": "energy / gdp"}},
        target="energy",
        parts={"energy": ["coal", "oil", "gas"]},
        scenarios=SCENARIOS,
        policy_targets=[CAP, cut],
        horizon=2025,
    )
    slow = by_year(report, "slow")
    np.testing.assert_allclose(slow["gdp"], SERIES["gdp"][-1] * 1.005 ** np.arange(1, 7))
    np.testing.assert_allclose(slow["coal"] + slow["oil"] + slow["gas"], slow["energy"])
    np.testing.assert_allclose(slow["intensity"], slow["energy"] / slow["gdp"])
    odds = report["targets"].pivot(index="target", columns="scenario", values="probability")
    assert 1 > odds.loc["Cap", "slow"] > odds.loc["Cap", "trend"] > odds.loc["Cap", "fast"] > 0
    assert odds.loc["Cut", "slow"] < odds.loc["Cut", "fast"]
    assert (odds.loc["All targets together"] <= odds.loc[["Cap", "Cut"]].min()).all()
    bases = report["forecast"].groupby(["scenario", "series"])["basis"].first()
    assert bases["trend", "energy"] == "true forecast"
    assert (bases["slow", "energy"], bases["slow", "gdp"]) == ("conditional on given drivers", "given")
    assert list(report["drivers"]["driver"]) == ["gdp"]


def test_the_odds_are_even_at_the_break_even(run):
    study = {"target": "energy", "drivers": ["gdp"], "policy_targets": [CAP]}
    rate = run(**study)["targets"]["break_even"].item()
    assert rate == pytest.approx(100 * (1.12 ** (1 / 6 / 0.7) - 1), abs=0.6)
    even = run(**study, scenarios={"even": {"gdp": {"growth": f"{rate:.4f}%"}}}, scenario="even")
    assert even["targets"]["probability"].item() == pytest.approx(0.5, abs=0.02)
    assert set(even["forecast"]["scenario"]) == {"even"}


def test_a_target_in_an_observed_year_is_met_or_missed(run):
    stated = [CAP | {"in": 2015}, CAP | {"name": "Low", "at_most": 1, "in": 2015}]
    table = run(policy_targets=stated)["targets"]
    assert table[["probability", "status"]].to_numpy().tolist() == [[1, "met"], [0, "missed"], [0, "missed"]]


def test_future_rows_of_the_file_are_a_scenario_and_stay_out_of_the_backtest(run):
    future = SERIES["gdp"][-1] * 1.1 ** np.arange(1, 6)
    plain, extended = (
        run(long(energy=SERIES["energy"], gdp=gdp), target="energy")
        for gdp in (SERIES["gdp"], np.append(SERIES["gdp"], future))
    )
    np.testing.assert_allclose(by_year(extended, "file")["gdp"], future)
    assert by_year(extended, "file")["energy"].iloc[-1] > 1.1 * by_year(extended, "trend")["energy"].iloc[-1]
    assert extended.metrics == plain.metrics


def test_a_driver_one_year_ahead_is_an_observation(run):
    table = run(long(energy=SERIES["energy"][:-1], gdp=SERIES["gdp"]), target="energy", horizon=2021)[
        "forecast"
    ]
    assert table.groupby("series")["year"].min().to_dict() == {"energy": 2019, "gdp": 2020}


def test_the_headline_metrics_are_those_of_the_backtest_table(run):
    report = run(target="energy", drivers=["gdp"])
    table = report["backtest"]
    assert set(table["basis"]) == {"true forecast"}
    assert report.metrics["mape"] == pytest.approx(
        100 * (table["forecast"] / table["actual"] - 1).abs().mean()
    )


def test_limits_of_the_evidence_are_said(run):
    report = run(long(a=growing(0, 12), short=[1.0]), horizon=9)
    assert any("no backtest went beyond 2" in caution for caution in report.cautions)
    assert any("No forecast for short" in caution for caution in report.cautions)
    assert "too thin to tell it from drift" in report.details[-1]


def test_a_series_too_short_to_backtest_is_still_forecast(run):
    report = run(long(a=[1.0, 2.2, 2.9]), forecaster="drift")
    assert len(report["forecast"]) == 5
    assert np.isnan(report.metrics["mape"])


def test_a_large_panel_gets_an_overview_and_a_few_figures(run):
    report = run(
        pd.concat([long(entity=f"e{seed}", a=growing(seed)) for seed in range(20)]), forecaster="drift"
    )
    assert report["overview"]["entities"].item() == 20
    assert len(report.charts) == 7
    assert len(report["forecast"]) == 100


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (
            {"target": "energy", "scenarios": {"s": {"gdpp": {"growth": "1%"}}}},
            "scenarios.s: .*Did you mean 'gdp'",
        ),
        (
            {"target": "energy", "scenarios": {"s": {"gdp": {"values": {2010: 5}}}}},
            "scenarios.s: gdp: 2010 is not",
        ),
        ({"screening": "gra"}, "screening: this does nothing without a target"),
        ({"driver_forecaster": "arima"}, "driver_forecaster: this does nothing"),
        ({"target": "energy", "drivers": ["gdp"], "elasticities": {"oil": 1}}, "oil is no driver"),
        ({"forecaster": {"name": "arima", "orders": {"enrgy": [1, 1, 0]}}}, "Did you mean 'energy'"),
        ({"parts": {"energy": ["coal", "oil"]}}, "other: energy - coal - oil"),
        ({"parts": {"energy": ["energy"]}}, "energy is a total of energy"),
        ({"horizon": 2010}, "not after the data's last year, 2019"),
        (
            {"data": {"series": {"energy": {"unit": "ktoe"}}}, "policy_targets": [CAP | {"unit": "widgets"}]},
            "policy_targets.Cap: unit: Cannot convert between widgets and ktoe",
        ),
    ],
)
def test_a_study_that_cannot_run_is_refused_with_its_key(run, study, message):
    with pytest.raises(joulecast.InputError, match=message):
        run(**study)


def test_a_target_that_starts_long_after_its_driver_is_backtested_on_its_own_years(run):
    late = np.where(np.arange(30) < 21, np.nan, SERIES["energy"])
    report = run(long(energy=late, gdp=SERIES["gdp"]), target="energy", split="rolling")
    assert report["backtest"]["origin"].unique().tolist() == [2016, 2017, 2018]


def test_without_a_target_the_headline_is_the_index_and_the_parts_still_add_up(run):
    index = {"index": "equal", "indicators": {"coal": "lower", "gdp": "higher"}}
    alone, with_parts = run(**index), run(**index, parts={"energy": ["coal", "oil", "gas"]})
    assert with_parts.metrics["mase"] == pytest.approx(alone.metrics["mase"], rel=0.05)
    assert set(with_parts["series_backtest"]["series"]) >= {"energy", "coal"}
    table = with_parts["forecast"].pivot(index="year", columns="series", values="forecast")
    np.testing.assert_allclose(table["coal"] + table["oil"] + table["gas"], table["energy"])
    assert table["index"].notna().all()


def test_a_refusal_names_the_study_file(run):
    with pytest.raises(joulecast.InputError, match=r"study\.yaml: drivers: 'energy' is the target"):
        run(target="energy", drivers=["energy"])


def test_a_scenario_keeps_the_future_rows_of_drivers_that_it_leaves_out(run):
    people = growing(5, 35, 0.01, 0.002)
    history = long(energy=SERIES["energy"], gdp=SERIES["gdp"], people=people)
    report = run(history, target="energy", scenarios=SCENARIOS)
    np.testing.assert_allclose(by_year(report, "slow")["people"], people[30:])
    assert any("0.5% a year; people as in the data's rows" in each for each in report.assumptions)


def test_drivers_are_observations_up_to_the_targets_last_year_in_any_entity(run):
    late = long(entity="B", energy=SERIES["energy"][:-6], gdp=SERIES["gdp"])
    report = run(pd.concat([long(energy=SERIES["energy"], gdp=SERIES["gdp"]), late]), target="energy")
    table = report["forecast"]
    assert set(table["scenario"]) == {"trend"}
    assert set(table.loc[table["series"] == "gdp", "origin"]) == {2019}


def test_a_scenario_holds_to_the_horizon_for_a_driver_that_ends_early(run):
    def last(horizon):
        history = long(energy=SERIES["energy"], gdp=SERIES["gdp"][:-2])
        return by_year(run(history, target="energy", scenarios=SCENARIOS, horizon=horizon), "fast")["energy"][
            2024
        ]

    assert last(5) == pytest.approx(last(2024))


def test_an_entity_that_a_scenario_cannot_apply_to_gets_a_true_forecast(run):
    other = economy(1)
    history = pd.concat(
        [
            long(energy=SERIES["energy"], gdp=SERIES["gdp"]),
            long(entity="B", energy=10 * other["energy"], gdp=np.append(np.full(29, np.nan), 5.0)),
        ]
    )
    scenarios = {"grey": {"gdp": {"forecaster": "grey"}}, "peak": {"gdp": {"peaks": 2025}}}
    report = run(history, target="energy", scenarios=scenarios, policy_targets=[CAP])
    lines = report["targets"].query("scenario != 'trend'")
    assert set(zip(lines["entity"], lines["basis"], strict=True)) == {
        ("A", "conditional on given drivers"),
        ("B", "true forecast"),
    }
    assert all(any(f"'Cap' in {entity}" in sentence for sentence in report.answer) for entity in "AB")


def test_a_ratio_whose_divisor_runs_out_has_no_infinite_lines(run):
    coal = np.linspace(100, 8, 30) + np.random.default_rng(0).normal(0, 1, 30)
    report = run(long(co2=growing(), coal=coal), data={"derived": {"rate": "co2 / coal"}}, horizon=10)
    for table in (report["forecast"], report["backtest"]):
        values = table[["lo95", "lo80", "forecast", "hi80", "hi95"]].to_numpy()
        assert np.isfinite(values).all()
        assert (np.diff(values) >= 0).all()
    assert any("undefined on the forecast" in caution for caution in report.cautions)


def test_a_series_that_no_backtest_covers_is_named(run):
    report = run(long(a=growing(), old=growing(1, 12)))
    assert any("No backtest covers old" in caution for caution in report.cautions)


def test_the_sentences_end_with_all_targets_and_doubt_an_unheard_of_rate(run):
    caps = [CAP | {"name": f"Cap {k}", "at_most": CAP["at_most"] * (1.5 if k == 0 else 1)} for k in range(7)]
    report = run(target="energy", drivers=["gdp"], policy_targets=caps)
    assert "'Cap 0'" in report.answer[0] and "6 other targets" in report.answer[1]
    needs = report.on(Topic.NEEDS)
    assert (
        [each for each in needs if "any past year" in each]
        == [each for each in needs if "'Cap 0'" in each]
        != []
    )
    assert report.on(Topic.TRACK)[-1].startswith("All targets together")


def test_a_series_that_drives_nothing_stays_observed_past_the_target(run):
    history = long(
        energy=SERIES["energy"][:-6], gdp=SERIES["gdp"], coal=SERIES["coal"][:-5], oil=SERIES["oil"]
    )
    report = run(
        history,
        data={"derived": {"coal_per_gdp": "coal / gdp"}},
        target="energy",
        drivers=["gdp"],
        scenarios=SCENARIOS,
        policy_targets=[{"name": "Oil", "series": "oil", "at_least": 1, "in": 2018}],
    )
    assert set(report["targets"]["status"]) == {"met"}
    origins = report["forecast"].groupby("series")["origin"].first().to_dict()
    assert origins == {"energy": 2013, "gdp": 2013, "coal": 2014, "oil": 2019, "coal_per_gdp": 2013}
    assert any("'Slow' or 'Fast': The data's values of GDP after 2013" in each for each in report.cautions)


def test_a_scenario_for_a_driver_without_history_is_refused(run):
    history = pd.concat([long(energy=SERIES["energy"]), long(2020, gdp=growing(years=6))])
    with pytest.raises(joulecast.InputError, match=r"scenarios\.slow: gdp: it has no values"):
        run(history, target="energy", scenarios=SCENARIOS)


def test_a_fuel_that_has_run_out_is_likely_to_stay_out_and_has_no_percent_change(run):
    coal = (growing(noise=0.1) * np.linspace(1, -0.15, 30)).clip(0)
    stated = [
        {"name": "Out", "series": "coal", "at_most": 0, "unit": "Mt", "in": 2024},
        {"name": "Cut", "series": "coal", "falls_by": "10%", "from": 2019, "in": 2024},
    ]
    report = run(long(coal=coal), policy_targets=stated)
    assert report["targets"][["target", "status"]].to_numpy().tolist() == [
        ["Out", "open"],
        ["Cut", "no verdict"],
    ]
    assert report["targets"]["probability"][0] == 0.8
    assert any("'Cut' has no verdict" in caution for caution in report.cautions)
    assert any("'Out' is in Mt, but the data give no unit" in fix for fix in report.fixes)


def test_a_driver_that_is_like_the_target_in_one_entity_of_many_is_not_pointed_out(run):
    twin = long(entity="twin", energy=SERIES["energy"], gdp=2 * SERIES["energy"])
    others = [long(entity=f"e{seed}", energy=growing(seed), gdp=growing(seed + 9)) for seed in range(3)]
    alone, among = (run(history, target="energy").cautions for history in (twin, pd.concat([twin, *others])))
    assert any("grow almost alike" in caution for caution in alone)
    assert not any("grow almost alike" in caution for caution in among)


def test_a_bare_rate_is_refused_with_the_way_to_write_it(run):
    with pytest.raises(joulecast.InputError, match=r"scenarios\.s\.gdp: .*\{growth: 2%\}"):
        run(target="energy", scenarios={"s": {"gdp": "2%"}})


def test_a_driver_derived_from_the_target_is_pointed_out(run):
    report = run(
        data={"derived": {"intensity": "energy / gdp"}}, target="energy", drivers=["gdp", "intensity"]
    )
    assert any(caution.startswith("Intensity is worked out from energy") for caution in report.cautions)


def test_true_is_no_horizon(run):
    with pytest.raises(joulecast.InputError, match="horizon: Give a whole number, not true"):
        run(horizon=True)


def test_the_answer_speaks_of_a_country_before_a_total(run):
    history = pd.concat([long(entity="World", a=9 * growing(0)), long(entity="Chile", a=growing(1))])
    assert run(history, forecaster="drift").answer[0].startswith("A in Chile")
