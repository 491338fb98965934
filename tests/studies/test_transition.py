"""The two transition experiments, against figures worked out from their tables."""

import numpy as np
import pytest

import joulecast

QUICK = {"split": {"name": "rolling", "origins": 1}}


def test_germanys_coal_exit_leaves_the_coal_burnt_outside_power_stations():
    report = joulecast.run("germany_transition", **QUICK)
    fitted = next(each for each in report.fitted["series"] if each["series"] == "co2_coal")
    assert fitted["weights"]["power_coal"] == pytest.approx(1.02, abs=0.06)
    table = (
        report["forecast"].query("year == 2030").pivot(index="series", columns="scenario", values="forecast")
    )
    ended = table["coal_ends_2030"]
    assert ended["power_coal"] == 0 and 35 < ended["co2_coal"] < 62
    assert ended["power_demand"] == pytest.approx(table.loc["power_demand", "trend"])
    assert table.loc["power_demand", "rising_demand"] == pytest.approx(503.2 * 1.025**6)
    odds = report["targets"].query("series == 'co2' and scenario == 'coal_ends_2030'").iloc[0]
    spent = report.paths("co2", scenario="coal_ends_2030").loc[2025:2045].sum()
    assert odds["probability"] == pytest.approx((spent <= 6000).mean(), abs=0.006)
    assert odds["hi80"] == pytest.approx(np.quantile(spent, 0.9, method="nearest"))


def test_faster_wind_and_solar_raise_chinas_odds_of_a_peak():
    report = joulecast.run("china_transition", **QUICK)
    odds = report["targets"].query("series == 'co2'").set_index("scenario")["probability"]
    assert 0.005 < odds["trend"] < odds["faster_wind_and_solar"]
    paths = report.paths("co2")
    peaked = paths.loc[2031:2035].max() <= paths.loc[:2030].max().clip(lower=8886.0 + 1705.4 + 889.4)
    assert odds["trend"] == pytest.approx(peaked.mean(), abs=0.006)


def test_germanys_legal_coal_exit_lowers_no_odds_and_electrification_nears_the_governments_projection():
    answer = joulecast.fit("germany_transition").what_if()
    odds = answer["targets"].pivot(index="target", columns="scenario", values="probability")
    assert (odds["coal_ends_2038"] >= odds["trend"]).all()
    demand = answer["forecast"].query("series == 'power_demand' and scenario == 'electrification'")
    assert demand.set_index("year")["forecast"][[2030, 2045]].tolist() == pytest.approx([655, 957], rel=0.05)
