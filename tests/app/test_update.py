import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joulecast.app.comparisons.update import PARTS, _vintages
from joulecast.models.registry import FORECASTERS

INDEXED = """\
data: table.csv
indicators: {energy: {better: lower}, gdp: {better: higher}}
index: equal
target: energy
forecaster: drift
driver_forecaster: drift
policy_targets: [{name: Cap, series: energy, at_most: 221, in: 2025}]
horizon: 2
"""
OLD = [100, 103, 104, 106, 108]  # from 2015; drift adds 2 a year
NEW = [100, 103, 104, 106, 112, 125]  # revised, it adds 3; with 2020, it adds 5


def run(joulecast, folder, values, *words, column="coal", first=2015):
    pd.DataFrame({"year": first + np.arange(len(values)), column: values}).to_csv("t.csv", index=False)
    joulecast.ok("run", "t.csv", "forecaster=drift", "horizon=2023", *words, "-o", folder)


def compared(joulecast, *words):
    out = joulecast.ok("compare", "old", "new", "-o", "changes.csv", *words)
    changes = pd.read_csv("changes.csv")
    Path("changes.csv").unlink()
    return out, changes


def last(changes):
    return changes.iloc[-1][["old", "new", *PARTS]].tolist()


def test_a_move_is_split_into_revisions_new_data_and_settings(joulecast):
    run(joulecast, "old", OLD)
    run(joulecast, "new", NEW, "forecaster=naive")
    out, changes = compared(joulecast)
    assert list(changes) == ["entity", "series", "scenario", "year", "old", "new", *PARTS]
    assert changes["year"].tolist() == [2021, 2022, 2023]
    assert last(changes) == pytest.approx([116, 125, 124 - 116, 140 - 124, 125 - 140])
    assert "2023 rose from 116.0 to 125.0" in out.splitlines()[2]
    assert "0 inside the 95% band" in out


def test_another_releases_method_falls_under_settings(joulecast):
    run(joulecast, "old", OLD, "forecaster=naive")
    # As if an earlier release had meant the last value by drift.
    config, provenance = Path("old/config.yaml"), json.loads(Path("old/provenance.json").read_text())
    config.write_text(config.read_text().replace("naive", "drift"))
    Path("old/provenance.json").write_text(json.dumps(provenance | {"versions": {"joulecast": "0.1.0"}}))
    run(joulecast, "new", NEW)
    assert last(compared(joulecast)[1]) == pytest.approx([108, 140, 8, 16, 116 - 108])


def test_a_run_in_format_1_is_explained(joulecast):
    shutil.copytree(Path(__file__).with_name("format_1") / "artifacts", "old")
    table = pd.read_csv("old/input.csv")
    table.loc[table["year"] == table["year"].max(), "value"] += 10
    table.dropna(axis=1).to_csv("t.csv", index=False)
    joulecast.ok("run", "t.csv", "forecaster=drift", "horizon=1", "-o", "new")
    changes = compared(joulecast)[1]
    assert changes["revisions"].tolist() == pytest.approx(
        [10 + 10 / (table["year"].nunique() - 1)] * len(changes)
    )
    assert len(changes) and not changes[["new_data", "settings"]].any(axis=None)


def test_a_later_first_year_and_another_unit_are_no_revisions(joulecast):
    run(joulecast, "old", OLD)
    run(joulecast, "new", OLD, "data.years.from=2016")
    assert last(compared(joulecast)[1]) == pytest.approx([116, 108 + 4 * 5 / 3, 0, 0, 4 * 5 / 3 - 8])
    for folder, unit, times in (("old", "TWh", 1), ("new", "GWh", 1000)):
        table = pd.DataFrame({"series": "coal", "unit": unit, "year": range(2015, 2020), "value": OLD})
        table.assign(value=table["value"] * times).to_csv("t.csv", index=False)
        joulecast.ok("run", "t.csv", "forecaster=drift", "horizon=2023", "-o", folder)
    assert last(compared(joulecast)[1]) == pytest.approx([116_000, 116_000, 0, 0, 0])


def test_stored_code_is_not_run_to_explain_a_move(joulecast):
    for folder, values in (("old", OLD), ("new", NEW)):
        run(joulecast, folder, values, "forecaster=mine", "--plugin", "my_models.py")
    del FORECASTERS["mine"]
    out, changes = compared(joulecast)
    assert "--plugin" in out and changes[PARTS].isna().all(axis=None)
    changes = compared(joulecast, "--plugin", "my_models.py")[1]
    assert changes["revisions"].iloc[-1] == pytest.approx(4 + 4 * 0.9375)


