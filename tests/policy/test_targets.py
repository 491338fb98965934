import numpy as np
import pytest
from panels import panel

from joulecast.core.errors import InputError
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key
from joulecast.core.settings import checked
from joulecast.policy import targets
from joulecast.policy.spec import PolicyTarget

HISTORY = panel(2018, energy=[110, 90, 100], gdp=[40, 45, 50])
# Two paths for 2021-2026: on one, energy keeps rising; on the other it peaks in 2021.
PATHS = np.array([[[120, 130, 140, 150, 160, 170], [120, 90, 80, 70, 60, 50]], [[50] * 6, [100] * 6]], float)
FORECAST = Forecast(
    HISTORY.keys, HISTORY.last_years, PATHS.mean(axis=1), lambda rows, _: PATHS[rows].swapaxes(1, 2)
)


def source(series, years):
    return FORECAST.window(HISTORY, [Key("A", series)], years[0], len(years))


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
        ({"total_at_most": 420, "from": 2020, "in": 2023}, [-70, 30]),
        ({"at_least": {"A": 100, "B": 5}, "in": 2022}, [30, -10]),
        ({"peaks_by": 2021}, [-50, 30]),
        ({"at_most": 95, "in": 2019}, [5]),
        ({"peaks_by": 2018}, [10]),
    ],
)
def test_margins_by_hand(written, expected):
    margins = targets.Judge(target(**written), HISTORY, ["A"]).margins(source)
    np.testing.assert_allclose(margins[0], np.broadcast_to(expected, 2), atol=1e-8)


def test_the_pace_needed_beside_the_recent_one():
    def progress(**written):
        found = targets.Judge(target(**written), HISTORY, ["A"]).progress(lambda *a: source(*a)[..., :1])
        return [
            found[name][0] for name in ("goal", "latest", "forecast", "needed_per_year", "recent_per_year")
        ]

    assert progress(falls_by="20%", **{"from": 2018, "in": 2024}) == [88, 100, 150, -3, -5]
    assert progress(total_at_most=400, **{"from": 2019, "in": 2022}) == [400, 190, 440, 105, 100]


@pytest.mark.parametrize("rate", [-0.35, -0.05, 0.03, 0.5])
def test_the_break_even_of_a_series_that_grows_with_its_lever(rate):
    found = targets.break_even(lambda rates: (1 + rate) ** 5 - (1 + rates[:, None]) ** 5, np.zeros(1), 0.5)
    assert found[0] == pytest.approx(rate, abs=3e-4)


def test_no_break_even_where_the_lever_does_nothing():
    assert np.isnan(targets.break_even(lambda rates: np.ones((1, 3)), np.zeros(1), 0.5))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"at_most": 1}, "Give the target's year"),
        ({"falls_by": 25, "from": 2020, "in": 2030}, "% sign"),
        ({"falls_by": "25%", "in": 2030}, "from: 2020"),
        ({"falls_by": "25%", "from": 2030, "in": 2020}, "must come before"),
        ({"falls_by": "25%", "from": 2005, "in": 2030}, "before the data begin, in 2018"),
    ],
)
def test_what_cannot_apply_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        targets.check(target(**written), HISTORY)
