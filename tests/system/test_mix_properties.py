"""What an analyst expects of any power mix, on every path."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from panels import growing, long

import joulecast

FOSSIL, FIRM, GROWING = ["coal", "gas"], ["hydro", "nuclear"], ["wind", "solar"]
SOURCES = [*FOSSIL, *FIRM, *GROWING]
SCENARIOS = {
    "exit": {"coal": {"reaches": 0, "in": 2032}},
    "boom": {name: {"above_trend": "50%", "in": 2032} for name in GROWING},
    "demand": {"power": {"above_trend": "30%", "in": 2032}},
    "thrift": {"power": {"below_trend": "30%", "in": 2032}},
    "goal": {"share": {"at_least": 60, "in": 2032}},
}


def random_mix(seed):
    random = np.random.default_rng(seed)
    rates = (
        dict.fromkeys(FOSSIL, (-0.06, 0.05))
        | dict.fromkeys(FIRM, (-0.01, 0.03))
        | dict.fromkeys(GROWING, (0.05, 0.35))
    )
    mix = {
        name: growing(seed + place, 20, random.uniform(*rates[name]), 0.06)
        for place, name in enumerate(SOURCES)
    }
    mix = {name: values * random.uniform(5, 60) / values[-1] for name, values in mix.items()}
    closed = random.choice(["gas", "nuclear", "none"])
    return {name: values * (np.arange(20) < 17) if name == closed else values for name, values in mix.items()}


@settings(max_examples=12)
@given(st.integers(0, 9999), st.sampled_from(["auto", "auto", "drift", "theta"]))
def test_the_rules_of_a_mix_hold_on_every_path(seed, forecaster):
    past = random_mix(seed)
    derived = {"share": "100 * (hydro + wind + solar) / power", "fossil": "coal + gas"}
    data = {"files": [long(2005, **past, power=sum(past.values()))], "derived": derived}
    study = {"data": data, "parts": {"power": SOURCES}, "horizon": 2036, "forecaster": forecaster}
    answer = joulecast.fit(study).what_if(SCENARIOS)
    paths = {
        scenario: {
            name: answer.paths(name, scenario=scenario).to_numpy() for name in [*SOURCES, "power", "fossil"]
        }
        for scenario in ("trend", *SCENARIOS)
    }
    trend, tiny = paths["trend"], 1e-7
    assert trend["hydro"].min() >= 0.75 * past["hydro"][-10:].min() - tiny
    assert trend["nuclear"].max() <= 3 * past["nuclear"].max()
    for scenario, mix in paths.items():
        np.testing.assert_allclose(sum(mix[name] for name in SOURCES), mix["power"])
        for name in SOURCES:
            assert mix[name].min() >= 0 and (past[name][-1] > 0 or mix[name].max() == 0)
        for name in FIRM:
            np.testing.assert_allclose(mix[name], trend[name])
        for name in GROWING:
            built = np.maximum.accumulate(np.maximum(mix[name], past[name][-1]))
            assert (mix[name] >= 0.9 * built - tiny).all(), (scenario, name)
    assert (paths["exit"]["coal"] <= trend["coal"] + tiny).all() and not paths["exit"]["coal"][7:].any()
    gain = sum(paths["boom"][name] - trend[name] for name in GROWING)
    np.testing.assert_allclose(
        trend["fossil"] - paths["boom"]["fossil"], np.minimum(gain, trend["fossil"]), atol=1e-6
    )
    shown = (
        answer["forecast"]
        .query("scenario == 'trend' and series == 'fossil' and year == 2028")["forecast"]
        .item()
    )
    low, high = np.quantile(trend["fossil"][3], [0.35, 0.65])
    assert low - 0.01 * trend["power"][3].mean() <= shown <= high + tiny
