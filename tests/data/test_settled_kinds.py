"""Kinds as a study states them and a run shows them."""

import numpy as np
import pandas as pd
import pytest

import joulecast
from joulecast.core.errors import InputError
from joulecast.core.kinds import Kind
from joulecast.core.panel import Key, Panel
from joulecast.data.frames import to_panel
from joulecast.data.load import load
from joulecast.data.regions import with_regions
from joulecast.data.stored import table_from_csv, table_to_csv
from joulecast.studies.config.loader import load_study

YEARS = np.arange(2010, 2025)
WOBBLE = np.random.default_rng(0).normal(0, 0.3, (3, len(YEARS)))
FALLING = np.linspace(30, 2, len(YEARS)) + WOBBLE[0]
QUICK = {"split": {"name": "rolling", "origins": 1}}


@pytest.fixture
def table(tmp_path):
    def written(*frames):
        pd.concat(pd.DataFrame({"year": YEARS, **each}) for each in frames).to_csv(
            tmp_path / "t.csv", index=False
        )
        return tmp_path / "t.csv"

    return written


def test_a_stated_kind_sets_the_limits_and_is_listed(table):
    path = table({"Flux (TWh)": FALLING, "Importations nettes": FALLING, "coal": FALLING})
    result = joulecast.run(path, kinds={"flux": "balance"}, **QUICK)
    ends = result["forecast"].groupby("series")["forecast"].last()
    assert ends["Flux (TWh)"] < 0 and ends["Importations nettes"] < 0 <= ends["coal"]
    assert result["series"].fillna("").to_numpy().tolist() == [
        ["Flux (TWh)", "TWh", "", "balance", "kinds"],
        ["Importations nettes", "", "", "balance", "name"],
        ["coal", "", "coal", "amount", "name"],
    ]
    assert list(result["series"]) == ["series", "unit", "source", "measure", "known_from"]


def test_a_stated_kind_decides_what_is_suspect(table):
    path = table({"flux": np.where(YEARS == 2018, -1, 1) * (20 + WOBBLE[1])})
    assert load(load_study(path).data).suspects[0].year == 2018
    assert not load(load_study(path, kinds={"flux": "balance"}).data).suspects


@pytest.mark.parametrize(
    ("kinds", "said"),
    [
        ({"coal": "sollar"}, "kinds.coal: Unknown kind 'sollar'. Did you mean 'solar'. Give a source"),
        ({"coal": ["wind", "solar"]}, "one of each"),
        ({"coal": []}, "one of each"),
        ({"cola": "wind"}, "kinds: Unknown series 'cola'. Did you mean 'coal'"),
    ],
)
def test_a_wrong_kind_is_refused_with_its_cure(table, kinds, said):
    with pytest.raises(InputError, match=said):
        joulecast.run(table({"coal": FALLING}), kinds=kinds)


@pytest.mark.parametrize("price", ["Brent", "Marker"])
def test_a_region_neither_sums_a_price_nor_leads_with_it(table, price):
    frames = [
        {"country": name, price: 80 + 9 * WOBBLE[0], "energy": 50 + WOBBLE[row]}
        for row, name in enumerate("AB")
    ]
    result = joulecast.run(table(*frames), regions={"Both": ["A", "B"]}, **QUICK)
    assert set(result["forecast"].query("entity == 'Both'")["series"]) == {"energy"}
    assert price not in result.answer[0]


def test_values_decide_where_nothing_else_does():
    panel = to_panel(pd.DataFrame({"year": YEARS, "x": WOBBLE[0], "y": FALLING}))
    assert (panel.kind("x").measure, panel.kind("x").known_from) == ("balance", "values")
    assert panel.kind("y").known_from == "default"


def test_a_kind_survives_a_new_name():
    assert (
        to_panel(pd.DataFrame({"year": YEARS, "coal": FALLING})).renamed({"wind": "coal"}).kind("wind").source
        == "coal"
    )


def split_union(**others):
    rows = {
        Key("Old", "energy"): np.where(YEARS <= 2016, 3.0, np.nan),
        Key("New", "energy"): np.where(YEARS >= 2016, 2.0, np.nan),
    }
    rows |= {Key(entity, name): values for name, values in others.items() for entity in ("Old", "New")}
    return with_regions(Panel.of(rows, 2010, np.array([*rows.values()])), {"All": ["Old", "New"]}, {})


def test_a_region_of_a_union_and_its_successor_is_refused():
    with pytest.raises(InputError, match=r"regions\.All: .*Old has 2010-2016 and New has 2016-2024"):
        split_union()


def test_one_series_that_the_members_hardly_share_is_left_out():
    regions = split_union(gdp=FALLING)
    assert (regions.summed, list(regions.disjoint)) == ({Key("All", "gdp")}, [Key("All", "energy")])


def test_a_title_tells_a_kind_and_is_stored_with_the_data(tmp_path):
    (tmp_path / "t.csv").write_text("Installed capacity\n,2021,2022,2023\nWind,1,2,3\nSolar,2,3,4\n")
    spec = load_study(tmp_path / "t.csv").data
    dataset = load(spec)
    again = load(spec, table_from_csv(table_to_csv(dataset.table)))
    assert dataset.panel.kind("Wind") == again.panel.kind("Wind") == Kind("capacity", "wind", "name, title")
    assert dataset.fingerprint == again.fingerprint


def test_a_formula_finds_a_column_without_its_unit(table):
    path = table({"Coal (TWh)": FALLING, "gas (GWh)": 1000.0, "oil (TWh)": 1.0, "oil (Mt)": 1.0})
    panel = load(load_study(path, **{"data.derived": {"both": "coal + gas"}}).data).panel
    assert panel.select(["both"]).values[0] == pytest.approx(FALLING + 1)
    with pytest.raises(InputError, match=r"derived\.x: The series 'oil' could be"):
        load(load_study(path, **{"data.derived": {"x": "2 * oil"}}).data)


def test_a_stock_may_use_a_formula_and_be_used_by_one(table):
    derived = {"ev_sales": "sales * share / 100", "ev_power": "2 * ev_fleet"}
    stocks = {"ev_fleet": {"inflow": "EV_sales", "life": 2}}
    study = load_study(table({"sales": 10.0, "share": 30.0}), stocks=stocks, **{"data.derived": derived})
    panel = load(study.data).panel
    assert panel.select(["ev_power"]).values[0, -1] == pytest.approx(2 * 3 * 2)
    assert panel.kind("ev_fleet").source == "technology"


@pytest.mark.parametrize(
    ("stock", "inflow", "said"),
    [
        ("fleet", "sails", "stocks.fleet.inflow: Unknown series 'sails'. Did you mean 'sales"),
        ("fleet", "fleet", "fleet needs fleet"),
        ("plant", "output", "TWh and GW measure different things"),
    ],
)
def test_a_stock_that_cannot_be_is_refused(table, stock, inflow, said):
    path = table({"sales": 1.0, "output (TWh)": 1.0, "plant (GW)": 1.0})
    with pytest.raises(InputError, match=said):
        load(load_study(path, stocks={stock: {"inflow": inflow, "life": 5}}).data)
