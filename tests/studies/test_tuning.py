import numpy as np
import pandas as pd
import pytest
from panels import economy, growing, long

import joulecast
from joulecast.models.registry import FORECASTERS
from joulecast.models.tuned import Tuned
from joulecast.studies.config.loader import load_study
from joulecast.studies.models import point_models

TUNER = {"name": "de", "evaluations": 60, "population": 6}
STEPS = {"steady": 10.0 + np.arange(20), "seesaw": 10.0 + np.arange(20) % 2}


def stepping(values, horizon, pace=0.0):
    return values[-1] + pace * (values[-1] - values[-2]) * np.arange(1, horizon + 1)


def elastic(values, horizon, drivers, elasticity=0.7):
    gdp = drivers["gdp"].to_numpy()
    return values[-1] * (gdp[-horizon:] / gdp[-horizon - 1]) ** elasticity


@pytest.fixture
def run(tmp_path, monkeypatch):
    for model, ranges in ((stepping, {"pace": [-1, 1]}), (elastic, {"elasticity": [0, 2]})):
        monkeypatch.setitem(FORECASTERS, model.__name__, None)
        joulecast.register(model.__name__, model, ranges)

    def run(history, **study):
        history.to_csv(tmp_path / "data.csv", index=False)
        split = {"name": "rolling", "origins": 1}
        return joulecast.run(tmp_path / "data.csv", tuner=TUNER, split=split, horizon=2, **study)

    return run


def chosen(report, setting):
    return [each[setting] for each in report.fitted["series"] if setting in each]


def test_each_series_can_have_a_search_of_its_own(run):
    apart, together = (run(long(**STEPS), forecaster="stepping", tune_per=per) for per in ("series", "panel"))
    seesaw, steady = chosen(apart, "pace")
    assert seesaw <= 0.05 < 0.95 < steady
    assert len(set(chosen(together, "pace"))) == 1
    assert (apart.metrics["evaluations"], together.metrics["evaluations"]) == (4 * 60, 2 * 60)


def test_a_users_function_gets_its_drivers_and_is_tuned_for_each_entity(run):
    gdp = growing(0, 20, 0.04)
    history = pd.concat(long(entity=name, gdp=gdp, energy=gdp**e) for name, e in (("A", 0.5), ("B", 1.5)))
    report = run(history, target="energy", forecaster="elastic", tune_per="series")
    assert chosen(report, "elasticity") == pytest.approx([0.5, 1.5], abs=0.05)


def test_a_users_function_follows_the_drivers_that_are_given():
    series = economy()
    future = long(2020, gdp=series["gdp"][-1] * np.array([2.0, 4.0]))
    table = joulecast.forecast(long(**series), 2, elastic, "energy", future, drivers=["gdp"])
    energy = table[table["series"] == "energy"]
    np.testing.assert_allclose(energy["forecast"], series["energy"][-1] * np.array([2, 4]) ** 0.7)
    assert (energy["lo80"] < energy["hi80"]).all()


def test_rivals_get_the_same_tuner_unless_they_are_wanted_as_written():
    rivals = ["forest", "svr", {"name": "mlp", "lags": 2, "ranges": {"lags": [1, 3, "integer"]}}, "arima"]

    def tuners(**settings):
        study = load_study("china_outlook", forecaster="svr", tuner=TUNER, compare_with=rivals, **settings)
        return {
            label: model.tuner for label, model in point_models(study).items() if isinstance(model, Tuned)
        }

    assert list(tuners()) == ["svr", "forest"]
    assert tuners()["forest"] == tuners()["svr"]
    assert list(tuners(tune_rivals=False)) == ["svr"]


@pytest.mark.parametrize(("tune_per", "searches"), [("panel", 1), ("series", 2)])
def test_a_tuned_run_has_each_evaluation_and_its_convergence(tune_per, searches):
    tuner, only = {"name": "random", "evaluations": 12}, {"data.only": ["co2", "trade"]}
    study = {"forecaster": "svr", "tuner": tuner, "tune_per": tune_per, "split": "holdout", **only}
    report = joulecast.run(
        "china_outlook", target=None, drivers=None, scenarios={}, policy_targets=[], **study
    )
    search, fitted = report["search"], {each["series"]: each for each in report.fitted["series"]}
    assert search["evaluation"].tolist() == list(range(1, 13)) * searches
    for series, lines in search.groupby("series"):
        best = lines.loc[lines["validation_error"].idxmin()]
        assert (best["C"], best["validation_error"]) == (
            fitted[series]["C"],
            fitted[series]["validation_error"],
        )
        assert lines["best_validation_error"].tolist() == lines["validation_error"].cummin().tolist()
    last = search.loc[search["evaluation"] == 12, "best_validation_error"].mean()
    assert report.curves["best_validation_error"][12] == pytest.approx(last)
    assert "search" in [chart.name for chart in report.charts]
