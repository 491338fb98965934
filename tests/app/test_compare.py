import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from joulecast.app.comparisons.naming import distinguishing_keys, label
from joulecast.app.comparisons.ranking import Ranking
from joulecast.app.tracking.record import Record, short
from joulecast.app.tracking.store import Store
from joulecast.report.figures.draw import draw


def record(mape, cases="same", truth="same", skill=None, **params):
    skill = 1 - mape / 10 if skill is None else skill
    params = {"experiment": "e", "data": "d.csv", "seed": "0"} | {k: str(v) for k, v in params.items()}
    tags = {"format": "1", "job": "j", "data": "abc", "cases": cases, "truth": truth}
    return Record("e", "name", params, tags, {"mape": mape, "rmse": 1.0, "mase": 1.0, "skill": skill})


def tables(records):
    return Ranking(records).tables()


def test_seeds_are_pooled_and_only_the_newest_of_identical_runs_counts():
    runs = [record(mape, forecaster="a", seed=seed) for seed, mape in [(0, 1.0), (1, 3.0), (0, 99.0)]]
    frame = Ranking([record(2.5, forecaster="b"), *runs]).export()
    assert frame[["rank", "forecaster", "seeds", "mape"]].values.tolist() == [
        [1, "a", 2, 2.0],
        [2, "b", 1, 2.5],
    ]
    assert frame["mape_sd"][0] == pytest.approx(2**0.5)


def test_an_effect_is_measured_on_matched_pairs():
    cells = {("arima", "none"): 1.0, ("svr", "none"): 9.0, ("svr", "pso"): 6.0}
    effects = tables([record(mape, forecaster=f, tuner=t) for (f, t), mape in cells.items()])[1].frame
    assert effects.set_index("value")["effect"].to_dict() == pytest.approx(
        {"arima": 0, "svr": -80, "none": 0, "pso": 30}
    )


def test_the_export_states_each_factor_in_every_group():
    runs = [record(1.0, tuner="pso"), record(2.0, tuner="woa"), record(3.0, cases="other", tuner="bat")]
    assert Ranking(runs).export()[["group", "tuner"]].values.tolist() == [[1, "pso"], [1, "woa"], [2, "bat"]]


def test_different_indices_are_ranked_by_skill():
    runs = [record(1.0, truth="x", skill=0.1, index="pca"), record(9.0, truth="y", skill=0.4, index="equal")]
    (table,) = tables(runs)
    assert table.frame["index"].tolist() == ["equal", "pca"]
    assert "different indices" in table.notes[0]


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("in_80_band", [78, 90, 20]),
        ("index_in_95_band", [96, 100, 50]),
        ("index_skill", [0.5, 0, -3]),
        ("index_r2", [0.9, 0.1, -1]),
        ("index_mape", [1, 2, 3]),
    ],
)
def test_each_metric_ranks_its_best_value_first(metric, values):
    runs = [record(1.0, forecaster=value) for value in values]
    for run, value in zip(runs, values, strict=True):
        run.metrics[metric] = value
    assert Ranking(runs[::-1], metric).export()[["rank", metric]].values.tolist() == [
        [rank, value] for rank, value in enumerate(values, 1)
    ]


def test_an_index_beside_a_target_is_not_ranked_by_the_targets_errors_in_silence():
    runs = [record(1.0, skill=0.25, index=name) for name in ("pca", "equal")]
    for run in runs:
        run.metrics["index_skill"] = 0.1
    (table,) = Ranking(runs, file_of=lambda *_: pytest.fail("the same errors need no test")).tables()
    assert "--metric index_skill" in table.notes[0]
    assert (table.frame["skill"].tolist(), table.units["skill"]) == ([25, 25], "%")


def test_a_sweep_ranks_by_skill_and_corrects_its_tests_of_skill(tmp_path):
    """The leader's edge over each of four rivals would pass a test alone, and one series swamps the MAPE."""
    noise = np.array([1, -1] * 5) * 1.15
    for at, extra in enumerate([0, *(1 + 0.01 * rival + noise for rival in range(4))]):
        cases = {"entity": "A", "series": "a", "origin": range(2000, 2010), "year": range(2001, 2011)}
        frame = pd.DataFrame(cases).assign(forecast=12 + extra, actual=10, scale=1.0)
        frame.to_csv(tmp_path / f"m{at}.csv", index=False)
    runs = [record(9.0 - at, skill=0.5 - 0.01 * at, forecaster=f"m{at}") for at in range(5)]
    ranking = Ranking(runs, file_of=lambda run, name: tmp_path / f"{run.params['forecaster']}.csv")
    ranked, tests = (table.frame for table in ranking.tables())
    assert ranked["forecaster"][0] == "m0"
    assert (tests["p_value"] < 0.05).all()
    assert tests["p_holm"].tolist() == pytest.approx(multipletests(tests["p_value"], method="holm")[1])
    assert "better" not in set(tests["verdict"])
    assert len(Ranking(runs, "mape", lambda *_: pytest.fail("the test is not of MAPE")).tables()) == 1


