import numpy as np
import pandas as pd
import pytest
from panels import growing, long
from scipy import stats
from statsmodels.tsa import stattools

import joulecast
from joulecast.evaluation.comparison import CommonErrors, compare, diebold_mariano


def test_one_step_ahead_it_is_the_paired_t_test():
    differences = np.random.default_rng(0).normal(0.4, 1, 14)
    expected = stats.ttest_1samp(differences, 0)
    assert diebold_mariano(differences, 1) == pytest.approx((expected.statistic, expected.pvalue))


def test_two_steps_ahead_by_hand():
    # mean 3.5; autocovariances 17.5/6 and 8.75/6; variance of the mean 35/36; correction sqrt(5/9)
    statistic, _ = diebold_mariano(np.arange(1.0, 7.0), 2)
    assert statistic == pytest.approx(3.5 / np.sqrt(35 / 36) * np.sqrt(5 / 9))


def test_copies_of_a_series_are_no_extra_evidence():
    one = long(a=growing())
    copies = pd.concat([one.assign(entity=f"e{copy}") for copy in range(30)])
    alone, together = (
        compare(*(joulecast.backtest(h, 2, m) for m in ("drift", "naive"))) for h in (one, copies)
    )
    assert together.p_value == pytest.approx(alone.p_value)


def test_a_clear_winner_and_too_few_origins():
    history = long(a=growing(0, 40, 0.02, 0.003))
    clear, few = (
        compare(*(joulecast.backtest(history, 2, model, split=split) for model in ("drift", "naive")))
        for split in ("rolling", "holdout")
    )
    assert (clear.outcome, few.outcome, few.origins) == ("better", "untested", 1)
    assert clear.skill > 0.5


@pytest.mark.skipif(not hasattr(stattools, "diebold_mariano_test"), reason="needs a later statsmodels")
def test_the_small_sample_test_is_statsmodels():
    errors = np.cumsum(np.random.default_rng(3).normal(0, 1, (2, 40)), axis=1)
    differences = np.abs(errors[0]) - np.abs(errors[1])
    theirs = stattools.diebold_mariano_test(np.zeros(40), *errors, lags=0, criterion="mad", harvey_adj=True)
    assert diebold_mariano(differences, 1) == pytest.approx((theirs.statistic, theirs.pvalue))


def table(errors):
    """A backtest one year ahead, from errors by series and origin."""
    frame = pd.DataFrame(errors).rename_axis(index="series", columns="origin").stack().rename("forecast")
    return frame.reset_index().assign(entity="A", year=lambda f: f["origin"] + 1, actual=0.0, scale=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_skill_is_a_geometric_mean_that_no_unit_moves_and_the_test_is_of_it(seed):
    rng = np.random.default_rng(seed)
    own, rival = rng.normal(0, 1, (6, 12)), rng.normal(0, 1.3, (6, 12))
    units = 10.0 ** rng.integers(-4, 8, (6, 1))
    test, rescaled = compare(table(own), table(rival)), compare(table(own * units), table(rival * units))
    assert test.skill == pytest.approx(1 - stats.gmean(np.abs(own).mean(1) / np.abs(rival).mean(1)))
    assert (rescaled.skill, rescaled.p_value) == pytest.approx((test.skill, test.p_value))
    low, high = test.interval
    assert np.sqrt((1 - low) * (1 - high)) == pytest.approx(1 - test.skill)
    assert (low > 0 or high < 0) == (test.p_value < 0.05)


def test_equally_good_models_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    errors = CommonErrors.of({f"m{at}": table(rng.standard_t(3, (4, 10))) for at in range(200)})
    assert np.mean([errors.test(f"m{at}", f"m{at + 100}").p_value < 0.05 for at in range(100)]) <= 0.1


@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
def test_each_series_gets_the_paired_test_of_its_own_losses(loss, power):
    own, rival = np.random.default_rng(0).normal(0, [[[1]], [[2]]], (2, 3, 12))
    frames = {"own": table(own).drop(index=[0, 1]), "rival": table(rival)}  # the first series starts late
    for (_, series), test in CommonErrors.of(frames).by_series("own", "rival", loss).items():
        mine, theirs = (np.abs(each[series, 2 * (series == 0) :]) ** power for each in (own, rival))
        assert test.p_value == pytest.approx(stats.ttest_rel(mine, theirs).pvalue)
        assert (test.skill, test.origins) == pytest.approx((1 - mine.mean() / theirs.mean(), len(mine)))


def test_each_horizon_is_tested_as_if_it_were_alone():
    history = long(a=growing(0), b=growing(1))
    frames = {name: joulecast.backtest(history, 5, name) for name in ("theta", "naive")}
    tests = CommonErrors.of(frames).by_step("theta", "naive")
    assert [test.outcome == "untested" for test in tests.values()] == [False] * 3 + [True] * 2
    for step, test in tests.items():
        alone = compare(*(frame[frame["step"] == step] for frame in frames.values()))
        assert (test.skill, test.p_value) == pytest.approx((alone.skill, alone.p_value), nan_ok=True)


def test_the_losses_of_several_seeds_are_averaged():
    errors = CommonErrors.of(
        {"seeded": pd.concat([table([[1.0]]), table([[-3.0]])]), "plain": table([[1.0]])}
    )
    assert (errors.errors["seeded"].item(), errors.squares["seeded"].item()) == (2, 5)