def test_the_headline_grade_and_odds_come_first(joulecast):
    Path("study.yaml").write_text(INDEXED)
    joulecast.ok("run", "study.yaml", "-o", "old")
    table = pd.read_csv("table.csv")
    table.loc[23, "energy"] = 160.0
    table.to_csv("table.csv", index=False)
    joulecast.ok("run", "study.yaml", "-o", "new")
    out = joulecast.ok("compare", *(run.info.run_id for run in joulecast.runs()))
    opening = out.split("\n\n")[1]
    assert (
        opening.startswith("The forecast of energy for 2025 fell") and "all from revised history" in opening
    )
    assert "grade for 2025 moved" in opening and "'Cap' rose" in opening
    assert "Data that were revised" in out and "do not rank" in out
    assert "are the same" in joulecast.ok("compare", "old", "old")


def test_months_added_to_a_yearly_table_are_new_data(joulecast):
    run(joulecast, "old", OLD)
    months = pd.DataFrame({"year": [2019] * 12 + [2020] * 6, "month": [*range(1, 13), *range(1, 7)]})
    months.assign(coal=[9] * 12 + [10] * 6).to_csv("m.csv", index=False)
    Path("study.yaml").write_text("data: {files: [t.csv, m.csv]}\nforecaster: drift\nhorizon: 2023")
    joulecast.ok("run", "study.yaml", "-o", "new")
    out, changes = compared(joulecast)
    assert (changes["new_data"] > 6).all() and not changes[["revisions", "settings"]].any(axis=None)
    assert "0 of 23 values changed" in out


def vintage(months):
    """Yearly totals from 2018, and their months."""
    lines = [("A", "gas", 2018 + n // 12, 1.0, "", n % 12 + 1, 12, "sum") for n in range(months)]
    lines += [("A", "gas", 2018 + n, 12.0, "", 0, 1, "") for n in range(months // 12)]
    columns = ["entity", "series", "year", "value", "unit", "period", "per_year", "kind"]
    return pd.DataFrame(lines, columns=columns)


@settings(max_examples=20)
@given(st.integers(12, 40), st.integers(0, 30))
def test_only_months_and_years_that_the_old_run_had_can_be_revised(months, more):
    revised, whole = _vintages(vintage(months), vintage(months + more), other_start=False)
    pd.testing.assert_frame_equal(revised.reset_index(drop=True), vintage(months))
    pd.testing.assert_frame_equal(whole, vintage(months + more))


def test_another_unit_is_neither_a_revision_nor_a_setting(joulecast):
    pd.DataFrame({"year": 2015 + np.arange(5), "coal (TWh)": OLD}).to_csv("t.csv", index=False)
    for folder, unit, level in (("old", "TWh", 50), ("new", "PJ", 180)):
        data = {"files": ["t.csv"], "series": {"coal": {"convert_to": unit}}}
        study = {"data": data, "scenarios": {"cut": {"coal": {"reaches": level, "in": 2023}}}}
        Path("study.yaml").write_text(json.dumps(study | {"forecaster": "drift", "horizon": 2023}))
        joulecast.ok("run", "study.yaml", "-o", folder)
    out, changes = compared(joulecast)
    assert last(changes) == pytest.approx([180, 180, 0, 0, 0]) and not changes[PARTS].any(axis=None)
    assert "revised, added or removed" not in out


def test_a_country_under_a_new_name_is_the_same_country(joulecast):
    for folder, name, values in (("old", "Turkey", OLD), ("new", "Türkiye", NEW)):
        years = {"year": 2015 + np.arange(len(values)), "coal": values}
        pd.concat(pd.DataFrame({"country": each, **years}) for each in (name, "Spain")).to_csv(
            "t.csv", index=False
        )
        joulecast.ok("run", "t.csv", "forecaster=drift", "horizon=2023", f"show=[{name}]", "-o", folder)
    out, changes = compared(joulecast)
    assert last(changes[changes["entity"] == "Türkiye"]) == pytest.approx([116, 140, 8, 16, 0])
    assert out.count("Turkey") == 1  # among the settings
