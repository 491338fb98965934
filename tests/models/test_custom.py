import random
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from panels import growing, long
from sklearn.linear_model import Ridge

import joulecast
from joulecast.models.registry import FORECASTERS

HISTORY = long(a=growing(0, 25), b=growing(1, 25))


@dataclass(frozen=True)
class Last:
    """A user's Forecaster that knows nothing of hindcasts or bands."""

    lift: float = 0.0

    def fit(self, history):
        return LastFit(history, self.lift)


@dataclass(frozen=True)
class LastFit:
    history: joulecast.Panel
    lift: float

    def forecast(self, horizon):
        point = self.history.aligned[:, -1:].repeat(horizon, axis=1) + self.lift
        return joulecast.Forecast(self.history.keys, self.history.last_years, point)


@pytest.fixture
def clean_registry():
    before = dict(FORECASTERS)
    yield
    FORECASTERS.clear()
    FORECASTERS.update(before)


def test_a_users_forecaster_gets_bands():
    table = joulecast.forecast(HISTORY, 3, Last())
    np.testing.assert_array_equal(table["forecast"], joulecast.forecast(HISTORY, 3, "naive")["forecast"])
    assert (table["hi80"] > table["lo80"]).all()


def test_a_combination_is_the_weighted_mean_of_any_members():
    mix = {"name": "combination", "members": ["drift", lambda v, h: np.full(h, v[-1])], "weights": [3, 1]}
    drift, naive, mixed = (
        joulecast.forecast(HISTORY, 3, model)["forecast"] for model in ("drift", "naive", mix)
    )
    np.testing.assert_allclose(mixed, 0.75 * drift + 0.25 * naive)


def test_a_function_that_fails_on_one_series_loses_only_that_one():
    def picky(values, horizon):
        if values[0] < 0:
            raise ValueError("needs positive values")
        return np.full(horizon, values[-1])

    with pytest.warns(UserWarning, match="bad .*picky failed: needs positive values"):
        table = joulecast.forecast(long(good=growing(), bad=-growing()), 2, picky)
    assert set(table["series"]) == {"good"}


def test_a_function_cannot_change_the_history():
    def careless(values, horizon):
        last, values[:] = values[-1], 0
        return np.full(horizon, last)

    pd.testing.assert_series_equal(
        joulecast.forecast(HISTORY, 2, careless)["forecast"],
        joulecast.forecast(HISTORY, 2, "naive")["forecast"],
    )


def test_a_path_of_the_wrong_length_is_refused():
    with pytest.raises(joulecast.InputError, match="returned 1 values for a horizon of 3"):
        joulecast.forecast(HISTORY, 3, lambda values, horizon: values[-1:])


@pytest.mark.usefixtures("clean_registry")
def test_a_registered_function_is_tuned_over_its_ranges():
    def sloped(values, horizon, slope=0.0):
        return values[-1] + slope * np.arange(1, horizon + 1)

    joulecast.register("sloped", sloped, ranges={"slope": [0, 5]})
    noisy_line = long(a=2.0 * np.arange(30) + np.random.default_rng(0).normal(0, 0.05, 30) + 10)
    table = joulecast.forecast(noisy_line, 2, "sloped", tuner="pso")
    assert table["forecast"].diff().iloc[1] == pytest.approx(2, abs=0.1)


@pytest.mark.usefixtures("clean_registry")
def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(joulecast.InputError, match="built-in"):
        joulecast.register("auto", Last())


@pytest.mark.usefixtures("clean_registry")
def test_a_registered_regressor_takes_settings():
    joulecast.register("ridge", Ridge())
    by_name = joulecast.forecast(HISTORY, 2, {"name": "ridge", "settings": {"alpha": 50}})
    pd.testing.assert_frame_equal(by_name, joulecast.forecast(HISTORY, 2, Ridge(alpha=50)))
    with pytest.raises(joulecast.InputError, match="alpah"):
        joulecast.forecast(HISTORY, 2, {"name": "ridge", "settings": {"alpah": 50}})


def by_argument(values, horizon, seed):
    return values[-1] + np.random.default_rng(seed).normal(size=horizon)


def by_numpy(values, horizon, drivers):
    return values[-1] + np.random.normal(size=horizon)


def by_python(values, horizon):
    return np.full(horizon, values[-1] + random.random())


@dataclass(frozen=True)
class ByField:
    seed: int = 0

    def fit(self, history):
        return LastFit(history, np.random.default_rng(self.seed).random())


class ByObject:
    def fit(self, history):
        return LastFit(history, np.random.random())


@pytest.mark.parametrize("model", [by_argument, by_numpy, by_python, ByField(), ByObject()])
def test_the_seed_reaches_a_users_model_and_leaves_her_generators_alone(model, clean_registry):
    joulecast.register("mine", model)
    states = np.random.get_state()[1].tolist(), random.getstate()
    first, again, other = (
        joulecast.forecast(HISTORY, 2, name, seed=seed)["forecast"].tolist()
        for name, seed in ((model, 1), ("mine", 1), ("mine", 2))
    )
    assert first == again != other
    assert (np.random.get_state()[1].tolist(), random.getstate()) == states


@pytest.mark.parametrize(("model", "target"), [(by_python, None), (by_numpy, "a"), (Last(), None)])
def test_a_users_model_gets_a_ljung_box_test(model, target, clean_registry, tmp_path):
    from statsmodels.stats.diagnostic import acorr_ljungbox

    joulecast.register("mine", model)
    HISTORY.to_csv(tmp_path / "data.csv", index=False)
    split = {"name": "rolling", "origins": 1}
    report = joulecast.run(
        tmp_path / "data.csv", forecaster="mine", target=target, diagnostics=True, horizon=1, split=split
    )
    residuals = report["fitted"].query("series == 'a' and sample == 'in sample'")["error"]
    assert len(residuals) == 24 - 4
    expected = acorr_ljungbox(residuals, [6])["lb_pvalue"].item()
    assert report["diagnostics"].set_index("series").at["a", "ljung_box"] == pytest.approx(expected)
