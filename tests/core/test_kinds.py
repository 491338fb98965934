import pytest

from joulecast.core.kinds_proposal import propose_kinds
from joulecast.core.panel import Measure


def kind_of(written):
    name, _, unit = written.partition(" @ ")
    return propose_kinds({name: Measure(unit)})[name]


@pytest.mark.parametrize(
    "written",
    [
        "coal",
        "population",
        "Net imports @ TWh",
        "Oil production @ kb/d",
        "Emissions|CO2 @ Mt CO2/yr",
        "Oil demand @ thousand barrels per day",
        "GDP at constant prices @ bn EUR",
        "GDP @ bn USD, 2015 prices",
        "Energy efficiency investment @ bn USD",
        "Coal/peat generation",
        "permits",
    ],
)
def test_amounts_add_up(written):
    assert kind_of(written).additive


@pytest.mark.parametrize(
    "written",
    [
        "low_carbon_share_elec",
        "Renewables @ %",
        "gdp_growth_pct",
        "energy_per_gdp",
        "gdpPerCapita",
        "household_consumption_pc",
        "Brent @ USD/bbl",
        "brent_price",
        "energy_intensity",
        "Output @ 2015=100",
        "reserve_production_ratio",
        "energy_efficiency",
        "Use @ kWh per person per year",
        "人均能源消费",
    ],
)
def test_averages_do_not(written):
    assert not kind_of(written).additive


def test_shares_are_parts_of_a_whole():
    shares = ["clean_share", "Renewables @ %", "Access (% of population)", "wind capacity factor", "煤炭比重"]
    others = [
        "GDP growth @ %",
        "Self-sufficiency @ %",
        "CO2 @ % of 1990",
        "share price",
        "shared_grid",
        "coal",
    ]
    assert [each for each in shares + others if kind_of(each).measure == "share"] == shares


def test_balances_and_changes_can_be_negative():
    signed = ["Net imports", "net_elec_imports_twh", "netExports", "Trade balance", "Stock change", "净进口"]
    signed += ["GDP growth @ %", "Imports, net", "Net GHG emissions", "LULUCF"]
    others = ["elec_net_generation_twh", "Net capacity", "imports", "Energy balance: coal", "Internet users"]
    assert [each for each in signed + others if kind_of(each).can_be_negative] == signed
