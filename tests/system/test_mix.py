"""What each source does in a mix, mostly on series that stand still, so that it can be done by hand."""

import numpy as np
import pytest
from panels import growing, long

import joulecast
from joulecast.core.errors import InputError

MIX = {"coal": 40, "gas": 20, "nuclear": 15, "hydro": 5, "wind": 15, "solar": 5}
SHARE = {"renewable_share": "100 * (hydro + wind + solar) / power"}


def fitted(levels, total="power", derived=None, unit="TWh", **study):
    """Fit a mix on 2005-2024. A level that is one number is the same in every year."""
    series = {name: np.broadcast_to(level, 20).astype(float) for name, level in levels.items()}
    data = {
        "files": [long(2005, **series, **{total: sum(series.values())}).assign(unit=unit)],
        "derived": derived or {},
    }
    return joulecast.fit({"data": data, "parts": {total: list(levels)}, "horizon": 2034, **study})


def table(model, **stated):
    answer = model.what_if(scenarios={"s": stated} if stated else {})
    lines = answer["forecast"].query("scenario == @name", local_dict={"name": "s" if stated else "trend"})
    return lines.pivot(index="year", columns="series", values="forecast")


def reaches(value=0, **more):
    return {"reaches": value, "in": 2030, **more}


@pytest.fixture(scope="module")
def still():
    return fitted(MIX, derived=SHARE)


@pytest.mark.parametrize(
    ("stated", "changes"),
    [
        ({"coal": reaches()}, {"coal": -40, "gas": 20, "wind": 15, "solar": 5}),
        ({"coal": reaches(replaced_by="nuclear")}, {"coal": -40, "nuclear": 40}),
        (
            {"coal": reaches(replaced_by=["wind", "gas"]), "wind": reaches(35)},
            {"coal": -40, "wind": 20, "gas": 20},
        ),
        ({"coal": reaches(), "gas": reaches()}, {"coal": -40, "gas": -20, "wind": 45, "solar": 15}),
        (
            {"coal": reaches(), "gas": {"at_most": 24, "in": 2030}},
            {"coal": -40, "gas": 4, "wind": 27, "solar": 9},
        ),
        ({"gas": {"at_most": 30, "in": 2030}}, {}),
        ({"gas": {"at_least": 30, "in": 2030}}, {"gas": 10, "coal": -10}),
        ({"wind": reaches(45)}, {"wind": 30, "coal": -20, "gas": -10}),
        ({"wind": reaches(95)}, {"wind": 80, "coal": -40, "gas": -20, "power": 20}),
        ({"power": reaches(116)}, {"power": 16, "coal": 8, "gas": 4, "wind": 3, "solar": 1}),
        ({"power": reaches(70)}, {"power": -30, "coal": -20, "gas": -10}),
        ({"power": reaches(110, through="hydro")}, {"power": 10, "hydro": 10}),
        ({"power": reaches(94, through="hydro")}, {"power": -6, "coal": -4, "gas": -2}),
        ({"gas": reaches(30, replaced_by="wind")}, {"gas": 10, "wind": -10}),
        ({"renewable_share": reaches(55)}, {"wind": 22.5, "solar": 7.5, "coal": -20, "gas": -10}),
        (
            {"renewable_share": reaches(55), "solar": reaches(17)},
            {"wind": 18, "solar": 12, "coal": -20, "gas": -10},
        ),
        (
            {"renewable_share": reaches(50), "power": {"adds": {2026: 20}}},
            {"power": 20, "wind": 26.25, "solar": 8.75, "coal": -10, "gas": -5},
        ),
        ({"renewable_share": {"at_least": 20, "in": 2030}}, {}),
        (
            {"renewable_share": {"at_least": 31, "in": 2030}},
            {"wind": 4.5, "solar": 1.5, "coal": -4, "gas": -2},
        ),
        ({"nuclear": {"adds": {2027: 3, 2029: 12}}}, {"nuclear": 12, "coal": -8, "gas": -4}),
        ({"nuclear": {"adds": {2027: -8}}}, {"nuclear": -8, "coal": 4, "gas": 2, "wind": 1.5, "solar": 0.5}),
        ({"power": {"adds": {2030: "6%", 2031: 0}}}, {"power": 6, "coal": 4, "gas": 2}),
        ({"power": {"adds": {2030: "5%", 2031: 0}, "through": "gas"}}, {"power": 5, "gas": 5}),
    ],
)
def test_who_answers_a_scenario(still, stated, changes):
    found = table(still, **stated).loc[2030]
    expected = {name: level + changes.get(name, 0) for name, level in (MIX | {"power": 100}).items()}
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)


