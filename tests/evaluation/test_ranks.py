import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest, friedmanchisquare, ttest_rel
from statsmodels.stats.multitest import multipletests

from joulecast.evaluation.ranks import (
    Friedman,
    can_tell_apart,
    confidence_set,
    friedman,
    holm,
    pairwise,
    sign_tests,
)


@settings(max_examples=40, deadline=None)
@given(arrays(int, st.tuples(st.integers(2, 9), st.integers(3, 6)), elements=st.integers(0, 4)))
def test_friedman_is_scipys_with_ties(scores):
    assume(np.ptp(scores, axis=1).any())
    ours, theirs = friedman(pd.DataFrame(scores)), friedmanchisquare(*scores.T)
    assert ours.statistic == pytest.approx(theirs.statistic, abs=1e-9)
    assert ours.p == pytest.approx(theirs.pvalue)


def test_friedman_takes_two_tuners_and_all_ties():
    clean_sweep = friedman(pd.DataFrame({"a": [1] * 9, "b": [2] * 9}))
    assert (clean_sweep.statistic, clean_sweep.p) == pytest.approx(
        (9, 0.0027), abs=1e-5
    )  # a sign test, z = 3
    assert friedman(pd.DataFrame(np.ones((4, 3)))).p == 1


def test_holm_is_statsmodels():
    p = np.append(np.random.default_rng(0).random(20) ** 4, [0.01, 0.01, 1])
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_outcomes_are_the_first_tuners_and_survive_ties_and_failures():
    samples = {
        "low": np.arange(10.0),
        "high": np.arange(10.0) + 50,
        "flat": np.zeros(10),
        "failed": np.full(10, np.inf),
    }
    pairs = [("low", "high"), ("high", "low"), ("flat", "flat"), ("low", "failed"), ("failed", "failed")]
    assert pairwise(samples, pairs)["outcome"].tolist() == ["better", "worse", "tied", "better", "tied"]


def test_the_correction_decides_the_outcome():
    samples = {"a": np.arange(5), "b": np.arange(5) + 9}  # p is 0.012
    assert pairwise(samples, [("a", "b")])["outcome"][0] == "better"
    assert pairwise(samples, [("a", "b"), *[("a", "a")] * 4])["outcome"][0] == "tied"
    assert can_tell_apart(5, pairs=4)
    assert not can_tell_apart(5, pairs=5)


@pytest.mark.parametrize(("models", "sets", "printed"), [(4, 14, 1.25), (5, 14, 2.728 * (30 / 84) ** 0.5)])
def test_the_critical_difference_is_demsars(models, sets, printed):
    """His worked example in section 3.2.2, and his Table 5a."""
    ranking = friedman(pd.DataFrame(np.random.default_rng(0).random((sets, models))))
    assert ranking.critical_difference == pytest.approx(printed, abs=0.005)


def test_no_pair_differs_unless_the_friedman_test_says_so():
    ranks = pd.Series({"a": 1.0, "b": 2.0, "c": 3.0})
    assert Friedman(ranks, 12, 0.01, 6).outcomes("a").tolist() == ["tied", "better"]
    assert Friedman(ranks, 2, 0.37, 6).outcomes("a").tolist() == ["tied", "tied"]


def test_the_confidence_set_of_two_models_is_the_paired_test_and_twins_stay_together():
    rng = np.random.default_rng(1)
    losses = pd.DataFrame({"a": rng.normal(0, 1, 200), "b": rng.normal(0.15, 1, 200)})
    expected = ttest_rel(losses["a"], losses["b"]).pvalue
    assert 0.02 < expected < 0.9
    assert sorted(confidence_set(losses)) == pytest.approx([expected, 1], abs=0.03)
    p = confidence_set(losses.assign(twin=losses["a"], poor=rng.normal(2, 1, 200)))
    assert (p["twin"], p["poor"]) == (p["a"], 0)


def test_the_sign_tests_are_scipys_with_holms_correction():
    records = pd.DataFrame({"better": [12, 3, 5, 1], "worse": [0, 9, 5, 0]})
    raw = [binomtest(better, better + worse).pvalue for better, worse in records.to_numpy().tolist()]
    assert sign_tests(records) == pytest.approx(multipletests(raw, method="holm")[1])
    assert sign_tests(pd.DataFrame({"better": [0], "worse": [0]})) == 1


@pytest.mark.parametrize(("series", "models"), [(10, 3), (10, 8), (50, 8)])
def test_the_confidence_set_keeps_equally_good_models(series, models):
    rng, spreads = np.random.default_rng(0), np.geomspace(0.3, 1, models)
    samples = (pd.DataFrame(rng.standard_t(5, (series, models)) * spreads) for _ in range(400))
    assert 0.02 <= np.mean([confidence_set(losses).min() < 0.05 for losses in samples]) <= 0.08


def test_on_many_series_the_confidence_set_is_that_of_the_papers_bootstrap():
    from arch.bootstrap import MCS

    losses = pd.DataFrame(np.random.default_rng(2).normal([0, 0.05, 0.15, 0.3], 1, (400, 4)))
    reference = MCS(losses, 0.05, reps=4000, block_size=1, bootstrap="circular", seed=0)
    reference.compute()
    expected = reference.pvalues["Pvalue"].sort_index().tolist()
    assert confidence_set(losses).tolist() == pytest.approx(expected, abs=0.03)