def test_skill_of_two_definitions_is_not_ranked_together():
    runs = [record(1.0, skill=0.1, forecaster="old"), record(2.0, skill=0.9, forecaster="new")]
    runs[1].tags["format"] = "2"
    assert Ranking(runs).export()[["forecaster", "ranked_by"]].values[0].tolist() == ["old", "mape"]


def test_the_report_shows_the_spread_over_seeds_and_a_curve_for_each_numeric_factor():
    grid = product(("linear", "rbf"), (0.01, 1, 100), (0, 1))
    runs = [
        record(abs(np.log10(c)) + len(kernel) + seed, kernel=kernel, C=c, seed=seed)
        for kernel, c, seed in grid
    ]
    spread, curves, _ = Ranking(runs).report().charts
    assert spread.frame.iloc[0].tolist() == pytest.approx([60, 65, 70])
    assert curves.lines["kernel=rbf"].to_dict() == pytest.approx({0.01: 45, 1: 65, 100: 45})
    assert curves.log_x
    assert draw(curves).png(50)


@given(st.lists(st.dictionaries(st.sampled_from(["forecaster", "a.b", "seed", "z"]), st.sampled_from("12"))))
def test_labels_tell_apart_exactly_the_runs_that_differ(runs):
    keys = distinguishing_keys(runs)
    assert len({label(run, keys) for run in runs}) == len({frozenset(run.items()) for run in runs})


@given(st.text(min_size=1))
def test_long_values_are_cut_but_stay_distinct(ending):
    assert short("x" * 80) != short("x" * 80 + ending)
    assert len(short("x" * 80 + ending)) <= 60


def test_the_leaders_are_tested_on_paired_errors_and_exported(joulecast):
    from scipy import stats

    pd.read_csv("table.csv").iloc[:, :2].to_csv("table.csv", index=False)
    joulecast.ok("run", "-m", "study.yaml", "forecaster=naive,drift", "horizon=1", "-o", "out")
    errors = []
    for name in ("drift", "naive"):
        frame = pd.read_csv(next(Path("out").glob(f"{name}*/backtest.csv")))
        errors.append((frame["forecast"] - frame["actual"]).abs())
    out = joulecast.ok("compare", "study", "--output", "table_out.csv")
    p_value = float(re.search(r"naive .* (\S+) +better", out)[1])
    assert p_value == pytest.approx(
        stats.ttest_rel(*errors).pvalue, rel=0.01
    )  # the same test, one step ahead
    mapes = sorted(run.data.metrics["mape"] for run in joulecast.runs())
    assert np.allclose(pd.read_csv("table_out.csv")["mape"], mapes)
    assert "ranked by r2" in joulecast.ok("compare", "--metric", "r2", "-o", "r2.xlsx")
    assert pd.read_excel("r2.xlsx", "r2", engine="openpyxl")["forecaster"].tolist() == ["drift", "naive"]
    joulecast.ok("compare", "-o", "paper/table.tex")
    (line,) = re.findall(r"^1 & drift & .*", Path("paper/table.tex").read_text(), re.MULTILINE)
    assert line.count("&") < 8
    assert r"\textbf" in line
    assert re.search(r"^2 & naive & .*\^\*", Path("paper/table.tex").read_text(), re.MULTILINE)
    assert "mase" in joulecast("compare", "--metric", "mass").err
    assert "Did you mean 'study'" in joulecast("compare", "stdy").err


def test_other_years_or_data_are_ranked_apart(joulecast):
    assert "Group 2 of 2" in joulecast.ok("run", "-m", "study.yaml", "split=holdout,rolling")
    Path("table.csv").write_text(Path("table.csv").read_text().replace("\n2001,", "\n2001,1"))
    joulecast.ok("run", "study.yaml")
    out = joulecast.ok("compare")
    assert "Group 3 of 3" in out
    assert "different data or years" in out


def test_unfinished_runs_and_later_formats_are_not_ranked(joulecast):
    store = Store()
    store.log(record(5.0, forecaster="whole"))
    store.client.update_run(store.log(record(1.0, forecaster="halfway")).run_id, "RUNNING")
    store.client.set_tag(store.log(record(1.0, forecaster="future")).run_id, "joulecast.format", "99")
    out = joulecast.ok("compare")
    assert "1 run ranked" in out
    assert "1 run from a later joulecast" in out


def test_a_win_on_observed_drivers_is_not_passed_off_as_a_win_on_true_forecasts():
    runs = [record(2.0, forecaster="svr"), record(4.0, forecaster="arima")]
    runs[0].metrics["mape_true_forecast"] = 9.0
    (table,) = tables(runs)
    assert table.frame[["forecaster", "mape_true_forecast"]].values.tolist() == [["svr", 9], ["arima", 4]]
    assert "arima has the lowest mape" in Ranking(runs).verdicts()[0][-1]
    assert Ranking(runs, "mape_true_forecast").leaders() == runs[1:]