def test_each_addition_replaces_the_one_before_and_nothing_comes_before_the_first(still):
    nuclear = table(still, nuclear={"adds": {2027: 9, 2029: 28}})["nuclear"]
    assert nuclear.loc[:2030].tolist() == [15, 15, 24, 24, 43, 43]
    after = table(still, power={"adds": {2027: "5%", 2028: 0}}).loc[2028:]
    np.testing.assert_allclose(after, table(still).loc[2028:])


def test_a_bound_runs_in_a_straight_line_and_is_held(still):
    assert table(still, coal={"at_most": 10, "in": 2030})["coal"].tolist() == pytest.approx(
        [35, 30, 25, 20, 15, 10, 10, 10, 10, 10]
    )


def test_built_plant_wins_over_a_goal_and_the_run_says_so(still):
    with pytest.warns(UserWarning, match="power .* is 40.* in 2030, and not 30"):
        (miss,) = still.what_if(scenarios={"s": {"power": reaches(30)}}).outlook.missed_goals["s"]
    assert (miss.year, miss.goal, miss.reached) == pytest.approx((2030, 30, 40))
    with pytest.warns(UserWarning, match="renewable_share"):
        (miss,) = still.what_if(scenarios={"s": {"renewable_share": reaches(95)}}).outlook.missed_goals["s"]
    assert miss.reached == pytest.approx(85)


@pytest.mark.parametrize(
    "stated",
    [
        {"gas": {"at_least": 150, "in": 2030}, "power": reaches(100)},
        {"power": {"at_most": 50, "in": 2030}, "coal": reaches(60)},
    ],
)
def test_a_bound_that_contradicts_another_statement_is_refused(still, stated):
    with pytest.raises(InputError, match=r"cannot be .* with what is stated for .*Change one"):
        still.what_if(scenarios={"s": stated})


def test_a_surplus_is_exported_and_net_imports_otherwise_keep_their_forecast():
    model = fitted({"gas": 30, "wind": 60, "net_imports": 10}, "power_demand")
    assert table(model, gas=reaches()).loc[2030, ["wind", "net_imports"]].tolist() == pytest.approx([90, 10])
    found = table(model, wind=reaches(120)).loc[2030]
    assert found[["gas", "net_imports", "power_demand"]].tolist() == pytest.approx([0, -20, 100])


def test_outside_power_oil_answers_only_after_the_rest():
    model = fitted({"coal": 30, "oil": 50, "gas": 20}, "energy", unit="PJ")
    assert table(model, coal=reaches()).loc[2030, ["oil", "gas"]].tolist() == pytest.approx([50, 50])
    assert table(model, coal=reaches(), gas=reaches(25)).loc[2030, "oil"] == pytest.approx(75)


def test_a_source_at_zero_stays_there_unless_nothing_else_can_meet_a_scenario():
    model = fitted({"coal": 60, "gas": 0, "nuclear": 40, "wind": 0, "solar": 0})
    assert table(model, coal=reaches()).loc[2030, ["gas", "wind", "solar"]].tolist() == pytest.approx(
        [0, 30, 30]
    )


def test_a_source_at_zero_takes_its_part_when_it_is_named():
    model = fitted({"coal": 60, "nuclear": 0, "wind": 40})
    found = table(model, power=reaches(120, through=["nuclear", "wind"])).loc[2030]
    assert found[["nuclear", "wind"]].tolist() == pytest.approx([10, 50])


def test_reactors_that_replace_coal_keep_running_when_the_coal_would_have_gone():
    model = fitted(
        {"coal": np.linspace(97, 40, 20), "gas": np.linspace(43, 100, 20), "nuclear": 10}, forecaster="drift"
    )
    assert table(model, coal=reaches(replaced_by="nuclear"))["nuclear"].is_monotonic_increasing


