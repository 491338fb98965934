import numpy as np
import pandas as pd
from panels import growing, long, panel

import joulecast
from joulecast.core.panel import Key, Panel
from joulecast.data.frames import to_panel
from joulecast.models.baselines import Drift
from joulecast.uncertainty.calibrated import Calibrated
from joulecast.uncertainty.paths import PATHS, in_order_of


def forecast_of(history, seed=0, horizon=5):
    return Calibrated(Drift(), seed).fit(history).forecast(horizon)


def test_values_take_the_ranks_of_their_shocks():
    for seed in range(5):
        shocks, values = np.random.default_rng(seed).standard_normal((2, 3, 4, PATHS))
        ascending, ranks = np.sort(values), shocks.argsort().argsort()
        assert (in_order_of(shocks, ascending) == np.take_along_axis(ascending, ranks, -1)).all()


def test_series_move_together_as_far_as_their_errors_did():
    a, b = growing(0, 40), growing(1, 40)
    paths = forecast_of(panel(a=a, mirror=1000 - a, twin=3 * a, unrelated=b)).paths(np.arange(4))
    with_a = np.corrcoef(paths[:, -1].argsort().argsort())[0]
    assert with_a[1] < -0.9
    assert with_a[2] > 0.9
    assert abs(with_a[3]) < 0.5


def test_a_path_that_is_high_one_year_stays_high():
    paths = forecast_of(panel(a=growing())).paths(np.array([0]))[0]
    assert np.corrcoef(paths[3], paths[4])[0, 1] > 0.85


def test_the_seed_strings_the_paths_but_leaves_the_bands():
    first, second = (forecast_of(panel(a=growing()), seed) for seed in (0, 1))
    assert not np.array_equal(first.paths(np.array([0])), second.paths(np.array([0])))
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())


def test_bands_are_the_quantiles_of_the_joint_paths():
    forecast = forecast_of(panel(a=growing()))
    below = forecast.paths(np.array([0]))[0] < forecast.to_frame()["hi80"].to_numpy()[:, None]
    np.testing.assert_allclose(below.mean(axis=1), 0.9, atol=0.002)


def test_bands_hold_on_random_walks():
    history = pd.concat([long(entity=f"e{seed}", a=growing(seed, 40, 0.01, 0.03)) for seed in range(150)])
    tested = joulecast.backtest(history, 3, "drift")
    assert 0.74 < tested["actual"].between(tested["lo80"], tested["hi80"]).mean() < 0.92
    assert tested["actual"].between(tested["lo95"], tested["hi95"]).mean() > 0.92


def test_the_band_of_a_sum_holds_where_the_members_share_what_lasts():
    """Each member's own shocks pass in a year, and those that all share stay."""
    rng, groups = np.random.default_rng(0), 150
    values = 200 + rng.normal(0, 1, (groups, 35)).cumsum(axis=1) + rng.normal(0, 1, (10, groups, 35))
    keys = [Key(f"e{member}", f"s{group:03}") for member in range(10) for group in range(groups)]
    forecast = forecast_of(
        Panel.of(keys, 1990, values.reshape(-1, 35)[:, :30], np.zeros((len(keys), 30), bool))
    )
    paths = forecast.paths(np.array([forecast.rows[key] for key in keys]))[:, -1].reshape(10, groups, -1)

    def held(paths, actual):
        low, high = np.quantile(paths, [0.1, 0.9], axis=-1)
        return ((low <= actual) & (actual <= high)).mean()

    assert abs(held(paths.sum(axis=0), values[..., -1].sum(axis=0)) - held(paths, values[..., -1])) < 0.08


def test_members_that_share_nothing_get_a_sum_far_narrower_than_their_bands_added_up():
    history = to_panel(pd.concat(long(entity=f"e{k}", a=growing(k, 30, 0)) for k in range(10)))
    paths = forecast_of(history).paths(np.arange(10))[:, -1]
    assert paths.sum(axis=0).std() < 0.5 * paths.std(axis=1).sum()  # 0.32 if they were known to be apart
