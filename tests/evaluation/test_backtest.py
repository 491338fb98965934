import numpy as np
import pandas as pd
import pytest
from panels import growing, long, panel
from sklearn import metrics as reference

import joulecast
from joulecast.core.errors import InputError
from joulecast.evaluation.metrics import headline, scores
from joulecast.evaluation.splits import Fold, Holdout, Rolling


def test_the_papers_share_splits_27_years_after_2008():
    assert Holdout(0.7).folds(panel(1990, a=growing(0, 27)), 5) == [Fold(2008, 8)]


def test_rolling_origins_are_the_latest_years():
    assert Rolling(origins=3).folds(panel(2000, a=growing(0, 20)), 2) == [(2016, 2), (2017, 2), (2018, 1)]


def test_a_first_window_that_is_too_short_names_the_years_needed():
    with pytest.raises(InputError, match="2 years, and 5 are needed"):
        joulecast.backtest(long(a=growing()), 3, "arima", split={"name": "holdout", "last_year": 1991})


def test_a_worked_example():
    split = {"name": "holdout", "last_year": 2002}
    tested = joulecast.backtest(long(2000, a=[10, 14, 12, 15, 20]), 2, "drift", split=split)
    columns = ["origin", "year", "forecast", "actual", "scale"]
    assert tested[columns].to_numpy().tolist() == [[2002, 2003, 13, 15, 3], [2002, 2004, 14, 20, 3]]
    assert scores(tested)["mase"].item() == pytest.approx((2 + 6) / 2 / 3)


@pytest.mark.filterwarnings("ignore:Interpolated")
def test_a_filled_year_is_never_scored_and_never_an_origin():
    values = growing(0, 25)
    values[20] = np.nan
    tested = joulecast.backtest(long(1990, a=values), 3, "drift")
    assert 2010 not in {*tested["year"], *tested["origin"]}
    assert {2009, 2011} <= set(tested["origin"])


def test_scores_are_those_of_scikit_learn():
    tested = joulecast.backtest(long(a=growing()), 4, "drift")
    found, pair = scores(tested).iloc[0], (tested["actual"], tested["forecast"])
    assert found["mape"] == pytest.approx(100 * reference.mean_absolute_percentage_error(*pair))
    assert found["rmse"] == pytest.approx(reference.root_mean_squared_error(*pair))
    assert found["mae"] == pytest.approx(reference.mean_absolute_error(*pair))
    assert found["r2"] == pytest.approx(reference.r2_score(*pair))


def test_mape_is_undefined_where_an_actual_is_zero():
    by_series = scores(joulecast.backtest(long(a=[*growing(0, 20), 0]), 2, "drift"))
    assert np.isnan(by_series["mape"].item())
    assert by_series["mase"].item() > 0


def test_errors_in_different_units_are_not_averaged():
    one_kind = pd.concat([long(a=growing(0)), long(entity="B", a=growing(1))])
    two_kinds = long(a=growing(0), b=growing(1))
    same, mixed = (
        headline(scores(joulecast.backtest(h, 2, "drift")), lambda _: "") for h in (one_kind, two_kinds)
    )
    assert same["mae"] > 0
    assert np.isnan([mixed["mae"], mixed["rmse"]]).all()
    assert mixed["mape"] == pytest.approx(same["mape"])
