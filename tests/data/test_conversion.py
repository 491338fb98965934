from pathlib import Path

import pytest

from joulecast.core.errors import InputError
from joulecast.core.panel import NO_ENTITY, Key
from joulecast.data.conversion import check_parts
from joulecast.data.formulas import Formula
from joulecast.data.load import load
from joulecast.data.spec import DataSpec

UNITS = {"coal": "PJ", "oil": "ktoe", "wind": "TWh", "co2": "Mt", "people": "million people", "odd": "cats"}


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(
        f"year,{','.join(UNITS)}\n" + "".join(f"{y},360,1000,50,8,2,3\n" for y in range(2015, 2021))
    )

    def made(derived=None, **series):
        named = {name: {"unit": unit} | series.get(name, {}) for name, unit in UNITS.items()}
        return DataSpec(files=[path], series=named, derived=derived or {})

    return made


def last(dataset, name):
    return dataset.panel.by_year(Key(NO_ENTITY, name)).iloc[-1], dataset.panel.unit(name)


def test_convert_to_converts_once_even_from_a_stored_table(spec):
    wanted = spec(coal={"convert_to": "TWh"})
    dataset = load(wanted)
    assert last(dataset, "coal") == last(load(wanted, dataset.table), "coal") == (pytest.approx(100), "TWh")


@pytest.mark.parametrize(
    ("entry", "value", "unit"),
    [
        ("coal + oil", 401.868, "PJ"),
        ("wind - coal", -50, "TWh"),
        ({"formula": "coal + wind", "unit": "TWh"}, 150, "TWh"),
        ({"formula": "coal + coal", "convert_to": "TWh"}, 200, "TWh"),
        ("(coal + wind) / 2", 270, ""),
        ("coal / people + wind / people", 270, ""),
        ("100 * wind / (coal + wind)", 100 / 3, ""),
        ("100 * wind / coal", 50, ""),
        ({"formula": "wind / coal", "unit": "TWh per PJ"}, 50 / 360, "TWh per PJ"),
        ("coal + 3.6 * wind", 540, "PJ"),  # the user's own factor is not applied twice
        ("360 * wind / coal", 50, ""),
        ("min(coal, wind) + max(oil, 0)", 221.868, "PJ"),
        ("hhi(coal, wind)", 5 / 9, ""),
        ("coal - lag(wind)", 180, "PJ"),
        pytest.param("+".join(["oil"] * 240), 240_000, "ktoe", id="long"),
        ("odd + odd", 6, "cats"),
        ("100 * co2 / people", 400, ""),
    ],
)
def test_terms_are_brought_to_one_unit_in_the_data_and_on_paths(spec, entry, value, unit):
    dataset = load(spec({"made": entry}))
    assert last(dataset, "made") == (pytest.approx(value), unit)
    two_years = {name: [[last(dataset, name)[0]] * 2] for name in UNITS}
    assert dataset.formulas["made"](two_years)[0, -1] == pytest.approx(value)


def test_a_derived_series_passes_its_unit_on(spec):
    assert last(load(spec({"fossil": "coal + oil", "all": "wind + fossil"})), "all")[0] == pytest.approx(
        161.63
    )


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"derived": {"made": "coal + co2"}}, "derived.made"),
        ({"derived": {"made": "coal + odd"}}, "derived.made"),
        ({"derived": {"made": "max(coal / people, odd / people)"}}, "derived.made"),
        ({"co2": {"convert_to": "TWh"}}, "series.co2.convert_to"),
        ({"odd": {"convert_to": "TWh"}}, "series.odd.convert_to"),
        ({"coal": {"unit": "", "convert_to": "TWh"}}, "series.coal.convert_to"),
    ],
)
def test_what_cannot_be_converted_is_refused(spec, changes, key):
    with pytest.raises(InputError) as refused:
        load(spec(**changes))
    assert refused.value.key == key


def test_parts_in_different_units_are_refused_with_the_cure(spec):
    with pytest.raises(InputError, match="convert_to: PJ"):
        check_parts({"coal": ["oil", "odd"]}, load(spec()).panel)
    with pytest.raises(InputError, match="'cats' is not a unit"):
        check_parts({"coal": ["oil", "odd"]}, load(spec(oil={"convert_to": "PJ"})).panel)
    check_parts({"coal": ["oil", "odd"]}, load(spec(oil={"convert_to": "PJ"}, odd={"unit": ""})).panel)


def test_a_short_name_keeps_the_unit_that_ends_the_name_in_the_file(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("year,energy_ej\n2020,3.6\n2021,3.6\n2022,3.6\n")
    dataset = load(DataSpec(files=[path], series={"energy": {"name": "energy_ej", "convert_to": "TWh"}}))
    assert last(dataset, "energy") == (pytest.approx(1000), "TWh")


def published(file, formula, **settings):
    """The last value and the unit of a formula on a file in publishers' own units."""
    path = Path(__file__).with_name("inputs") / file
    names = Formula(formula if isinstance(formula, str) else formula["formula"]).names
    return last(load(DataSpec(files=[path], series=names, derived={"made": formula}, **settings)), "made")


@pytest.mark.parametrize(
    ("file", "formula", "settings", "value", "unit"),
    [
        ("publishers.csv", "coal + oil", {}, 59_930.47 + 119_540, "THS_T"),
        ("publishers.csv", "co2 + ch4", {}, 950.6 + 71.9231, "Mt"),
        ("publishers.csv", "oilp + ngl", {}, 4773.3 + 1200, "Thousand barrels daily"),
        ("publishers.csv", {"formula": "elec", "convert_to": "MWh pc"}, {}, 7.18585, "MWh pc"),
        ("gases.csv", "fossil + land + cement", {}, 322.1 + 15.92 * 44 / 12 + 9.32684, "Mt CO2/yr"),
        ("gases.csv", "fossil + methane", {"warming_potential": "AR5"}, 322.1 + 56, "Mt CO2e AR5/yr"),
        ("gases.csv", "methane + fossil", {"warming_potential": "AR4"}, 322.1 + 50, "Mt CO2e AR4/yr"),
    ],
)
def test_publishers_units_are_converted(file, formula, settings, value, unit):
    assert published(file, formula, **settings) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    ("file", "formula", "cure"),
    [
        ("publishers.csv", "fleet + plant", "ambiguous"),
        ("publishers.csv", {"formula": "steel_MT", "convert_to": "kt"}, "ambiguous"),
        ("publishers.csv", {"formula": "elec", "convert_to": "MWh"}, "different things"),
        ("publishers.csv", "liq + gas", "TJ NCV"),
        ("publishers.csv", "co2 + luc", "names no gas"),
        ("calorific_bases.csv", "oil + gas", "TJ NCV"),
        ("gases.csv", "fossil + methane", "warming_potential"),
        ("gases.csv", "ar4 + ar5", "cannot be restated"),
        ("gases.csv", "fossil + ar4 + ar5", "cannot be restated"),
    ],
)
def test_unlike_terms_are_refused_with_the_cure(file, formula, cure):
    with pytest.raises(InputError, match=cure):
        published(file, formula)


def test_one_gas_is_restated_under_the_warming_potential_of_the_study(spec):
    entries = {"co2": {"unit": "Mt CO2e AR4 of CH4"}, "odd": {"unit": "Mt CO2e AR5"}}
    study = spec({"made": "co2 + odd"}, **entries).model_copy(update={"warming_potential": "AR5"})
    assert last(load(study), "made") == (pytest.approx(8 * 28 / 25 + 3), "Mt CO2e AR5")
