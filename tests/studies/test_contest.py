from dataclasses import replace

import numpy as np
import pytest

from joulecast.core.errors import InputError
from joulecast.data.load import load
from joulecast.models.registry import FORECASTERS, register_forecaster
from joulecast.report.compose import result_of
from joulecast.studies.config.loader import load_study

SMALL = {"contest.runs": 3, "contest.workers": 1, "contest.tuners": ["pso"], "tuner.evaluations": 60}


def run(experiment="tuner_svr", edit=lambda dataset: dataset, **changes):
    study = load_study(experiment, **SMALL | changes)
    return result_of(study, edit(load(study.data)) if study.data else None)


@pytest.fixture(scope="module")
def contest():
    return run()


def line(result, table, tuner):
    return result.tables[table].frame.query("tuner == @tuner").iloc[0]


def test_each_error_is_what_an_ordinary_run_with_those_settings_gives(contest):
    chosen = line(contest, "choices", "pso")
    for tuner, settings in {"pso": {"C": chosen["C"], "epsilon": chosen["epsilon"]}, "none": {}}.items():
        study = load_study(
            "tuner_svr",
            contest=None,
            tuner="none",
            forecaster={"name": "svr", "drivers_as": "levels", **settings},
        )
        ordinary = result_of(study, load(study.data)).metrics
        for name in ("mape", "rmse", "mae", "r2", "mase"):
            assert line(contest, "test_errors", tuner)[name] == pytest.approx(ordinary[name])


def test_the_overlay_is_of_each_tuners_median_run(contest):
    lines = contest.tables["test_forecasts"].frame.query("tuner == 'pso'")
    median = contest.tables["test_errors"].frame.query("tuner == 'pso'")["mape"].median()
    assert 100 * (lines["forecast"] / lines["actual"] - 1).abs().mean() == pytest.approx(median)


def test_the_metrics_are_the_challengers_and_count_every_search(contest):
    assert contest.metrics["mape"] == pytest.approx(line(contest, "standings", "iwoa")["test"])
    assert contest.metrics["evaluations"] == 2 * 3 * 60
    assert set(contest.curves) == {f"convergence/validation/up_to_2009/{name}" for name in ("iwoa", "pso")}


def test_the_answer_stands_beside_the_untuned_model_and_drift(contest):
    assert "given observed drivers" in contest.answer[0]
    assert "untuned" in contest.answer[0]
    assert "needs more runs to judge" in contest.answer[0]  # three runs cannot show a difference
    assert "5.51% for drift" in contest.answer[0]
    assert line(contest, "standings", "iwoa")["validation"] < line(contest, "standings", "none")["validation"]


def test_no_tuner_sees_a_test_year(contest):
    def scrambled(dataset):
        panel = dataset.panel
        noise = np.random.default_rng(0).uniform(0.5, 1, panel.values.shape)
        values = np.where(panel.years > 2009, panel.values * noise, panel.values)
        return replace(dataset, panel=replace(panel, values=values))

    other = run(edit=scrambled)
    assert other.tables["choices"].frame.equals(contest.tables["choices"].frame)
    assert other.metrics["mape"] != pytest.approx(contest.metrics["mape"])


def test_a_rolling_split_tunes_at_every_origin():
    result = run(
        split={"name": "rolling", "origins": 2}, score_with="forecast_drivers", **{"contest.runs": 2}
    )
    assert set(result.tables["choices"].frame["origin"]) == {2022, 2023}
    assert result.metrics["evaluations"] == 2 * 2 * 2 * 60
    assert "observed drivers" not in result.answer[0]


def test_a_users_model_is_tuned_on_its_own_past(monkeypatch):
    def stepping(values, horizon, pace=0.0):
        return values[-1] + pace * (values[-1] - values[-2]) * np.arange(1, horizon + 1)

    monkeypatch.setitem(FORECASTERS, "stepping", None)
    register_forecaster("stepping", stepping, ranges={"pace": [0, 2]})
    result = run(
        forecaster="stepping", **{"contest.tuners": ["iwoa"], "contest.workers": 2, "contest.runs": 5}
    )
    assert result.answer[0].startswith("Tuning stepping with iwoa helps")
    assert np.isnan(line(result, "standings", "none")["validation"])


def test_the_ablation_runs_on_a_forecaster_too():
    changes = {"contest.ablation": True, "contest.runs": 2, "tuner.evaluations": 8, "tuner.population": 3}
    result = run(**changes)
    assert len(result.tables["standings"].frame) == 28
    assert len(result.tables["effects"].frame) == 2 * 6


@pytest.mark.parametrize(("experiment", "tuners"), [("tuner_functions", 2), ("iwoa_ablation", 27)])
def test_the_function_contests_need_no_data_and_obey_the_command_line(experiment, tuners):
    assert load_study(experiment).tuner["evaluations"] == 15_000
    first, second = (run(experiment, seed=seed, **{"contest.functions": ["f5"]}) for seed in (0, 1))
    assert first.metrics["evaluations"] == tuners * 2 * 3 * 60
    assert not first.tables["runs"].frame.equals(second.tables["runs"].frame)


@pytest.mark.parametrize(
    ("experiment", "changes", "message"),
    [
        ("tuner_svr", {"forecaster": "drift"}, "nothing to tune"),
        ("tuner_svr", {"split.last_year": 1993}, "more years"),
        ("tuner_functions", {"contest.task": "forecaster"}, "needs data"),
    ],
)
def test_a_contest_that_cannot_be_held_says_why(experiment, changes, message):
    with pytest.raises(InputError, match=message):
        run(experiment, **changes)


def test_a_plugin_that_only_forecasts_the_drivers_is_not_lost_on_the_way_to_a_worker(monkeypatch):
    monkeypatch.setitem(FORECASTERS, "flat", None)
    register_forecaster("flat", lambda values, horizon: np.full(horizon, values[-1]))
    one, two = (run(driver_forecaster="flat", **{"contest.workers": size}) for size in (1, 2))
    assert one.tables["test_errors"].frame.equals(two.tables["test_errors"].frame)
