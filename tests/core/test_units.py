import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joulecast.core import units
from joulecast.core.capacity import TWH_A_GW
from joulecast.core.errors import InputError
from joulecast.core.words import amount, amounts

ENERGY = ["EJ", "PJ", "TWh", "ktoe", "10^4 tce", "Quad Btu", "亿千瓦小时", "million tonnes of oil equivalent"]


# By definition: 1 kWh is 3.6 MJ, 1 toe is 10 Gcal of 4.1868 J, and 1 tce is 7 Gcal.
@pytest.mark.parametrize(
    ("unit", "to", "expected"),
    [
        ("EJ", "TWh", 1000 / 3.6),
        ("Exajoules", "terawatt-hours", 1000 / 3.6),
        ("EJ/yr", "PJ", 1000),
        ("ktoe", "PJ", 0.041868),
        ("MTOE", "TWh", 11.63),
        ("Thousand tonnes of oil equivalent", "mtoe", 0.001),
        ("10⁴ tce", "Mtoe", 0.007),
        ("万吨标准煤", "Mtce", 0.01),
        ("亿千瓦时", "TWh", 0.1),
        ("亿立方米", "bcm", 0.1),
        ("Quadrillion Btu", "EJ", 1.055056),
        ("MMBtu", "GJ", 1.055056),
        ("Terajoule (gross calorific value - GCV)", "GWh", 1 / 3.6),
        ("kt CO2", "Mt", 0.001),
        ("MtCO2e", "Gt CO₂", 0.001),
        ("1,000 t", "kg", 1e6),
        ("g per kWh", "t/MWh", 0.001),
        ("kg of oil equivalent per capita", "GJ per head", 0.041868),
        ("10^8 yuan at 2020 prices", "billion yuan", 0.1),
        ("GW", "MW", 1000),
        ("PC", "%", 1),
        ("widgets", "widgets", 1),
        ("million cars", "thousand cars", 1000),
        ("Gigawatt hours (GWh)", "Petajoules (PJ)", 0.0036),
        ("THS_T", "MIO_T", 0.001),
        ("Gg", "Mt", 0.001),
        ("Tg", "Million tonnes of carbon dioxide", 1),
        ("Mio. t", "kt", 1000),
        ("MMmt", "kt", 1000),
        ("lakh tonnes", "Mt", 0.1),
        ("crore kWh", "GWh", 10),
        ("hundred million kWh", "TWh", 0.1),
        ("Megalitres", "kL", 1000),
        ("million tonnes of carbon equivalent", "Mt CO2e", 44 / 12),
        ("Thousand barrels daily", "Million barrels per day", 0.001),
        ("kb/d", "mb/d", 0.001),
        ("MMcf", "Bcf", 0.001),
        ("TBtu", "PJ", 1.055056),
        ("10000 tons of SCE", "Mtce", 0.01),
        ("兆瓦", "GW", 0.001),
        ("太瓦时", "PJ", 3.6),
        ("kWh pc", "MWh per head", 0.001),
        ("KGOE_HAB", "toe per capita", 0.001),
        ("TJ_NCV", "KTOE", 1 / 41.868),
        ("Millions, Tonnes of oil equivalent", "ktoe", 1000),
        ("Mt C/yr", "Mt CO2/yr", 44 / 12),
        ("PgC", "Mt CO2e", 44_000 / 12),
        ("kWh per t C", "kWh per t CO2", 12 / 44),
        ("kt CH4", "Mt CH4", 0.001),
        ("Mt CH4", "Mt CO2e AR5", 28),
    ],
)
def test_factors(unit, to, expected):
    assert units.factor(unit, to) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    "label", ["widgets", "", "MT", "mtCO2e", "Mb/d", "MBtu", "mg", "Millions", "previous year = 100"]
)
def test_an_unknown_or_ambiguous_unit_stays_a_label(label):
    assert units.factor(label, "Mt") is None


@pytest.mark.parametrize(
    "pair",
    [
        ("kWh pc", "MWh"),
        ("KTOE", "TJ_GCV"),
        ("constant US$", "current US$"),
        ("2015 US$", "2020 US$"),
        ("Mt C", "Mt"),
        ("Mt CH4", "Mt CO2"),
        ("Mt CO2e AR4", "Mt CO2e AR5"),
        ("GW", "TWh"),
        ("Mt", "Mtoe"),
        ("TJ GCV", "TJ NCV"),
        ("constant 2015 US$", "current US$"),
        ("€", "$"),
    ],
)
def test_different_things_do_not_convert(pair):
    with pytest.raises(units.Incompatible):
        units.factor(*pair)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.permutations(ENERGY))
