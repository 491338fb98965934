"""What a sweep's report says, and the tables that it gives a paper."""

import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from panels import growing, long
from scipy import stats

from joulecast.app.comparisons.naming import abridged
from joulecast.app.comparisons.ranking import Ranking
from joulecast.app.tracking.record import Record, short
from joulecast.report.figures.draw import draw


class Runs:
    """Records whose backtests, one year ahead, have given errors by series and origin."""

    def __init__(self, folder):
        self.folder, self.records = folder, []

    def add(self, errors, naive=1.0, cases="same", metrics=(), **settings):
        errors, folder = np.atleast_2d(errors), self.folder / str(len(self.records))
        tested, baseline = self._table(errors), self._table(np.broadcast_to(naive, errors.shape))
        folder.mkdir()
        tested.to_csv(folder / "backtest.csv", index=False)
        baseline.assign(model="naive").to_csv(folder / "backtest_models.csv", index=False)
        skill = 1 - stats.gmean(errors.mean(axis=1) / np.broadcast_to(naive, errors.shape).mean(axis=1))
        scores = (
            dict.fromkeys(("mape", "rmse", "r2", "mase"), errors.mean()) | {"skill": skill} | dict(metrics)
        )
        params = {"experiment": "e", "data": "d.csv", "seed": "0"} | {k: str(v) for k, v in settings.items()}
        tags = {"format": "3", "job": folder.name, "data": "abc", "cases": cases, "truth": cases}
        self.records.append(Record("e", settings["forecaster"], params, tags, scores))

    @staticmethod
    def _table(errors):
        frame = pd.DataFrame(100.0 + errors).rename_axis(index="entity", columns="origin").stack()
        frame = frame.rename("forecast").reset_index().assign(series="a", actual=100.0, scale=1.0, step=1)
        return frame.assign(year=frame["origin"] + 1, lo80=0, hi80=200, lo95=0, hi95=200)

    def ranking(self, metric=None):
        return Ranking(self.records, metric, lambda run, name: self.folder / run.tags["job"] / name)


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


def noise(seed, *shape):
    return np.random.default_rng(seed).uniform(0.3, 1.1, shape)


def test_each_group_is_named_and_keeps_its_own_verdict(runs):
    for horizon in (1, 3):
        for at, name in enumerate("ab"):
            runs.add(
                noise(0, 10)[:: 1 - 2 * at] + 0.01 * at, cases=str(horizon), horizon=horizon, forecaster=name
            )
    report = runs.ranking().report()
    for place, (horizon, answer) in enumerate(zip((1, 3), report.answer, strict=True), 1):
        assert answer.startswith(f"Group {place} of 2 (horizon={horizon}). a is ahead, but not clearly.")
        assert answer.endswith("It cannot be told from b.")
        assert f"horizon={horizon}" in report.tables[f"comparisons_{place}"].caption


def test_a_tie_is_no_win_and_a_loss_to_naive_is_said(runs):
    for name in "ab":
        runs.add(np.full(10, 3.57), forecaster=name)
    (answer,) = runs.ranking().report().answer
    assert answer.startswith("There is no leader. Of 2 runs, a and b tie by skill (-257%)")
    assert "worse than the naive" in answer


def test_runs_that_were_not_tested_are_named_with_the_reason(runs):
    for at in [*range(12), 1]:
        runs.add(noise(0, 10) + at, forecaster=f"m{len(runs.records)}")
    (runs.folder / "2" / "backtest.csv").unlink()
    ranking = runs.ranking()
    for said in (ranking.report().answer[0], " ".join(ranking.tables()[0].notes)):
        assert re.search("against m12: the errors are the same.*m2: a backtest.*m11: only the next 9", said)
    assert "the test is of skill" in runs.ranking("mape").tables()[0].notes[-1]


def test_runs_that_saw_the_drivers_are_ranked_apart(runs):
    true = {"mape_given_drivers": 0.1, "mape_true_forecast": 0.9, "skill_true_forecast": 0.1}
    runs.add(noise(0, 10) / 5, metrics=true, forecaster="svr", score_with="observed_drivers")
    runs.add(noise(1, 10), forecaster="arima", score_with="observed_drivers")
    report = runs.ranking().report()
    assert [each.partition(".")[0] for each in report.answer] == [
        "Group 1 of 2 (given observed drivers)",
        "Group 2 of 2 (true forecasts)",
    ]
    assert not [name for name in report.tables if name.startswith("comparisons_") and "_2" not in name]
    assert "arima would come first" in report.cautions[0]
    assert runs.ranking("skill_true_forecast").export()["forecaster"].tolist() == ["arima", "svr"]


