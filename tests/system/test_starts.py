"""The year under way in the graph. The months are smooth, so each estimate can be known beforehand."""

import numpy as np
import pandas as pd
import pytest
import yaml
from panels import growing, long, monthly, seasonal

import joulecast

FALL = np.where(np.arange(180) >= 168, 0.8, 1.0)  # 2010-2024, with the last year a fifth lower
COAL, GAS = FALL * seasonal(1, 15, 0.0, 0.004), 0.5 * seasonal(2, 15, 0.02, 0.004)


def years(months):
    return months.reshape(-1, 12).sum(axis=1)


def data(months_in=9, yearly=None, **series):
    frames = [monthly(2010, **{name: values[: 168 + months_in] for name, values in series.items()})]
    frames += [long(2010, **{name: values[:14] for name, values in yearly.items()})] if yearly else []
    return pd.concat(frames, ignore_index=True)


def wide(table, column="forecast"):
    return table.pivot(index="year", columns="series", values=column)


@pytest.fixture
def study(tmp_path):
    def run(frame, derived=None, **keys):
        frame[frame["month"].notna()].astype({"month": int}).to_csv(tmp_path / "months.csv", index=False)
        files = ["months.csv"]
        if frame["month"].isna().any():
            frame[frame["month"].isna()].drop(columns="month").to_csv(tmp_path / "years.csv", index=False)
            files.append("years.csv")
        written = {"data": {"files": files, "monthly": "sum", "derived": derived or {}}, "horizon": 2030}
        written |= {"forecaster": "naive", "split": {"name": "rolling", "origins": 2}, **keys}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(written))
        return joulecast.run(tmp_path / "study.yaml")

    return run


def under(report, scenario="trend", column="forecast"):
    table = report.tables["forecast"].frame
    return wide(table[table["scenario"] == scenario], column)


def test_later_years_start_from_the_estimate_and_its_range_narrows():
    one, eleven = (joulecast.forecast(data(n, coal=COAL), 2026, "naive", monthly="sum") for n in (1, 11))
    assert eleven["year"].tolist() == [2024, 2025, 2026]
    np.testing.assert_allclose(eleven["forecast"], years(COAL)[-1], rtol=0.005)
    assert years(COAL)[-1] < one["forecast"][0] < years(COAL)[-2]
    widths = [(table["hi80"] - table["lo80"]).to_numpy() for table in (one, eleven)]
    assert (np.diff(widths[1]) > 0).all() and widths[1][0] < widths[0][0]
    assert eleven["lo95"][0] >= COAL[168:179].sum()


@pytest.mark.parametrize("whole_years", [1, 2])
def test_a_series_too_short_for_the_model_is_held_at_its_estimate(whole_years):
    table = joulecast.forecast(monthly(gas=GAS[: 12 * whole_years + 8]), 3, monthly="sum")
    np.testing.assert_allclose(table["forecast"], years(GAS)[whole_years], rtol=0.006)
    assert table["year"][0] == 2015 + whole_years


def test_months_that_cannot_be_used_are_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="monthly="):
        joulecast.forecast(data(gas=1000 * GAS, yearly={"gas": years(GAS)}), 1)


def test_a_backtest_knows_the_months_up_to_the_same_date_and_no_others():
    def at_2019(changed):
        values = GAS * np.where(np.arange(180) >= changed, 2.0, 1.0)
        table = joulecast.backtest(data(6, gas=values), 2, "drift", monthly="sum")
        return table.loc[table["origin"] == 2019, ["forecast", "lo80"]].to_numpy()

    june_2020 = 12 * 10 + 5
    np.testing.assert_array_equal(at_2019(june_2020 + 1), at_2019(180))
    assert (at_2019(june_2020)[:, 0] > at_2019(180)[:, 0]).all()


def test_a_total_without_months_follows_its_parts_and_a_part_without_takes_up_the_rest():
    parts, total = {"energy": ["coal", "gas"]}, COAL + GAS
    for frame in (
        data(coal=COAL, gas=GAS, yearly={"energy": years(total)}),
        data(energy=total, gas=GAS, yearly={"coal": years(COAL)}),
        data(energy=total, gas=GAS, coal=COAL),
    ):
        table = wide(joulecast.forecast(frame, 2026, "naive", parts=parts, monthly="sum"))
        np.testing.assert_allclose(table["energy"], table["coal"] + table["gas"])
        np.testing.assert_allclose(
            table[["coal", "gas"]], [[years(COAL)[-1], years(GAS)[-1]]] * 3, rtol=0.015
        )


