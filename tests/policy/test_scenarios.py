import numpy as np
import pytest
from panels import panel

from joulecast.core.errors import InputError
from joulecast.core.settings import checked
from joulecast.policy.scenarios import conditioning_of
from joulecast.policy.spec import Assumption
from joulecast.system.structure import Structure

HISTORY = panel(2015, gdp=100 / 1.04 ** np.arange(5, -1, -1))  # 4% a year, to 100 in 2020


def given(**written):
    stated = conditioning_of({"gdp": checked(Assumption, written)}, HISTORY, HISTORY, Structure(), 4, seed=0)
    return next(paths for paths in stated.forms.values() if paths.keys)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"growth": "10%"}, [110, 121, 133.1, 146.41]),
        ({"growth": {2021: "10%", 2023: "0%"}}, [110, 115.5, 115.5, 115.5]),
        ({"values": {2022: 120, 2024: 100}}, [110, 120, 110, 100]),
        ({"reaches": 120, "in": 2022}, [110, 120, np.nan, np.nan]),
        ({"reaches": 120, "in": 2022, "then": "flat"}, [110, 120, 120, 120]),
        ({"reaches": 120, "in": 2022, "then": "same_slope"}, [110, 120, 130, 140]),
        ({"falls_by": "30%", "in": 2022}, [85, 70, np.nan, np.nan]),
        ({"rises_by": "20%", "in": 2022, "then": "flat"}, [110, 120, 120, 120]),
        ({"below_trend": "20%", "in": 2022}, [-0.1, -0.2, -0.2, -0.2]),
        ({"at_most": 80, "in": 2022}, [90, 80, 80, 80]),
        ({"at_most": 120, "in": 2022}, [120, 120, 120, 120]),
        ({"at_least": 140, "in": 2024}, [110, 120, 130, 140]),
        ({"reaches": 0, "in": 2022}, [50, 0, 0, 0]),
        ({"adds": {2022: 9, 2024: -2}}, [np.nan, 9, 9, -2]),
        ({"peaks": 2022}, [102, 102, 102, 102]),
        ({"peaks": 2023, "growth": "3%"}, [102, 103.02, 103.02, 103.02]),
        ({"forecaster": "naive"}, [100, 100, 100, 100]),
    ],
)
def test_each_kind_of_path(written, expected):
    np.testing.assert_allclose(given(**written).point[0], expected)


def test_give_or_take_is_the_80_percent_range():
    rate = given(growth="2%", give_or_take="1%").to_frame().iloc[-1]
    assert (rate["lo80"], rate["hi80"]) == pytest.approx((100 * 1.01**4, 100 * 1.03**4), rel=1e-3)
    level = given(values={2024: 200}, give_or_take="10%").to_frame().iloc[-1]
    assert (level["lo80"], level["hi80"]) == pytest.approx((180, 220), rel=1e-3)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"growth": 0.02}, "with its % sign"),
        ({"growth": "2,5%"}, "decimal point"),
        ({"growth": {2021: 3}}, "with its % sign"),
        ({"growth": "-100%"}, "above -100%"),
        ({"growth": "2%", "give_or_take": 1}, "with its % sign"),
        ({"values": {2019: 90}}, "2019 is not in the future"),
        ({"values": {2025: -5}}, "outside the series' range"),
        ({"reaches": 5}, "go together"),
        ({"growth": "2%", "reaches": 5, "in": 2030}, "State one of"),
        ({"falls_by": "130%", "in": 2030}, "outside its range"),
        ({"above_trend": "10%"}, "go together"),
        ({"growth": "2%", "replaced_by": "gas"}, "parts of one total"),
        ({"growth": "2%", "through": "gas"}, "not worked out from gas"),
        ({"at_least": 50, "at_most": 40, "in": 2030}, "'at_least' is above 'at_most'"),
        ({"at_most": 50}, "go together"),
        ({"adds": 5}, "from each year on"),
        ({"adds": {2019: 5}}, "2019 is not in the future"),
        ({"grwth": "2%"}, "Did you mean 'growth'"),
    ],
)
def test_what_cannot_apply_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        given(**written)
