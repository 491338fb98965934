"""What the report says of each scenario, and how it writes a number."""

import re

import numpy as np
import pandas as pd
import pytest
from panels import growing, long

import joulecast
from joulecast.core.result import Table
from joulecast.core.topics import Topic
from joulecast.report.cells import cells
from joulecast.report.first_screen import FirstScreen
from joulecast.report.numbers import figure

WOBBLE = 1e-4 * np.array([0, *[1, -1] * 9, 0])
SWAP = {"coal": {"reaches": 0, "in": 2025, "replaced_by": {"wind": 3, "gas": 1}}}
CAP = {"name": "Cap", "series": "co2", "at_most": 50, "in": 2025}


def line(last, slope):
    return last + slope * np.arange(-19.0, 1) + WOBBLE


@pytest.fixture(scope="module")
def study():
    """Return a study with data to 2020. On its trend coal is 40 in 2025, 32 in 2027, and gone by 2035."""
    coal, gas, wind = line(60, -4), line(50, 0), line(140, 4)
    data = long(2001, coal=coal, gas=gas, wind=wind, power=coal + gas + wind, co2=coal + 0.4 * gas)
    data = pd.concat([data, long(2001, cars=line(20, 1))])
    units = data["series"].map({"co2": "Mt", "cars": "million"}).fillna("TWh")
    return {
        "data": data.assign(unit=units),
        "forecaster": "drift",
        "split": {"name": "rolling", "origins": 1},
        "horizon": 2035,
        "parts": {"power": ["coal", "gas", "wind"]},
        "links": {"co2": {"coal": 1.0, "gas": 0.4}},
        "scenarios": {"exit": SWAP, "traffic": {"cars": {"adds": {2025: 5}}}},
        "policy_targets": [CAP, {"name": "Windy", "series": "wind", "at_least": 170, "in": 2025}],
    }


@pytest.fixture(scope="module")
def report(study):
    return joulecast.run(study)


def test_a_scenario_is_told_in_the_year_in_which_it_bites_most(report):
    # Coal falls by 12 a year and not 4: 8, 16, ... 40 less up to 2025, and then 36, 32, ... 4. That is
    # 300 TWh in all, each of which saves 1 Mt less a quarter of 0.4.
    assert report.on(Topic.CHANGES)[0] == (
        "'Exit' differs most from past trends in 2025, when 40 TWh of coal gives way to wind (30 TWh) and "
        "gas (10 TWh). CO2 is then 36 Mt lower, and 270 Mt lower in total up to 2035. "
        "The odds go from under 1% to over 99% for 'Cap' and from under 1% to over 99% for 'Windy'."
    )
    changes = report["scenario_changes"].set_index(["scenario", "series"]).loc["exit", "coal"]
    assert changes[["largest_difference", "largest_in"]].tolist() == pytest.approx([-40, 2025], abs=0.01)


def test_a_scenario_that_reaches_no_target_says_so_and_the_syntax_stays_out_of_the_text(report):
    assert report.on(Topic.CHANGES)[1].endswith("none of the targets: nothing links cars to CO2 or wind.")
    assert any("links: {co2: [cars]}" in fix for fix in report.fixes)
    assert not re.search(r"[{\[=_]", " ".join([*report.answer, *report.on(), *report.cautions]))


def test_a_scenario_names_the_indicators_that_move_the_index():
    data = long(2001, imports=line(19, 1), reserves=line(38, 2), prices=line(19, 1))
    study = {
        "data": data,
        "forecaster": "drift",
        "horizon": 2025,
        "index": {"name": "equal", "approach": "indicators"},
    }
    indicators = {"imports": "lower", "reserves": "higher", "prices": "lower"}
    stated = {"imports": {"adds": {2025: -5.7}}, "reserves": {"adds": {2025: -3.8}}}
    answer = joulecast.fit(study | {"indicators": indicators}).what_if({"mixed": stated})
    # Their scores move by 5.7 / 19 and -3.8 / 38, and each weighs a third.
    said = FirstScreen(answer.outlook).changes["mixed"]
    assert said.endswith("The index is then 0.067 higher: it is raised by imports, and lowered by reserves.")


def test_the_opening_is_three_sentences_and_a_grid_and_needs_no_backtest(report, study):
    assert len(re.findall(r"\.(?: |$)", " ".join(report.answer))) == 3
    assert report.odds.columns == ("Trend", "Exit", "Traffic")
    assert [cell.verdict for cell in dict(report.odds.rows)["Cap"]] == ["off track", "on track", "off track"]
    outlook = joulecast.fit(study).what_if().outlook
    screen = FirstScreen(outlook)
    assert (screen.answer, screen.odds) == (report.answer, report.odds)
    assert list(screen.changes.values()) == report.on(Topic.CHANGES)[:2]
    assert screen.fan.name == report.charts[0].name
    assert screen.mixes["exit"].frame.loc[2025].to_dict() == pytest.approx(
        {"coal": 0, "gas": 60, "wind": 190}, abs=0.01
    )
    chosen = FirstScreen(outlook, scenario="exit")
    assert "on track with 'Exit'" in chosen.answer[0] and next(iter(chosen.fan.forecasts)).startswith("Exit")


def test_the_pace_of_a_cap_is_the_pace_allowed(report):
    shown = cells(report.tables["targets"])
    ways = {row[0]: row[shown.headings.index("which is")] for row in shown.rows}
    assert (ways["Cap"], ways["Windy"]) == ("allowed", "needed")


def test_no_table_keeps_what_the_solvers_leave_of_zero(report):
    for name in ("forecast", "targets", "scenario_changes", "summary"):
        sizes = report[name].filter(regex="^(forecast|lo80|hi80|lo95|hi95|difference)$").abs()
        assert not ((sizes > 0) & (sizes < 1e-6)).any(axis=None)
    frame = pd.DataFrame({"forecast": [8.162e-7, 210.5], "unit": "TWh"})
    assert cells(Table(frame, "", amounts=("forecast",))).rows == [("0",), ("210.5",)]


@pytest.mark.parametrize(
    ("value", "unit", "said"),
    [
        (707_300, "10^4 tce", "7.07 billion tce"),
        (72.876, "%", "72.9%"),
        (80, "%", "80%"),
        (6.2004, "TWh", "6.2 TWh"),
        (9486.4, "Mt", "9,486 Mt"),
        (83_456_000, "people", "83.5 million people"),
    ],
)
def test_a_number_reads_the_same_in_a_sentence_and_in_a_table(value, unit, said):
    shown = cells(Table(pd.DataFrame({"forecast": [value], "unit": unit}), "", amounts=("forecast",)))
    assert figure(value, unit) == said
    assert f"{shown.rows[0][0]} {shown.context.removeprefix('unit: ')}".replace(" %", "%") == said


def test_the_opening_doubts_only_a_value_that_it_rests_on():
    slipped = np.append(growing(1, 29), 2000)
    study = {"data": long(co2=growing(), cars=slipped), "split": {"name": "rolling", "origins": 1}}
    for series, doubted in (("co2", False), ("cars", True)):
        report = joulecast.run(study | {"policy_targets": [CAP | {"series": series}]})
        assert ("in doubt" in " ".join(report.answer)) is doubted
        assert "cars" in report.fixes[0]
