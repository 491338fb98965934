import numpy as np
import pytest
from numpy.testing import assert_allclose

from joulecast.core.capacity import Plant, capacity_pairs
from joulecast.core.panel import Key, Measure, Panel
from joulecast.core.technologies import technology

GROWING = 10 * 1.2 ** np.arange(20)


def panel_of(units, *rows):
    measures = {name: Measure(unit) for name, unit in units.items()}
    values = np.array(rows, float)
    return Panel.of([Key("A", name) for name in units], 2025 - values.shape[1], values, measures=measures)


def plant_of(generation, capacity=None, source="wind", unit="GW"):
    if capacity is None:
        panel = panel_of({"made": "TWh"}, generation)
    else:
        panel = panel_of({"made": "TWh", "stood": unit}, generation, capacity)
    name = None if capacity is None else "stood"
    return Plant.at(panel, "made", name, technology(source), ["A"], np.array([2024]))


def test_generation_comes_from_the_capacity_of_mid_year():
    plant = plant_of(2 * GROWING / 1.2**0.5, GROWING)
    later = GROWING[-1] * 1.2 ** np.arange(1, 6)
    assert_allclose(plant.yields, 2)
    assert_allclose(plant.generation(later[None])[0], 2 * later / 1.2**0.5)
    assert plant.generation(np.full((1, 20), 500.0))[0, -1] == pytest.approx(1000)


@pytest.mark.parametrize("past", [GROWING, np.zeros(20)])
def test_each_is_the_inverse_of_the_other(past):
    random, plant = np.random.default_rng(0), plant_of(2 * past, past)
    paths = random.lognormal(5, 2, (1, 15, 200)) * (random.uniform(size=(1, 15, 200)) > 0.1)
    assert_allclose(plant.capacity(plant.generation(paths)), paths)
    assert_allclose(plant.generation(plant.capacity(paths)), paths)


def test_a_step_in_generation_leaves_no_zigzag():
    capacity = plant_of(np.full(20, 20), np.full(20, 10)).capacity(np.full((1, 10), 22.0))
    assert_allclose(capacity[0, 1:], 11)


def test_without_capacity_data_the_typical_factor_is_used():
    plant = plant_of(np.full(20, 0.4 * 8.76 * 5), source="hydro")
    assert not plant.observed[0]
    assert_allclose(plant.capacity(np.full((1, 3), 0.4 * 8.76 * 5)), 5)


def test_a_dry_year_closes_no_dam():
    plant = plant_of([*[100, 104, 96] * 6, 102, 80], source="hydro")
    assert plant.past[0, -1] * 0.4 * 8.76 == pytest.approx(100, rel=0.05)


def test_capacity_is_last_years_plus_built_less_retired():
    path = np.random.default_rng(1).uniform(0, 600, (1, 30))
    made = plant_of(2 * GROWING, GROWING).turnover(path)
    assert_allclose(np.diff(path, prepend=GROWING[-1]), made.built - made.retired)
    assert made.built.min() >= 0 and made.retired.min() >= 0
    assert made.record[0] == pytest.approx(GROWING[-1] - GROWING[-2])


def test_a_steady_fleet_is_rebuilt_once_in_its_life():
    made = plant_of(np.full(20, 280), np.full(20, 80_000), "hydro", "MW").turnover(np.full((1, 9), 80_000.0))
    assert_allclose(made.capacity, 80)
    assert_allclose(made.built, 1, rtol=1e-3)
    assert_allclose(made.investment, 2.267, rtol=1e-3)  # 1 GW at 2,267 US$ a kW


def test_a_young_fleet_retires_little():
    made = plant_of(GROWING, GROWING, "solar").turnover(np.full((1, 40), GROWING[-1]))
    assert made.retired[0, 0] < 0.005 * GROWING[-1] < 0.02 * GROWING[-1] < made.retired[0, 30]


def test_a_capacity_is_paired_only_where_there_is_no_doubt():
    names = ["solar_power", "PV installed", "onshore_wind_power", "offshore_wind_power", "wind_capacity"]
    panel = panel_of(dict.fromkeys(names, ""), *np.ones((5, 3)))
    assert capacity_pairs(panel) == {"PV installed": "solar_power"}
