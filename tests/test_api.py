import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from panels import economy, growing, long

import joulecast

SERIES = economy()
HISTORY = long(energy=SERIES["energy"], gdp=SERIES["gdp"])


def test_a_horizon_is_years_or_a_last_year():
    pd.testing.assert_frame_equal(joulecast.forecast(HISTORY, 3), joulecast.forecast(HISTORY, 2022))


@pytest.mark.parametrize("horizon", [0, -1, 2.5, "5", 2019, 500, 9999])
def test_an_impossible_horizon_is_refused(horizon):
    with pytest.raises(joulecast.InputError, match="horizon"):
        joulecast.forecast(HISTORY, horizon)


def test_given_drivers_are_followed_even_when_years_are_left_out():
    last = SERIES["gdp"][-1]
    future = pd.DataFrame({"entity": "A", "series": "gdp", "year": [2020, 2025], "value": [last, 2 * last]})
    table = joulecast.forecast(HISTORY, 6, target="energy", future=future).set_index(["series", "year"])
    assert table.loc[("gdp", 2025), ["lo95", "forecast", "hi95"]].tolist() == pytest.approx([2 * last] * 3)
    assert table.loc[("energy", 2025), "forecast"] / SERIES["energy"][-1] == pytest.approx(2**0.7, rel=0.12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "enrgy"}, "Did you mean 'energy'"),
        ({"future": long(2020, gdp=[1.0])}, "need a target"),
        ({"target": "energy", "future": long(2020, gnp=[1.0])}, "Unknown driver"),
        ({"target": "energy", "future": long(2020, "B", gdp=[1.0])}, "Unknown entity"),
        ({"target": "energy", "future": long(2000, gdp=[1.0])}, "no value after the history"),
        ({"forecaster": "prophet"}, "Choose from: auto"),
        ({"forecaster": {"name": "grey", "windw": 5}}, "Did you mean 'window'"),
        ({"forecaster": 3}, "is not a forecaster"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(joulecast.InputError, match=message):
        joulecast.forecast(HISTORY, 3, **arguments)


def test_nothing_to_forecast_says_how_many_years_are_needed():
    with pytest.raises(joulecast.InputError, match="It has 2 years, and 5 are needed"):
        joulecast.forecast(long(a=[1.0, 2.0]), 3, "arima")


def test_a_declared_share_stays_in_range():
    history = long(share=np.minimum(growing(0, 20, 0.03, start=55), 99))
    assert joulecast.forecast(history, 20, between={"share": (0, 100)})["hi95"].max() == 100


def test_run_takes_a_function_as_its_forecaster():
    report = joulecast.run("china_outlook", forecaster=lambda values, horizon: np.full(horizon, values[-1]))
    assert set(report["summary"]["forecast"]) == {596_000}


def test_the_interface_loads_neither_mlflow_nor_hydra():
    code = (
        "import sys, joulecast; joulecast.run('china_outlook'); print({'mlflow', 'hydra'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
    )
