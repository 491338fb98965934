from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from joulecast.core.errors import InputError
from joulecast.core.kinds import SOURCES
from joulecast.core.panel import Key, Measure, Panel
from joulecast.core.settings import checked
from joulecast.core.technologies import FIGURES, StatedTechnologies, emission_weights, technology


def weights(driver, unit, emitted="Mt", target="co2", **stated):
    measures = {driver: Measure(unit), target: Measure(emitted)}
    panel = Panel.of([Key("A", name) for name in measures], 2020, np.ones((2, 3)), measures=measures)
    return emission_weights(panel, driver, target, checked(StatedTechnologies, stated))


def test_the_range_of_a_weight_is_in_the_units_of_its_series():
    assert weights("coal_power", "TWh") == pytest.approx((0.8, 1.15))
    assert weights("gas_power", "GWh", "kt CO2") == pytest.approx((0.33, 0.6))
    assert weights("oil_power", "GWh") == pytest.approx((0.0006, 0.0009))
    assert weights("coal", "EJ") == pytest.approx((85, 106))
    assert weights("gas_consumption", "TWh") == pytest.approx((48 * 0.0036, 59 * 0.0036))


def test_a_fuel_in_watt_hours_may_be_its_power_too():
    assert weights("gas", "TWh") == pytest.approx((48 * 0.0036, 0.6))


@pytest.mark.parametrize(
    "arguments",
    [
        ("coal_power", ""),
        ("coal_power", "TWh", ""),
        ("coal", "Mt"),
        ("wind_power", "TWh"),
        ("coal_share", "%"),
        ("coal_production", "EJ"),
        ("coal_power", "TWh", "Mt", "ash"),
    ],
)
def test_there_is_no_range_without_a_fuel_emissions_and_units(arguments):
    assert weights(*arguments) is None


def test_stated_figures_move_the_range():
    assert weights("coal_power", "TWh", coal={"efficiency": 0.712}) == pytest.approx((0.4, 0.575))


def test_each_range_holds_the_typical_plant():
    for fuel in map(technology, ("coal", "gas", "oil")):
        assert fuel.fuel_co2_low < fuel.co2 < fuel.fuel_co2_high
        assert fuel.power_co2_low < 0.0036 * fuel.co2 / fuel.efficiency < fuel.power_co2_high


def test_every_kind_of_plant_has_figures():
    for plant in map(technology, set(SOURCES) - {"fossil", "technology"}):
        assert plant.life > 0 and plant.investment > 0 and 0 < plant.capacity_factor < 1


def test_a_typical_cost_follows_its_trend_and_a_stated_one_stands():
    years = np.array([2020, 2025, 2050, 2060])
    assert_allclose(technology("solar").cost_in(years), 691 * np.array([1, 1, 0.46, 0.46]))
    own = technology("solar", checked(StatedTechnologies, {"solar": {"investment": 600, "life": 30}}))
    assert_allclose(own.cost_in(years), 600)
    assert (own.life, own.capacity_factor, own.stated) == (30, 0.15, ("life", "investment"))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"solar": {"life": 0}}, "technologies.solar.life: Give a number of years above 0"),
        ({"wind": {"capacity_factor": 30}}, "such as 0.25, not 30"),
        ({"sollar": {"life": 30}}, "Did you mean 'solar'"),
        ({"solar": {"cost": 30}}, "Unknown key 'cost'"),
    ],
)
def test_impossible_figures_are_refused(written, said):
    with pytest.raises(InputError, match=said):
        checked(StatedTechnologies, written, "technologies")


def test_the_manual_gives_the_shipped_figures():
    page = (Path(__file__).parents[2] / "docs" / "methods" / "system.md").read_text(encoding="utf-8")
    for source in set(SOURCES) - {"fossil", "technology", "renewables", "other_renewables"}:
        figures = (getattr(technology(source), name) for name in FIGURES)
        assert (
            f"| `{source}` |" + "".join(" |" if np.isnan(each) else f" {each:g} |" for each in figures)
            in page
        )
