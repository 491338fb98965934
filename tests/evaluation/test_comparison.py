import numpy as np
import pandas as pd
import pytest
from panels import growing, long
from scipy import stats

import joulecast
from joulecast.evaluation.comparison import compare, diebold_mariano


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
    assert (clear.verdict, few.verdict) == ("better", "too few origins (1) to tell")
    assert clear.skill > 0.5