def test_models_by_country_have_their_mean_their_spread_and_rank_tests(runs):
    errors = {name: noise(at, 3, 12, 8) + 0.3 * at for at, name in enumerate("ab")}
    for name, by_seed in errors.items():
        for seed, each in enumerate(by_seed):
            runs.add(each, forecaster=name, seed=seed)
    report = runs.ranking().report()
    table = report.tables["errors_by_model"].frame.astype({"entity": int}).sort_values("entity")
    for name, each in errors.items():
        np.testing.assert_allclose(table[name], each.mean(axis=(0, 2)))
        np.testing.assert_allclose(table[f"{name}_sd"], each.mean(axis=2).std(axis=0, ddof=1))
    expected = stats.friedmanchisquare(table["a"], table["b"], table["naive"]).statistic
    assert f"Friedman's statistic is {expected:.2f}" in report.tables["model_ranks"].notes[0]
    assert report.tables["model_ranks"].frame.query("in_confidence_set")["model"].tolist() == ["a"]
    charts = {chart.name: chart for chart in report.charts}
    assert all(draw(charts[name]).png(30) for name in ("errors_by_model", "critical_difference", "effects"))
    assert {"comparisons_by_series", "comparisons_by_horizon"} <= report.tables.keys()
    assert {"rmse", "r2"} <= set(report.tables["ranking"].columns)


def effect(runs):
    return runs.ranking().report().tables["effects"].frame.iloc[1]


def test_an_effect_is_the_mean_over_all_its_pairs(runs):
    errors = noise(0, 2, 3)
    for (model, tuner), error in np.ndenumerate(errors):
        runs.add([error], forecaster=f"m{model}", tuner=f"t{tuner}")
    found = runs.ranking().report().tables["effects"].frame.set_index("value").sort_index()
    best = np.unravel_index(errors.argmin(), errors.shape)
    expected = [*(errors[best[0]] - errors).mean(axis=1), *(errors[:, [best[1]]] - errors).mean(axis=0)]
    assert found["effect"].tolist() == pytest.approx(100 * np.array(expected))
    assert found["pairs"].tolist() == [3, 3, 2, 2, 2]


def test_an_effects_interval_over_seeds_is_welchs(runs):
    skills = {"a": 0.5 + noise(0, 6) / 10, "b": noise(1, 4) / 2}
    for name, each in skills.items():
        for seed, skill in enumerate(each):
            runs.add([1 - skill], forecaster=name, seed=seed)
    expected = stats.ttest_ind(skills["b"], skills["a"], equal_var=False).confidence_interval()
    assert effect(runs)[["low", "high"]].tolist() == pytest.approx(100 * np.array(expected))


@pytest.mark.parametrize(("shape", "over"), [((40, 1), "series"), ((1, 40), "origins")])
def test_an_effects_interval_over_series_or_origins_is_near_the_bootstraps(runs, shape, over):
    def gain(a, b, naive):
        mean = stats.gmean if over == "series" else np.mean
        return 100 * (mean(a) - mean(b)) / mean(naive)

    a, b, naive = noise(0, 40), noise(1, 40) + 0.2, noise(2, 40) + 0.5
    for name, errors in {"a": a, "b": b}.items():
        runs.add(errors.reshape(shape), naive.reshape(shape), forecaster=name)
    found = effect(runs)
    resampled = stats.bootstrap((a, b, naive), gain, paired=True, n_resamples=500, random_state=0)
    assert (found["effect"], found["interval_over"]) == (pytest.approx(gain(a, b, naive)), over)
    assert found["high"] - found["effect"] == pytest.approx(2.02 * resampled.standard_error, rel=0.1)


def test_runs_are_named_by_how_their_long_settings_differ(joulecast):
    names = [f"a_driver_with_a_long_name_{at}" for at in range(4)]
    long(energy=growing(), **{name: growing(at) for at, name in enumerate(names)}).to_csv(
        "t.csv", index=False
    )
    lists = ",".join(f"[{','.join(each)}]" for each in (names, names[:3]))
    out = joulecast.ok("run", "-m", "t.csv", "target=energy", f"drivers={lists}", "--dry-run")
    assert out.splitlines()[:2] == [f"drivers=with {names[3]}", f"drivers=without {names[3]}"]


@given(st.lists(st.lists(st.sampled_from(["a" * 40, "b" * 40, "c", "{d: 1}"])).map(", ".join)))
def test_abridged_values_stay_apart_and_match_those_of_earlier_formats(texts):
    named = [each["key"] for each in abridged([{"key": text} for text in [*texts, *map(short, texts)]])]
    assert named[: len(texts)] == named[len(texts) :]
    assert len(set(named)) == len(set(texts))
    assert "#" not in "".join(named)


def test_the_page_has_the_failures_and_the_leaders_cautions_and_no_dead_link(joulecast):
    sweep = [
        "run",
        "-m",
        "study.yaml",
        "--plugin",
        "my_models.py",
        "forecaster=drift,naive,broken",
        "horizon=40",
    ]
    joulecast(*sweep, "-o", "out", "--formats", "page")
    page = Path("out/report/report.html").read_text()
    for expected in (
        "1 of 3 jobs failed",
        "broken: RuntimeError: no luck",
        "Of drift: The forecast runs 40",
        "R²",
    ):
        assert expected in page
    links = {unquote(each) for each in re.findall(r'class="file" href="([^"]+)"', page)}
    (parent,) = joulecast.runs("FAILED", sweeps=True)
    assert "failed.csv" in links <= {path.name for path in Path("out/report").iterdir()}
    assert links <= {each.path for each in joulecast.client.list_artifacts(parent.info.run_id)}
