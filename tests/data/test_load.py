"""Choosing, joining, gaps, derived series and the stored table."""

import numpy as np
import pytest
import yaml

from joulecast.core.errors import InputError
from joulecast.core.kinds import Kind
from joulecast.core.panel import Key, Measure
from joulecast.core.settings import checked
from joulecast.core.shipped import CONF
from joulecast.data.load import load
from joulecast.data.spec import DataSpec
from joulecast.data.stored import table_from_csv, table_to_csv

BANK = """Country Name,Country Code,Series Name,Series Code,2018,2019,2020
Germany,DEU,GDP (current US$),NY.CD,10,20,40
Germany,DEU,GDP (constant US$),NY.KD,10,11,12
Germany,DEU,Population (people),SP.POP,1,1,2
World,WLD,GDP (current US$),NY.CD,100,200,
"""
OFFICE = "geo,year,energy\nDE,2018,5\nDE,2019,5\nDE,2020,4\nFR,2018,3\nFR,2019,3"


def loaded(files, **settings):
    return load(checked(DataSpec, {"files": files, **settings}))


def values(dataset, entity, series):
    return dataset.panel.by_year(Key(entity, series)).to_dict()


def test_notes_say_what_was_read_totals_and_last_years(write):
    first, totals, ends = loaded(write(BANK)).notes
    assert first == "Read my.csv (utf-8 text separated by ','): 3 series for 2 entities, 2018-2020."
    assert "World" in totals
    assert "2019 for GDP (current US$) (World)" in ends


def test_choosing_by_name_code_or_name_without_unit(write):
    series = {
        "gdp": "ny.kd",
        "people": {"name": "population", "between": [0, 9]},
        "now": {"name": "GDP", "unit": "current US$"},
    }
    dataset = loaded(write(BANK), entities="deu", series=series, years={"from": 2019})
    assert dataset.panel.keys == tuple(Key("Germany", name) for name in ("gdp", "now", "people"))
    assert dataset.panel.values.tolist() == [[11, 12], [20, 40], [1, 2]]
    assert dataset.panel.measures["people"] == Measure(
        "people", (0, 9), name_in_file="population", kind=Kind()
    )
    assert loaded(write(BANK)).named("population") == "Population (people)"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"entities": "Germny"}, "Did you mean 'Germany'"),
        ({"only": "Populaton"}, r"Did you mean 'Population \(people\)'"),
        ({"only": "constant"}, r"Did you mean 'GDP \(constant US\$\)'"),
        ({"only": "GDP"}, "could be .* or .* Give the full name"),
        ({"years": {"from": 2030}}, "The data cover 2018-2020"),
        ({"entities": "World", "only": "population"}, "No values are left"),
        ({"entities": [False]}, "in quotes"),
        ({"serie": "x"}, "Did you mean 'series'"),
        ({"series": {"p": {"name": "population", "between": [0, 1]}}}, "is 2.000 in 2020, outside its range"),
        ({"series": {"gdp": "NY.CD"}, "derived": {"x": "gpd / 2"}}, "derived.x: .*Did you mean 'gdp'"),
        ({"series": {"gdp": "NY.CD"}, "derived": {"x": "log(-gdp)"}}, "undefined in every year"),
    ],
)
def test_wrong_choices(settings, message, write):
    with pytest.raises(InputError, match=message):
        loaded(write(BANK), **settings)


def test_files_join_by_declared_labels_or_their_own_codes(write):
    bank, office = write(BANK, "bank.csv"), write(OFFICE, "office.csv")
    with pytest.raises(InputError, match=r"no entity in common.*--same-entity"):
        loaded([bank, write(OFFICE.replace("DE", "BRD"), "own.csv")])
    settings = {"series": {"gdp": "NY.CD", "energy": None}, "derived": {"intensity": "energy / gdp"}}
    dataset = loaded([office, bank], same_entity=[["Deutschland", "DE", "DEU"]], entities="DE", **settings)
    assert values(dataset, "Deutschland", "intensity") == {2018: 0.5, 2019: 0.25, 2020: 0.1}
    dataset = loaded([write(OFFICE.replace("DE", "DEU"), "iso.csv"), bank], **settings)
    assert [key.entity for key in dataset.panel.keys if key.series == "intensity"] == ["Germany"]
    assert any("No intensity for FR and World" in note for note in dataset.notes)


