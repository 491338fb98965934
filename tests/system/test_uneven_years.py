"""Series that end in different years, values that are filled in, and entities that lack a year."""

from pathlib import Path

import numpy as np
import pytest
from panels import growing, long

import joulecast

INPUTS = Path(__file__).with_name("inputs")


def asked(name, **questions):
    return joulecast.fit(INPUTS / f"{name}.yaml").what_if(**questions)


def line(answer, scenario="trend", **where):
    lines = answer["forecast"].query("scenario == @scenario")
    for column, value in where.items():
        lines = lines[lines[column] == value]
    return lines.set_index("year")["forecast"]


def test_a_total_that_ends_early_goes_on_from_the_sum_of_its_parts():
    answer = asked("total_ends_early")
    total = line(answer, series="total")
    assert total[2024] == pytest.approx(50 + 56) and 90 < total[2025] < 115
    assert answer["targets"]["probability"].item() > 0.99


def test_a_part_that_ends_early_goes_on_from_what_the_others_leave():
    a, b = np.full(20, 100.0), np.r_[np.full(17, 50.0), 30, 20, 10]
    table = joulecast.forecast(
        long(2005, a=a, b=b[:17], total=a + b), 2026, "naive", parts={"total": ["a", "b"]}
    )
    assert table.query("series == 'b'")["forecast"].tolist() == pytest.approx([30, 20, 10, 10, 10])


def test_a_region_sets_out_from_the_latest_year_that_any_member_has():
    answer = asked("member_ends_early")
    assert line(answer, "x", entity="B")[2024] == line(answer, entity="B")[2024] == pytest.approx(5, abs=0.5)
    assert line(answer, "x", entity="U")[2030] == pytest.approx(241 + line(answer, entity="B")[2024])
    ended = asked("member_ends_early", scenarios={"x": {"coal": {"reaches": 0, "in": 2028, "entity": "U"}}})
    assert line(ended, "x", entity="A")[2028] == line(ended, "x", entity="B")[2028] == 0


def test_no_verdict_rests_on_a_filled_value():
    report = joulecast.run(INPUTS / "target_on_a_gap.yaml")
    assert report["targets"]["status"].tolist() == ["no verdict"] * 2
    assert sum("2020 was not observed" in caution for caution in report.cautions) == 2
    assert "already" not in " ".join(report.answer)


def test_no_verdict_rests_on_a_value_that_was_set_aside():
    coal = growing(years=20)
    coal[15] *= 1000
    goal = {"name": "Cap", "series": "coal", "at_most": 500, "in": 2020}
    answer = joulecast.fit({"data": long(2005, coal=coal), "policy_targets": [goal]}).what_if()
    assert answer["targets"]["status"].item() == "no verdict"


def test_an_entity_without_the_base_year_keeps_its_row_and_is_named():
    report = joulecast.run(INPUTS / "base_year_before_data.yaml")
    rows = report["targets"].query("entity == 'B'")
    assert sorted(rows["target"]) == ["b", "f"] and rows["probability"].isna().all()
    assert sum("for B: the data have no value for 2015" in caution for caution in report.cautions) == 2


def test_the_default_lever_moves_its_target_and_gives_its_odds_when_fed_back():
    model = joulecast.fit(INPUTS / "default_lever.yaml")
    lines = model.what_if()["targets"].query("scenario == 'trend' and series == 'energy'")
    assert set(lines["lever"]) == {"gdp"} and lines["break_even"].notna().all()
    for target, rate in lines[["target", "break_even"]].to_numpy():
        again = model.what_if(scenarios={"s": {"gdp": {"growth": f"{rate:.4f}%"}}})["targets"]
        odds = again.set_index(["scenario", "target"])["probability"]["s", target]
        assert odds == pytest.approx(0.5, abs=0.02)


def test_a_part_that_is_blank_in_one_country_is_zero_if_the_others_make_the_total():
    mixes = {"A": {"coal": 50, "nuclear": 30, "wind": 20}, "B": {"coal": 80, "wind": 20}}
    frames = [
        long(2005, name, **{n: np.full(20, v) for n, v in (mix | {"power": 100}).items()})
        for name, mix in mixes.items()
    ]
    model = joulecast.fit({"data": frames, "parts": {"power": ["coal", "nuclear", "wind"]}})
    answer = model.what_if({"s": {"coal": {"reaches": 0, "in": 2028}}})
    assert line(answer, "s", entity="B", series="wind")[2028] == pytest.approx(100)