def test_a_dry_year_is_met_by_imports_and_builds_or_closes_nothing():
    model = fitted({"hydro": 100, "wind": 20, "net_imports": -20}, "power_demand")
    answer = model.what_if({"s": {"hydro": {"adds": {2030: "-20%", 2031: 0}}}})
    found = answer["forecast"].query("scenario == 's' and year == 2030").set_index("series")["forecast"]
    assert found[["wind", "net_imports"]].tolist() == pytest.approx([20, 0])
    assert answer["capacity"].groupby("series")["capacity"].std().max() < 1e-9


def test_a_stated_inner_total_holds_beside_a_goal_or_an_addition():
    levels = {"gas": 50, "nuclear": 10, "wind": 30, "power": 90, "net_imports": 10, "power_demand": 100}
    frame = long(2005, **{name: np.full(20, level) for name, level in levels.items()}).assign(unit="TWh")
    parts = {"power_demand": ["power", "net_imports"], "power": ["gas", "nuclear", "wind"]}
    data = {"files": [frame], "derived": {"share": "100 * wind / power_demand"}}
    model = joulecast.fit({"data": data, "parts": parts, "horizon": 2030})
    shown = ["gas", "wind", "net_imports"]
    assert table(model, power=reaches(110), share=reaches(80)).loc[2030, shown].tolist() == pytest.approx(
        [20, 80, -10]
    )
    found = table(model, power=reaches(90), nuclear={"adds": {2028: 5}}).loc[2030, shown]
    assert found.tolist() == pytest.approx([45, 30, 10])
    assert table(model, share=reaches(95)).loc[2030, shown].tolist() == pytest.approx([0, 95, -5])


def test_new_wind_and_new_demand_offset_each_other_before_any_fuel_answers():
    levels = {"coal": 20, "gas": 20, "wind": 50, "power": 90, "net_imports": 10, "power_demand": 100}
    frame = long(2005, **{name: np.full(20, level) for name, level in levels.items()}).assign(unit="TWh")
    parts = {"power_demand": ["power", "net_imports"], "power": ["coal", "gas", "wind"]}
    model = joulecast.fit({"data": frame, "parts": parts, "horizon": 2030})
    found = table(model, wind=reaches(100), power_demand=reaches(140), coal={"reaches": 0, "in": 2124})
    assert found.loc[2030, ["coal", "gas"]].tolist() == pytest.approx([15, 15], abs=0.5)


def test_a_floor_on_wind_holds_when_fossil_power_has_run_out():
    model = fitted({"gas": 5, "wind": np.linspace(1, 20, 20), "solar": np.linspace(1, 20, 20), "hydro": 55})
    assert table(model, wind={"at_least": 90, "in": 2030}).loc[2030, "wind"] == pytest.approx(90)


def test_hydro_meets_a_rise_only_where_it_is_nearly_all():
    assert table(fitted({"hydro": 100, "gas": 0}), power=reaches(120)).loc[2030, "hydro"] == pytest.approx(
        120
    )
    assert table(fitted({"hydro": 70, "gas": 30}), power=reaches(120)).loc[2030, "hydro"] == pytest.approx(70)


def test_a_balance_beside_production_takes_the_whole_gap():
    model = fitted(
        {"gas_production": np.linspace(90, 52, 20), "gas_net_imports": np.linspace(10, 48, 20)},
        "gas_use",
        forecaster="drift",
    )
    assert table(model).loc[2030].tolist() == pytest.approx([60, 40, 100])
    assert table(model, gas_use=reaches(30)).loc[2030].tolist() == pytest.approx([-10, 40, 30])
    assert table(model, gas_production=reaches(5)).loc[2030].tolist() == pytest.approx([95, 5, 100])


def test_emissions_are_the_sum_of_their_parts_unless_their_total_is_stated():
    parts = {"co2_coal": growing(1, 20, -0.05), "co2_oil": growing(2, 20, 0.03)}
    model = fitted(parts, "co2", unit="Mt")
    trend, alone = table(model), joulecast.forecast(long(2005, **parts), 2034)
    np.testing.assert_allclose(trend[list(parts)].T.to_numpy().ravel(), alone["forecast"])
    np.testing.assert_allclose(
        table(model, co2_coal=reaches()).loc[2030:, "co2"], trend.loc[2030:, "co2_oil"]
    )
    halved = table(model, co2={"below_trend": "50%", "in": 2030})
    np.testing.assert_allclose(halved.loc[2030:], trend.loc[2030:] / 2)