def test_a_file_without_entities_must_be_given_one_to_join(write):
    bank, own = write(BANK, "bank.csv"), write("year;energy\n2019;1,234\n2020;2,345", "own.csv")
    entry = {"path": str(own), "decimal": ","}
    with pytest.raises(InputError, match="names no entity"):
        loaded([bank, entry])
    for dataset in (loaded([bank, entry | {"entity": "DEU"}]), loaded([bank, entry], entities=["Germany"])):
        assert values(dataset, "Germany", "energy") == {2019: 1.234, 2020: 2.345}


def test_files_that_stack_clash_or_never_meet(write):
    old, new = write("year,coal\n2018,1\n2019,2", "old.csv"), write("year,coal\n2019,2\n2020,3", "new.csv")
    assert values(loaded([old, new]), "all", "coal") == {2018: 1, 2019: 2, 2020: 3}
    other = write("year,coal\n2019,7\n2020,8", "other.csv")
    with pytest.raises(InputError, match=r"old.csv, cell B3.*other.csv, cell B2.*prefix"):
        loaded([old, other])
    assert loaded([old, {"path": str(other), "prefix": "eia_"}]).panel.series_names == ("coal", "eia_coal")
    with pytest.raises(InputError, match="no year in common"):
        loaded([old, write("year,gdp\n1990,1\n1991,2", "early.csv")])


GAPS = (
    "name,"
    + ",".join(map(str, range(2000, 2008)))
    + "\nshort,1,,,7,8,9,10,11\nlong,1,2,,,,6,7,8\nends,,2,3,4,5,6,7,\nnone,,,,,,,,"
)


def test_gaps(write):
    dataset = loaded(write(GAPS))
    assert list(values(dataset, "all", "short").values()) == [1, 3, 5, 7, 8, 9, 10, 11]
    assert values(dataset, "all", "long") == {2005: 6, 2006: 7, 2007: 8}
    assert dataset.panel.filled.sum() == 2
    assert "short in 2001-2002" in dataset.notes[1]
    assert "long from 2005" in dataset.notes[2]
    assert dataset.panel.until(2002).by_year(Key("all", "short")).to_dict() == {2000: 1}


def test_more_is_filled_on_request(write):
    dataset = loaded(write(GAPS), fill_ends=True, longest_gap=3)
    assert list(values(dataset, "all", "ends").values()) == [2, 2, 3, 4, 5, 6, 7, 7]
    assert list(values(dataset, "all", "long").values()) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert dataset.panel.filled.sum() == 7


def test_derived_series_inherit_fills_and_bridge_undefined_years(write):
    path = write("year,a,b,c\n2000,2,1,0\n2001,,1,0\n2002,6,1,0\n2003,8,0,0\n2004,10,1,0")
    derived = {"twice": {"formula": "2 * ratio", "unit": "%"}, "ratio": "a / b", "other": "c + 1"}
    dataset = loaded(path, derived=derived, only="twice")
    assert list(dataset.formulas) == ["ratio", "twice"]
    assert dataset.panel.series_names == ("a", "b", "ratio", "twice")
    assert dataset.panel.values[3].tolist() == [4, 8, 12, 16, 20]
    assert dataset.panel.filled[3].tolist() == [False, True, False, True, False]
    assert dataset.panel.measures["twice"] == Measure("%", kind=Kind("share", "", "unit", percent=True))
    assert any("undefined" in note and "ratio in 2003" in note for note in dataset.notes)


