import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models.regression_panels import key, walk

from joulecast.models.auto import Auto
from joulecast.models.drivers.elasticity import Elasticity, Growth
from joulecast.models.drivers.training import TrainingData
from joulecast.models.svr import Svr


def sample_of(target, entity="a", **drivers):
    return TrainingData(
        key("y", entity), 2024, target, tuple(drivers), np.column_stack(list(drivers.values()))
    )


def elasticities(*samples, **settings):
    return Elasticity(**settings).fit_drivers(samples).summary(0).parameters["elasticities"]


def noisy(seed, years):
    x = walk(seed, years, noise=0.015)
    return sample_of(x**-0.3 * walk(seed + 500, years, 0, 0.02), str(seed), x=x)


def test_clear_evidence_overrides_the_prior():
    x, z = walk(0), walk(1, growth=0, noise=0.1)
    assert elasticities(sample_of(5 * x**1.4 * z**-0.3, x=x, z=z)) == pytest.approx(
        {"x": 1.4, "z": -0.3}, abs=0.01
    )


def test_names_and_order_do_not_matter():
    x, z = walk(0), walk(1, growth=0.01)
    y = x**0.6 * walk(2, growth=0)
    first, second = elasticities(sample_of(y, gdp=x, other=z)), elasticities(sample_of(y, gdp=z, other=x))
    assert (first["gdp"], first["other"]) == pytest.approx((second["other"], second["gdp"]))


def test_a_short_entity_borrows_from_the_panel():
    short, others = noisy(0, 8), [noisy(seed, 25) for seed in range(1, 40)]
    assert abs(elasticities(short, *others)["x"] + 0.3) < 0.15 < abs(elasticities(short)["x"] + 0.3)


def test_a_stated_prior_pulls_a_weak_estimate():
    low, high = (elasticities(noisy(0, 8), priors={"x": value})["x"] for value in (-0.5, 1.0))
    assert low + 0.4 < high < 1.0


def test_hindcasts_do_not_know_the_target_after_their_origin():
    sample = noisy(3, 25)
    changed = sample_of(np.append(sample.target[:-5], sample.target[-5:] * 1.5), x=sample.drivers[:, 0])
    before, after = (Elasticity().fit_drivers([each]).hindcast(3, 25)[0] for each in (sample, changed))
    assert np.isfinite(before[:20]).all()
    assert np.isnan(before[20:]).all()
    np.testing.assert_allclose(after[4:], before[4:])


@pytest.mark.parametrize("model", [Auto(), Svr()], ids=type)
def test_samples_lean_towards_their_baselines_together_as_they_do_alone(model):
    x = walk(0)
    samples = [noisy(1, 25), noisy(2, 25), sample_of(3 * x, x=x)]
    fitted, levels = model.fit_drivers(samples), np.array([each.target[-1] for each in samples])
    drivers = np.array([each.drivers[-1] * [[1, 1], [1.1, 0.9], [1.2, 0.8]] for each in samples])
    baselines = levels[:, None] * [[1.5], [np.nan], [1.5]] * np.ones(2)
    together = fitted.project_many(np.arange(3), levels, [drivers], baselines)
    for row, paths in enumerate(together):
        case = row, levels[row], drivers[row].T[..., None]
        alone = fitted.project(*case) if row == 1 else fitted.project_leaning(*case, baselines[row])
        np.testing.assert_array_equal(paths, alone.T)


@given(st.floats(-200, 200), st.floats(-1e4, 1e4))
def test_the_growth_scale_is_reversible_for_any_sign(shift, value):
    scale = Growth.of(walk(0) + shift)
    assert scale.undo(scale(np.array(value))) == pytest.approx(value, abs=1e-8)