def test_sectors_share_a_gap_by_their_size():
    model = fitted({"homes": 60, "industry": 30, "transport": 10}, "energy")
    assert table(model, energy=reaches(50)).loc[2030, ["homes", "industry"]].tolist() == pytest.approx(
        [30, 15]
    )
    assert table(model, homes=reaches(40)).loc[2030, ["industry", "transport"]].tolist() == pytest.approx(
        [45, 15]
    )


def taking_off(last):
    return last * 1.25 ** np.arange(-19.0, 1)


@pytest.mark.parametrize("forecaster", ["auto", "drift", "ets"])
def test_solar_displaces_fossil_power_and_not_dams_or_reactors(forecaster):
    hydro, nuclear = 350 + 15 * np.cos(2.0 * np.arange(20)), 33 + np.sin(np.arange(20.0))
    solar = taking_off(60)
    levels = {"hydro": hydro, "nuclear": nuclear, "solar": solar, "gas": 560 - hydro - nuclear - solar}
    trend = table(fitted(levels, forecaster=forecaster, horizon=2050))
    assert trend["hydro"].min() > 290 and trend["nuclear"].min() > 28
    assert trend["solar"].is_monotonic_increasing and trend.loc[2050, "gas"] < levels["gas"][-1]


def test_a_first_reactor_does_not_take_off_and_a_programme_fades():
    first = np.r_[np.zeros(15), 2, 10, 20, 28, 32]
    model = fitted({"nuclear": first, "gas": np.linspace(80, 150, 20) - first}, horizon=2050)
    assert table(model)["nuclear"].max() <= 32
    additions = table(fitted({"nuclear": np.linspace(20, 400, 20), "coal": 5000}))["nuclear"].diff().dropna()
    np.testing.assert_allclose(additions, 20 * 0.9 ** np.arange(2, 11))


def test_emission_weights_stay_near_the_fuels_factor_so_gas_emits_more_than_wind():
    power = {
        "coal": growing(1, 20, -0.02, 0.05),
        "gas": growing(2, 20, 0.05, 0.05, 10),
        "wind": taking_off(25),
    }
    emitted = {
        "co2_coal": 1.4 * power["coal"] + 60,
        "co2_gas": 0.2 * power["gas"] + 30,
        "co2_oil": growing(3, 20),
    }
    frames = [
        long(2005, **power, power=sum(power.values())).assign(unit="TWh"),
        long(2005, **emitted, co2=sum(emitted.values())).assign(unit="Mt"),
    ]
    study = {"parts": {"power": list(power), "co2": list(emitted)}, "horizon": 2034}
    model = joulecast.fit({"data": frames, "links": {"co2_coal": ["coal"], "co2_gas": ["gas"]}, **study})
    trend, by_gas, by_wind = (
        table(model, **s).loc[2030]
        for s in ({}, *({"coal": reaches(replaced_by=n)} for n in ("gas", "wind")))
    )
    assert (trend["co2"] - by_wind["co2"]) / trend["coal"] == pytest.approx(1.1, abs=0.05)  # and not 1.4
    assert (by_gas["co2"] - by_wind["co2"]) / trend["coal"] == pytest.approx(0.36, abs=0.03)  # and not 0.2


@pytest.mark.parametrize("years_open", [1, 2, 3, 4])
@pytest.mark.parametrize("older_dams", [0, 10])
def test_a_new_dam_is_not_taken_for_a_wet_year(years_open, older_dams):
    hydro = older_dams + 30.0 * (np.arange(20) >= 20 - years_open)
    trend = table(fitted({"hydro": hydro, "gas": 100 - hydro}))
    assert trend["hydro"].between(0.75 * older_dams + 30 - 1e-9, older_dams + 31.5).all()


@pytest.mark.parametrize(
    ("hydro", "below"),
    [(np.resize([30.0, 20.0, 25.0, 20.0, 30.0], 20), 26), (np.r_[np.full(19, 24), 30], 26.5)],
)
def test_a_wet_year_does_not_last(hydro, below):
    assert table(fitted({"hydro": hydro, "gas": 100 - hydro})).loc[2034, "hydro"] < below