def test_zeros_that_may_mean_not_reported(write):
    path = write("coal,2000,2001,2002,2003,2004\nRussia,0,0,0,30,31\nChina,0,0,0,6,20")
    assert "in coal (Russia). If 0 means" in loaded(path).notes[1]
    assert values(loaded(path, missing=0), "Russia", "coal") == {2003: 30, 2004: 31}


def test_the_stored_table_gives_the_same_panel(write):
    names = ["NA", "007", "=x", "'=x", 'a,"b"', "-1"]
    quoted = [name.replace('"', '""') for name in names]
    rows = [f'"{name}","{name}",{year},{year / 7**9!r}' for name in quoted for year in (2000, 2001, 2003)]
    path = write("\n".join(["entity,series,year,value", *rows]))
    spec = checked(
        DataSpec, {"files": path, "series": {"a": "NA", **dict.fromkeys(names)}, "derived": {"b": "2 * a"}}
    )
    first = load(spec)
    text = table_to_csv(first.table)
    path.unlink()
    again = load(checked(DataSpec, spec.model_dump(mode="json")), table_from_csv(text))
    assert set(again.panel.entities) == set(names)
    assert (again.panel.keys, again.panel.measures, again.fingerprint) == (
        first.panel.keys,
        first.panel.measures,
        first.fingerprint,
    )
    assert np.array_equal(again.panel.values, first.panel.values)
    assert np.array_equal(again.panel.filled, first.panel.filled)
    assert not any(line.startswith(("=", "-")) for line in text.splitlines())
    assert load(spec, first.table.assign(value=first.table["value"] + 1e-12)).fingerprint != first.fingerprint


def shipped(name):
    option = yaml.safe_load((CONF / "data" / f"{name}.yaml").read_text())
    indicators = option.pop("indicators")
    option.pop("reference_years", None)
    dataset = load(checked(DataSpec, option))
    assert set(indicators) <= set(dataset.panel.series_names)
    return dataset


def test_the_shipped_options_by_hand():
    energy, security = shipped("china_energy"), shipped("china_security")
    assert values(energy, "China", "intensity")[1990] == pytest.approx(98703 / 72221.5)
    assert values(energy, "China", "co2_per_head")[1990] == pytest.approx(2483.5e6 / 114333e4)
    shares = np.array([78767, 19823, 2095, 5697]) / 106382
    assert values(security, "China", "y2")[1990] == pytest.approx(np.hypot.reduce(shares))
    assert values(security, "China", "y5")[2022] == pytest.approx(100 * 100.93 * 3601.3e6 / 18316.8e9)


def test_labels_reach_the_panel(write):
    spec = {
        "files": write("year,coal,oil\n2019,1,4\n2020,2,5"),
        "series": {"coal": {"label": "Hard coal", "between": [0, 9]}, "oil": None},
        "derived": {"both": {"formula": "coal + oil", "label": "All fuels"}},
    }
    panel = load(DataSpec.model_validate(spec)).panel
    assert list(map(panel.label, ("coal", "oil", "both"))) == ["Hard coal", "oil", "All fuels"]


def test_a_label_typed_in_another_case_is_the_same_one(tmp_path):
    lines = [
        "Germany,Coal,Mt,2018,1",
        "germany,Coal,Mt,2019,2",
        "Germany,COAL,Mt,2020,3",
        "Germany,Coal,mt,2021,4",
    ]
    (tmp_path / "typed.csv").write_text("\n".join(["Country,Indicator,Unit,Year,Value", *lines]))
    dataset = loaded(tmp_path / "typed.csv")
    assert dataset.panel.keys == (Key("Germany", "Coal"),)
    assert values(dataset, "Germany", "Coal") == {2018: 1, 2019: 2, 2020: 3, 2021: 4}


def test_names_that_differ_in_case_and_share_years_stay_apart(tmp_path):
    (tmp_path / "gases.csv").write_text("year,CO,Co\n2019,1,5\n2020,2,6\n")
    assert loaded(tmp_path / "gases.csv").panel.series_names == ("CO", "Co")
