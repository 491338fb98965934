from dataclasses import dataclass, replace

import numpy as np
import pytest
from models.regression_panels import china, key, panel_of, walk
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR
from systems import fit_target

from joulecast.core.errors import InputError
from joulecast.models.arima import Arima
from joulecast.models.base import Model
from joulecast.models.forest import Forest
from joulecast.models.hybrid import Hybrid
from joulecast.models.mlp import Mlp
from joulecast.models.regression import Regressor
from joulecast.models.svr import Svr
from joulecast.models.tuned import Tuned
from joulecast.models.tuned_validation import Validation
from joulecast.tuners.ranges import Range

BRIEF = {"name": "random", "evaluations": 4}


@pytest.fixture(scope="module")
def sample():
    driven = fit_target(Svr(), china().until(2009), "energy_consumption", ["co2", "gdp_real", "trade"])
    return driven.links["energy_consumption"].selections[key("energy_consumption")].sample


def reference(sample, kept, held, **settings):
    x, y = MinMaxScaler().fit(sample.drivers[kept]), MinMaxScaler().fit(sample.target[kept, None])
    model = LinearSVR(random_state=0, **settings)
    model.fit(x.transform(sample.drivers[kept]), y.transform(sample.target[kept, None]).ravel())
    return y.inverse_transform(model.predict(x.transform(sample.drivers[held]))[:, None]).ravel()


def test_twenty_years_give_ten_and_then_five_blocks_of_two(sample):
    exact = {"C": 2.0, "epsilon": 0.02, "tol": 1e-10, "max_iter": 10**7}
    paths = [reference(sample, slice(stop), slice(stop, stop + 2), **exact) for stop in range(10, 20, 2)]
    expected = 100 * np.abs(np.concatenate(paths) - sample.target[10:]).mean() / sample.target.mean()
    assert Validation(Svr(drivers_as="levels"), [sample])(np.array([[2.0, 0.02]]))[0] == pytest.approx(
        expected, rel=1e-4
    )


def test_the_printed_protocol_scores_mean_r2_on_shuffled_folds(sample):
    scores = []
    for held in np.random.default_rng(0).permutation(20).reshape(5, 4):
        kept = np.setdiff1d(np.arange(20), held)
        scores.append(r2_score(sample.target[held], reference(sample, kept, held, C=0.5, tol=0.01)))
    found = Validation(Svr(protocol="printed"), [sample])(np.array([[0.5, 0.01]]))[0]
    assert 1 - found == pytest.approx(np.mean(scores), abs=1e-4)


@pytest.mark.parametrize("form", ["levels", "anchored", "changes", "own lags"])
def test_a_whole_population_scores_as_its_members_do_through_plain_fits(sample, form):
    data = panel_of(a=walk(0), b=walk(1, 14), c=walk(2, 8)) if form == "own lags" else [sample]
    fast = Svr(drivers_as=None if form == "own lags" else form)
    plain = replace(fast, ranges={**fast.ranges, "lags": Range(3, 3, "integer")})
    points = np.array([[0.01, 0.0, 3], [1.0, 0.05, 3], [150.0, 0.1, 3]])
    np.testing.assert_allclose(
        Validation(fast, data)(points[:, :2]), Validation(plain, data)(points), rtol=1e-6
    )


@pytest.mark.parametrize(
    "model",
    [
        Svr(),
        Svr(kernel="rbf"),
        Svr(protocol="printed"),
        Svr(ranges={"lags": Range(1, 6, "integer")}),
        Forest(trees=3),
        Mlp(),
        Hybrid(trees=10),
        Regressor(Ridge(), ranges={"alpha": Range(0.01, 100, "log")}),
    ],
    ids=lambda model: type(model).__name__,
)
def test_one_search_within_the_ranges_serves_a_fit(model):
    history = panel_of(a=walk(0, 16), b=walk(1, 12), flat=np.zeros(12))
    fitted = Tuned(model, BRIEF).fit(history)
    summaries = fitted.summaries()
    assert sum(summary.evaluations for summary in summaries.values()) == 4
    for name, each in model.ranges.items():
        assert each.low <= summaries[key("b")].parameters[name] <= each.high
    assert np.isfinite(fitted.predict(3)).all()


@dataclass(frozen=True)
class Slope(Model):
    """A user's forecaster, which is also its own fitted model."""

    slope: float = 0.0
    last: object = None
    min_years = 2

    @property
    def search_ranges(self):
        return {"slope": (-10, 10)}

    def fit(self, history):
        return replace(self, last=history.aligned[:, -1:])

    def predict(self, horizon):
        return self.last + self.slope * np.arange(1, horizon + 1)


def test_finds_the_best_setting_of_a_users_forecaster():
    fitted = Tuned(Slope(), "pso").fit(panel_of(a=3.0 * np.arange(12)))
    np.testing.assert_allclose(fitted.predict(2), [[36, 39]], atol=0.05)


def test_the_choice_repeats_and_does_not_depend_on_the_unit():
    plain, scaled = (Tuned(Svr()).fit(panel_of(a=walk(5) * unit)).predict(4) / unit for unit in (1, 1e12))
    np.testing.assert_allclose(scaled, plain, rtol=1e-9)


def test_without_a_search_the_model_keeps_its_settings():
    assert not Arima().search_ranges
    assert not Svr(ranges={}).search_ranges
    for history, tuner in [(panel_of(a=walk(0)), "none"), (panel_of(a=walk(0, 8)), "iwoa")]:
        fitted = Tuned(Svr(), tuner).fit(history)
        np.testing.assert_array_equal(fitted.predict(2), Svr().fit(history).predict(2))
        assert fitted.summaries()[key("a")].evaluations == 0


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Svr(ranges={"epsilom": Range(0, 1)}), "Did you mean 'epsilon'"),
        (Svr(ranges={"C": Range(0, 1)}), "ranges.C.*greater than 0"),
        (Forest(ranges={"depth": Range(1, 4)}), "ranges.depth.*integer"),
        (Regressor(Ridge(), ranges={"alfa": Range(0, 1)}), "alfa"),
    ],
)
def test_a_range_that_cannot_apply_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        Tuned(model, BRIEF).fit(panel_of(a=walk(0)))