def test_a_detour_gives_the_same_factor(order):
    a, b, c, *_ = order
    assert units.factor(a, b) * units.factor(b, c) == pytest.approx(units.factor(a, c), rel=1e-12)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"()/^*-%$ 0k万t", "10^", "per ", "Wh", "1"]), max_size=6).map("".join))
def test_any_text_is_a_unit_or_a_label(text):
    try:
        found = units.factor(text, "TWh")
    except units.Incompatible:
        return
    assert found is None or found > 0


SCALES = {"": 0, "thousand ": 3, "THS_": 3, "10^4 ": 4, "万": 4, "Mio. ": 6, "100 million ": 8, "billion ": 9}
JOULES = {"J": 1, "GJ": 1e9, "kWh": 3.6e6, "TWH": 3.6e15, "toe": 41.868e9, "Mtce": 29.3076e15, "kcal": 4186.8}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(SCALES)), st.sampled_from(list(JOULES)), st.sampled_from(["", "/yr", " per year"])
)
def test_any_scale_before_any_unit(scale, unit, yearly):
    assert units.factor(scale + unit + yearly, "J") == pytest.approx(10 ** SCALES[scale] * JOULES[unit])


def test_only_equal_labels_or_missing_ones_pass_unchecked():
    assert [units.required_factor(*pair) for pair in [("MT", "MT"), ("", "PJ"), ("cats", "")]] == [1, 1, 1]
    for unit, cure in [("cats", "give both the same 'unit'"), ("MT", "t for metric tons or Mt")]:
        with pytest.raises(InputError, match=cure):
            units.required_factor(unit, "kt")


@pytest.mark.parametrize(("report", "ch4", "n2o"), [("AR4", 25, 298), ("AR5", 28, 265), ("AR6", 27.9, 273)])
def test_warming_potentials(report, ch4, n2o):
    assert units.required_factor("Mt CH4", "Mt CO2", report) == ch4
    assert units.required_factor("kt N2O", "kt CO2e", report) == n2o
    assert units.required_factor("Mt CO2e AR4 of CH4", "Mt CO2", report) == pytest.approx(ch4 / 25)


@pytest.mark.parametrize(
    ("weight", "driver", "to", "expected"),
    [
        ("2 MWh", "million", "TWh", 2),
        ("2 MWh per car", "million vehicles", "TWh", 2),
        ("2,000 kWh a year", "thousand cars", "GWh", 2),
        ("2MWh", "", "GWh", 0.002),
        ("-1.8 t", "million cars", "Mt CO2", -1.8),
        ("900 g/kWh", "PJ", "Mt", 0.25),
        ("0.9 Mt", "TWh", "kt", 900),
        ("0.3", "PJ", "TWh", 0.3),
    ],
)
def test_a_weight_with_a_unit(weight, driver, to, expected):
    number, unit = units.split_amount(weight)
    assert number * units.weight_factor(unit, driver, to) == pytest.approx(expected)


@pytest.mark.parametrize("case", [("MWh", "million", "Mt"), ("MWh", "million", ""), ("t/MWh", "", "Mt")])
def test_a_weight_that_does_not_fit_is_refused(case):
    with pytest.raises(InputError, match="'unit'"):
        units.weight_factor(*case)


def test_capacity_at_full_load():
    assert TWH_A_GW == 8.76
    in_gwh = units.factor_or_nan("万千瓦", "GW") * TWH_A_GW * units.factor_or_nan("TWh", "GWh")
    assert in_gwh == pytest.approx(87.6)


def test_a_name_may_end_in_its_unit():
    names = ["co2_mt", "Power_TWh", "co2_per_twh", "gas_usd_mwh", "eur_mw", "gdp", "mt"]
    assert [units.in_name(name) for name in names] == ["Mt", "TWh", "", "", "", "", ""]


def test_powers_of_ten_are_said_in_words():
    assert amount(707_300, "10^4 tce") == "7.07 billion tce"
    assert amount(99_999, "10^4 people") == "1.00 billion people"
    assert [amount(1.791e9), amount(2e7, "million yen")] == ["1.79 billion", "20,000,000 million yen"]
    assert amount(-12.5, "10^4 tce") == "-125,000 tce"
    assert amounts([95_000, 120_000], "10^4 tce") == "0.950 to 1.20 billion tce"
    assert (amount(44.2, "PC", 3), amount(5, "1000 t", 1)) == ("44.2%", "5 (1000 t)")


def test_pint_is_not_loaded_for_equal_units_or_labels():
    code = "from joulecast.core.units import factor; factor('PJ', 'PJ'), factor('PJ', 'cats'); import sys"
    assert subprocess.run([sys.executable, "-c", f"{code}; sys.exit('pint' in sys.modules)"]).returncode == 0