def test_a_linked_series_follows_its_drivers_months_or_starts_from_its_own():
    coal = COAL * growing(3, 15, 0, 0.05, 1).repeat(12)
    by_driver = data(coal=coal, yearly={"co2": 2 * years(coal)})
    table = wide(joulecast.forecast(by_driver, 2026, target="co2", monthly="sum"))
    assert table["co2"][2024] == pytest.approx(2 * table["coal"][2024], rel=0.03)
    with_months = data(co2=2 * coal, yearly={"coal": years(coal)})
    table = wide(joulecast.forecast(with_months, 2026, target="co2", monthly="sum"))
    assert table["co2"][2024] == pytest.approx(2 * years(coal)[-1], rel=0.015)
    future = long(2024, coal=[2 * years(coal)[-2]] * 3)
    doubled = wide(joulecast.forecast(with_months, 2026, target="co2", future=future, monthly="sum"))
    assert doubled["co2"][2024] == table["co2"][2024] and doubled["co2"][2026] > 1.5 * table["co2"][2026]


def test_scenarios_start_after_the_year_under_way(study):
    report = study(
        data(coal=COAL, gas=GAS, yearly={"energy": years(COAL + GAS)}),
        {"share": "100 * gas / energy"},
        parts={"energy": ["coal", "gas"]},
        scenarios={
            "slow": {"coal": {"growth": "-10%"}},
            "exit": {"coal": {"reaches": 0, "in": 2028}},
            "half": {"coal": {"falls_by": "50%", "in": 2030}},
            "more": {"coal": {"above_trend": "12%", "in": 2030}},
            "late": {"coal": {"reaches": 1, "in": 2024}},
            "law": {"share": {"reaches": 60, "in": 2030, "through": "gas"}},
            "total": {"energy": {"growth": "5%"}},
        },
    )
    trend = under(report)
    for name in ("slow", "exit", "half", "more", "late", "law", "total"):
        for column in ("forecast", "hi80"):
            pd.testing.assert_series_equal(
                under(report, name, column).loc[2024], under(report, column=column).loc[2024]
            )
    assert sum("in 2024 is not used" in each for each in report.cautions) == 1
    start = trend["coal"][2024]
    assert under(report, "slow")["coal"][2026] == pytest.approx(0.81 * start)
    assert under(report, "exit")["coal"][2026] == pytest.approx(start / 2)
    assert under(report, "half")["coal"][2030] == pytest.approx(years(COAL)[-2] / 2)
    assert under(report, "more")["coal"][2025] == pytest.approx(1.02 * trend["coal"][2025])
    assert under(report, "law")["share"][2030] == pytest.approx(60)
    assert under(report, "total")["energy"][2025] == pytest.approx(1.05 * trend["energy"][2024])
    paths = {name: report.paths(name, scenario="exit") for name in ("coal", "gas", "energy")}
    np.testing.assert_allclose(paths["coal"] + paths["gas"], paths["energy"])


def test_formulas_the_index_and_odds_follow(study):
    co2 = 3 * years(COAL) + 2 * years(GAS)
    keys = {
        "indicators": {"coal": "lower", "gas": "higher"},
        "policy_targets": [{"name": "Cap", "series": "co2", "at_most": float(0.92 * co2[-2]), "in": 2024}],
    }
    frame, derived = data(coal=COAL, gas=GAS), {"co2": "3 * coal + 2 * gas"}
    reports = [
        study(frame, derived, index={"name": "equal", "approach": approach}, **keys)
        for approach in ("indicators", "direct")
    ]
    assert under(reports[0])["co2"][2024] == pytest.approx(co2[-1], rel=0.01)
    assert reports[0].tables["targets"].frame["probability"][0] > 0.99
    assert under(reports[1])["index"][2024] == pytest.approx(under(reports[0])["index"][2024])


def test_the_answer_gives_the_months_the_change_and_how_two_sources_agree(study):
    report = study(data(coal=0.9 * COAL, yearly={"coal": years(COAL)}))
    (line,) = report.tables["under_way"].frame.itertuples()
    change = 100 * (COAL[168:177].sum() / COAL[156:165].sum() - 1)
    assert (line.year, line.periods_in, line.years_compared) == (2024, 9, 10)
    assert (line.change_so_far, line.level_gap) == pytest.approx((change, -10))
    assert line.estimate == under(report)["coal"][2024] == pytest.approx(years(COAL)[-1], rel=0.015)
    (sentence,) = [each for each in report.answer if "under way" in each]
    assert all(part in sentence for part in ("9 months", "September", f"{-change:.1f}% below"))
    assert any("10.0% below" in each for each in report.details)
    (chart,) = [chart for chart in report.charts if chart.name == "year_under_way"]
    np.testing.assert_allclose(chart.frame[2024][:9], 0.9 * COAL[168:177])
