"""`joulecast init` on a table with a power mix."""

import numpy as np
import pandas as pd
import pytest

import joulecast
from joulecast.app.cli import main
from joulecast.core.shipped import EXAMPLES
from joulecast.data.load import load
from joulecast.studies.config.loader import load_study

GERMANY = pd.read_csv(EXAMPLES / "germany_transition.csv", index_col="year")
SOURCES = ["coal", "gas", "oil", "nuclear", "hydro", "wind", "solar", "other_renewables"]
MIX = GERMANY[[f"power_{source}" for source in SOURCES]].set_axis(SOURCES, axis=1)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def started(table, *options):
    table.to_csv("table.csv")
    assert main(["init", "table.csv", *options]) == 0
    study = load_study("study.yaml")
    return study, load(study.data).panel


def last(panel, name):
    return panel.select([name]).aligned[0, -1]


def test_a_country_of_a_world_table_gets_a_study_that_runs():
    mix = MIX.add_suffix("_electricity")
    sums = {
        "fossil_electricity": MIX[["coal", "gas", "oil"]].sum(axis=1),
        "renewables_electricity": MIX[SOURCES[4:]].sum(axis=1),
    }
    world = pd.concat([mix.assign(**sums, country="Germany"), (mix / 3).assign(country="Poland")])
    study, panel = started(world, "--entity", "Germany")
    assert study.parts == {"power": list(mix)}
    assert study.kinds["coal_electricity"] == ["coal", "generation"]
    now = MIX.iloc[-1]
    assert last(panel, "renewable_share") == pytest.approx(100 * now[SOURCES[4:]].sum() / now.sum())
    assert last(panel, "power_co2") == pytest.approx(now.coal + 0.45 * now.gas + 0.75 * now.oil, rel=0.03)

    result = joulecast.run("study.yaml", split={"name": "rolling", "origins": 1})
    then = result["forecast"].query("year == 2035").set_index(["scenario", "series"])["forecast"]
    assert then["coal_exit", "coal_electricity"] == pytest.approx(0, abs=1e-6)
    assert then["faster_renewables", "renewable_share"] > then["trend", "renewable_share"]
    assert result["targets"]["probability"].between(0, 1).all()


@pytest.mark.parametrize(("unit", "times"), [("TWh", 1), ("GWh", 1000)])
def test_the_tables_own_total_and_unit_are_used(unit, times):
    table = times * MIX.rename(columns={"oil": "other fossil", "other_renewables": "other"})
    study, panel = started(table.assign(total=table.sum(axis=1)).add_suffix(f" ({unit})"))
    assert {total: len(parts) for total, parts in study.parts.items()} == {"total": 8}
    assert last(panel, "power_co2") == pytest.approx(155, rel=0.05)


def test_a_country_without_coal_wind_or_sun_gets_the_questions_that_fit():
    table = MIX[["gas", "oil", "hydro"]].assign(coal=0.0, solar=0.0).add_prefix("gen_").add_suffix("_twh")
    study, _ = started(table)
    assert list(study.scenarios) == ["faster_renewables"]
    assert study.scenarios["faster_renewables"]["gen_solar_twh"].reaches > 0


def test_energy_use_is_no_power_mix():
    study, _ = started(np.round(MIX.add_suffix("_consumption_twh"), 1))
    assert not study.scenarios and study.kinds["wind_consumption_twh"] == ["wind", "amount"]
