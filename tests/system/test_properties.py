"""What must hold on every path of any system, under any scenario."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from panels import growing, long

FUELS = ["coal", "oil", "gas", "wind", "hydro"]
PARTS = {"energy": ["fossil", "wind", "hydro"], "fossil": ["coal", "oil", "gas"]}
DERIVED = {
    "co2": "95 * coal + 73 * oil + 56 * gas",
    "clean_share": "100 * (wind + hydro) / energy",
    "mix": "shannon(coal, oil, gas, wind, hydro)",
    "pace": "growth(energy)",
}
# Any one choice from each list goes with any from the others.
DEMAND = [{}, {"gdp": {"growth": "5%", "give_or_take": "1%"}}, {"energy": {"falls_by": "10%", "in": 2023}}]
COAL = [
    {},
    {"coal": {"reaches": 0, "in": 2022}},
    {"coal": {"growth": "-8%", "entity": "B", "replaced_by": {"oil": 2, "gas": 1}}},
    {"coal": {"below_trend": "40%", "in": 2023, "replaced_by": "hydro"}},
    {"coal": {"falls_by": "50%", "in": 2023, "entity": "Union"}},
]
WIND = [
    {},
    {"wind": {"above_trend": "40%", "in": 2023, "replaced_by": "gas"}},
    {"clean_share": {"reaches": 55, "in": 2024, "through": "wind"}},
]


def country(name, seed, ragged):
    rng = np.random.default_rng(seed)
    fuels = {
        fuel: growing(seed + place, 30, rng.uniform(-0.02, 0.02), 0.04, rng.uniform(20, 60))
        for place, fuel in enumerate(FUELS)
    }
    fossil = fuels["coal"] + fuels["oil"] + fuels["gas"]
    others = {"gdp": growing(seed + 7, 30 - ragged), "steel": growing(seed + 8)}
    return long(entity=name, **fuels, fossil=fossil, energy=sum(fuels.values()), **others)


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(0, 2), *map(st.sampled_from, (DEMAND, COAL, WIND)))
def test_sums_and_formulas_hold_and_nothing_unlinked_moves(outlook, seed, ragged, demand, coal, wind):
    history = pd.concat(country(name, seed + 10 * place, ragged) for place, name in enumerate("ABC"))
    stated = demand | coal | wind
    found = outlook(
        history,
        DERIVED,
        parts=PARTS,
        links={"energy": ["gdp"]},
        regions={"Union": ["A", "B"]},
        scenarios={"s": stated},
        horizon=2024,
    )
    names = [*FUELS, *PARTS, *DERIVED, "steel", "gdp"]
    table = found.table[found.table["year"] > 2019].set_index(["scenario", "entity", "series"]).sort_index()

    def read(scenario, entity):
        """Return each series' paths, with the central path as one more."""
        return {
            name: np.column_stack(
                [
                    found.paths(name, entity, scenario).loc[2020:],
                    table.loc[(scenario, entity, name), "forecast"],
                ]
            )
            for name in names
        }

    runs = {(s, e): read(s, e) for s in ("trend", "s") for e in ("A", "B", "C", "Union")}
    for (scenario, _), v in runs.items():
        for total, parts in PARTS.items():
            np.testing.assert_allclose(v[total], sum(v[part] for part in parts), rtol=1e-9, atol=1e-9)
        assert min(v[fuel].min() for fuel in FUELS) >= -1e-9
        np.testing.assert_allclose(v["co2"], 95 * v["coal"] + 73 * v["oil"] + 56 * v["gas"], atol=1e-6)
        np.testing.assert_allclose(v["clean_share"], 100 * (v["wind"] + v["hydro"]) / v["energy"])
        np.testing.assert_allclose(v["pace"][1:], 100 * (v["energy"][1:] / v["energy"][:-1] - 1), atol=1e-9)
        assert ((v["mix"] >= 0) & (v["mix"] <= np.log(5) + 1e-9)).all()
        for name in [*FUELS, *PARTS, "gdp"]:
            added = runs[scenario, "A"][name] + runs[scenario, "B"][name]
            np.testing.assert_allclose(runs[scenario, "Union"][name], added, rtol=1e-9, atol=1e-9)
    for entity in "ABC":
        for name in {"steel", "gdp"} - stated.keys():
            np.testing.assert_array_equal(runs["s", entity][name], runs["trend", entity][name])
    if all("entity" in each for each in stated.values()):
        np.testing.assert_array_equal(runs["s", "C"]["co2"], runs["trend", "C"]["co2"])
    if "clean_share" in stated:
        missed = {each.key.entity: each.reached for each in found.missed_goals["s"]}  # what is built stays
        np.testing.assert_allclose(runs["s", "C"]["clean_share"][-1, -1], missed.get("C", 55))
    *paths, centre = runs["s", "A"]["co2"][-1]
    low, high = np.quantile(paths, [0.1, 0.9], method="nearest")
    bands = table.loc[("s", "A", "co2"), ["lo80", "hi80"]].iloc[-1]
    np.testing.assert_allclose(bands, [min(low, centre), max(high, centre)])
