import numpy as np
import pytest
from panels import panel

from joulecast.core.errors import InputError
from joulecast.core.forecast import Forecast
from joulecast.core.settings import checked
from joulecast.policy import targets
from joulecast.policy.scenarios import growing
from joulecast.policy.spec import PolicyTarget

HISTORY = panel(2018, energy=[110, 90, 100], gdp=[40, 45, 50])
# Two paths for 2021-2026: on one, energy keeps rising; on the other it peaks in 2021.
PATHS = np.array([[[120, 130, 140, 150, 160, 170], [120, 90, 80, 70, 60, 50]], [[50] * 6, [100] * 6]], float)
FORECAST = Forecast(
    HISTORY.keys, HISTORY.last_years, PATHS.mean(axis=1), lambda rows, _: PATHS[rows].swapaxes(1, 2)
)


def target(**written):
    return checked(PolicyTarget, {"name": "T", "series": "energy", **written})


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"at_most": 100, "in": 2022}, [-30, 10]),
        ({"at_least": 100, "in": 2022}, [30, -10]),
        ({"falls_by": "20%", "from": 2020, "in": 2023}, [-60, 0]),
        ({"rises_by": "25%", "from": 2021, "in": 2024}, [0, -200 / 3]),
        ({"rises_at_most": "10%", "from": 2020, "in": 2022}, [-20, 20]),
        ({"per": "gdp", "at_most": 2, "in": 2022}, [-0.6, 1.1]),
        ({"peaks_by": 2021}, [-50, 30]),
        ({"at_most": 95, "in": 2019}, [5]),
        ({"peaks_by": 2018}, [10]),
    ],
)
def test_margins_by_hand(written, expected):
    np.testing.assert_allclose(
        targets.margins(target(**written), FORECAST, HISTORY, "A"), expected, atol=1e-8
    )


def test_the_break_even_of_a_series_that_grows_with_its_lever():
    cap = target(at_most=100 * 1.03**5, **{"in": 2025})
    energy = HISTORY.select(["energy"])
    found = targets.break_even(
        cap, ["A"], HISTORY, lambda rates: growing(energy, rates[:, None].repeat(5, 1))
    )
    assert found[0] == pytest.approx(0.03, abs=1e-4)


def test_no_break_even_where_the_lever_does_nothing():
    assert np.isnan(targets.break_even(target(at_most=5, **{"in": 2022}), ["A"], HISTORY, lambda _: FORECAST))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"at_most": 1}, "Give the target's year"),
        ({"falls_by": 25, "from": 2020, "in": 2030}, "% sign"),
        ({"falls_by": "25%", "in": 2030}, "base year"),
        ({"falls_by": "25%", "from": 2030, "in": 2020}, "must come before"),
        ({"falls_by": "25%", "from": 2005, "in": 2030}, "before the data begin, in 2018"),
    ],
)
def test_what_cannot_apply_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        targets.check(target(**written), HISTORY)
