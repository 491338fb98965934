import numpy as np
import pytest
from numpy.testing import assert_allclose

from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Measure, Panel
from joulecast.core.settings import checked
from joulecast.core.stocks import Stock, StockSpec, stock_at, survival, with_stock

NAN = np.nan


@pytest.mark.parametrize("life", [0.4, 1, 7.5, 16, 80])
def test_a_constant_inflow_settles_at_inflow_times_life(life):
    stock = Stock.of(life, np.full((1, 3), 2.0)).levels_after(np.full((1, 300), 2.0))
    assert stock[0, -1] == pytest.approx(2 * life)
    assert (np.diff(stock) >= -1e-12).all()


def test_survival_agrees_with_drawn_lives():
    random = np.random.default_rng(0)
    lives = random.weibull(3, 200_000)
    ends = random.uniform(size=len(lives)) + 15 * lives / lives.mean()
    assert_allclose(survival(15, 30), [(ends > age + 1).mean() for age in range(30)], atol=0.004)


def test_an_old_fleet_with_a_short_record_stays_as_it_is():
    stock = Stock.of(15, np.array([[NAN, 3, 3, 3]]), np.array([45.0]))
    assert_allclose(stock.levels_after(np.full((1, 20), 3.0)), 45, rtol=1e-4)


def test_a_young_fleet_starts_from_its_observed_size_and_then_wears_out():
    left = Stock.of(15, np.array([[0.1, 1, 2, 4]]), np.array([9.0])).levels_after(np.zeros((1, 40)))[0]
    assert 8.8 < left[0] < 9 and 3 < left[13] < 5 and left[-1] < 0.001


def test_paths_are_worked_out_each_on_its_own():
    random = np.random.default_rng(1)
    stock = Stock.of(12, random.uniform(0, 5, (3, 8)), np.array([20, NAN, 0]))
    inflows = random.uniform(0, 5, (3, 10, 50))
    inflows[1, 6, 7] = NAN
    together = stock.levels_after(inflows)
    assert_allclose(together[..., 7], stock.levels_after(inflows[..., 7]))
    assert np.isnan(together).sum() == 4
    assert (np.diff(together[0], axis=0) <= inflows[0, 1:]).all()


def test_the_history_of_a_stock_keeps_what_was_observed():
    keys = [Key("A", "fleet"), Key("A", "sales"), Key("B", "sales")]
    values = np.array([[NAN, 5, 7, NAN], [1, 1, 1, 1], [NAN, 2, 2, 2]])
    spec = StockSpec(inflow="sales", life=100)
    panel = with_stock(Panel.of(keys, 2020, values, measures={"sales": Measure("million")}), "fleet", spec)
    fleets = panel.select(["fleet"])
    assert_allclose(fleets.values, [[5, 7, 8], [2, 4, 6]], rtol=0.01)
    assert fleets.filled.tolist() == [[False, False, True], [False] * 3]
    assert panel.unit("fleet") == "million"
    later = stock_at(panel, "fleet", spec, ["A", "B"], np.array([2023, 2023])).levels_after(np.ones((2, 1)))
    assert_allclose(later[:, 0], [9, 7], rtol=0.01)


@pytest.mark.parametrize("life", [0, -3, 1e9])
def test_an_impossible_life_is_refused(life):
    with pytest.raises(InputError, match="as in life: 15"):
        checked(StockSpec, {"inflow": "sales", "life": life})
