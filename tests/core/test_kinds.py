import numpy as np
import pytest

from joulecast.core.kinds import MEASURES, SOURCES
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


NAMES = {
    "coal amount": "Lignite; hard_coal; Steinkohle; Braunkohlen; 原煤; Carbón; Charbon; Carvão mineral; "
    "石炭; Coke oven gas",
    "gas amount": "Natural gas; LNG; Erdgas; 天然气消费量; Gás natural; Gaz naturel; 天然ガス; "
    "Ciclo combinado",
    "oil amount": "Gas oil; Natural gas liquids; Mineralöle; 煤油; Petróleo; Fioul; 石油; "
    "Liquefied petroleum gas",
    "fossil amount": "Other fossil; Oil and gas; Erdöl und Erdgas; Thermique à combustible fossile; 火力; "
    "Thermal",
    "wind amount": "Offshore wind; Windkraft an Land; Eólica; eolien; 風力; Renewables|Wind; Wind @ Mtoe",
    "solar amount": "solar growth case; PV; Solar thermal; Photovoltaik; 光伏; Solaire; 太陽光; "
    "Solar térmica",
    "renewables amount": "Wind and solar; Non-hydro renewables; Renewables excl. hydro; "
    "Erneuerbare Energien; 可再生能源",
    "hydro amount": "Hydro; Wasserkraft; Hidráulica; Hydraulique; Hydro excluding pumped storage; "
    "Renewable hydro",
    "nuclear amount": "Nuclear; Kernenergie; Nucléaire; 原子力",
    "bioenergy amount": "Biogas; Landfill gas; Charcoal; Biomasse; Carvão vegetal; 生物质; バイオマス; "
    "Biodiesel",
    "other_renewables amount": "other_renewables; Geothermal and biomass; Otras renovables; "
    "Sonstige Erneuerbare",
    "technology amount": "electric_cars; ev_stock; Wärmepumpen; 新能源汽车销量; Heat pumps; "
    "Voitures électriques",
    "technology share": "electric_share; ev_sales_share; Heat pumps @ %; 新能源汽车渗透率",
    "coal generation": "gen_coal_twh; coal_electricity; 煤电; Bruttostromerzeugung aus Braunkohle; "
    "Electricity from coal",
    "hydro generation": "Hydropower; Hydro @ TWh; 水电; 水力発電; Generación hidroeléctrica; "
    "Production hydraulique",
    "coal production": "coal_production; 原煤产量; Steinkohleförderung; Producción de carbón",
    "wind capacity": "capacity_wind; Wind @ GW; wind_gw; 风电装机容量; Installierte Leistung Wind; "
    "Potencia eólica",
    "coal emissions": "co2_coal; Coal @ Mt CO2; 煤炭二氧化碳排放; Émissions du charbon",
    "emissions": "Greenhouse gas emissions; Treibhausgase; Gaz à effet de serre; 温室効果ガス排出量; "
    "Carbon emissions",
    "renewables share": "renewable_share; Anteil erneuerbarer Energien; Part des renouvelables; "
    "Renewables @ PC",
    "balance": "Importations nettes; Importaciones netas; Nettostromimporte; 净进口; 純輸入; "
    "Importações líquidas; Saldo",
    "average": "Brent; Strompreis; Prix de l'électricité; 电价; CO2 per capita; Carbon intensity; Wind speed",
    "change": "GDP growth @ %; Temperature anomaly; Wirtschaftswachstum; Croissance du PIB; 同比增长",
    "amount": "Hydrogen; Wasserstoff; Non-fossil; 非化石能源; Nicht erneuerbare; Low-carbon; Other; "
    "Pumped hydro; Palm oil; Windows; Coal mining; Nuclear and renewables; Crude steel; Energy @ Mtoe; "
    "Use (tonnes of coal equivalent); Peak load @ GW; Waste generation; Steel production; "
    "Purchasing power; Electricity; 能源消费总量(万吨标准煤)",
}


@pytest.mark.parametrize("expected", NAMES)
def test_the_names_of_real_statistics(expected):
    found = {name: str(kind_of(name)) for name in NAMES[expected].split("; ")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    "written",
    [
        "New wind capacity @ GW",
        "Newly installed solar @ MW",
        "Nuclear capacity under construction @ GW",
        "Solar manufacturing capacity @ GW",
        "Coal mine capacity @ Mt",
        "Oil refinery capacity @ kb/d",
        "LNG regasification capacity @ bcm",
        "Gas storage capacity @ TWh",
    ],
)
def test_only_plant_in_place_is_the_capacity_of_a_source(written):
    # Generation would be forecast from it.
    kind = kind_of(written)
    assert not (kind.source and kind.measure == "capacity")
    assert kind.additive
    assert str(kind_of("New Zealand wind capacity @ GW")) == "wind capacity"


def proposed(units, **more):
    measures = {name: unit if isinstance(unit, Measure) else Measure(unit) for name, unit in units.items()}
    return {name: (str(kind), kind.known_from) for name, kind in propose_kinds(measures, **more).items()}


def test_a_fuel_in_watt_hours_is_generation_only_in_a_power_table():
    assert proposed({"coal": "TWh", "gas": "TWh"})["coal"] == ("coal amount", "name")
    assert proposed({"coal": "TWh", "wind": "TWh"})["coal"] == ("coal generation", "name, table")
    units = dict.fromkeys(["coal", "wind", "primary_energy"], "TWh")
    kinds = proposed(units, parts={"primary_energy": ["coal", "wind"]})
    assert {kinds["coal"][0], kinds["wind"][0]} == {"coal amount", "wind amount"}


@pytest.mark.parametrize(
    ("total", "measure"),
    [
        ("power_demand", "generation"),
        ("co2", "emissions"),
        ("energy_production", "production"),
        ("x", "amount"),
    ],
)
def test_a_total_says_what_its_parts_are(total, measure):
    kinds = proposed(
        dict.fromkeys([total, "coal", "gas", "other"], ""), parts={total: ["coal", "gas", "other"]}
    )
    assert (kinds["coal"][0], kinds["other"][0]) == (f"coal {measure}", measure)


def test_subtotals_and_their_parts_share_a_source_but_sectors_have_none():
    parts = {"all": ["burnt", "wind"], "burnt": ["coal", "gas"], "wind": ["onshore", "offshore"]}
    parts |= {"oil": ["road", "air"], "electricity": ["homes", "industry"]}
    kinds = proposed(dict.fromkeys([*parts, *(p for own in parts.values() for p in own)], ""), parts=parts)
    assert (kinds["burnt"], kinds["onshore"]) == (("fossil amount", "parts"), ("wind amount", "total"))
    assert kinds["road"] == kinds["homes"] == kinds["all"] == ("amount", "default")


def test_a_title_with_one_measure_tells_that_of_its_sources():
    titled = {"Wind": Measure(title="Installed capacity"), "Population": Measure(title="Installed capacity")}
    assert proposed(titled) == {"Wind": ("wind capacity", "name, title"), "Population": ("amount", "default")}
    assert proposed({"Coal": Measure(title="Energy use and emissions")})["Coal"][0] == "coal amount"


def test_what_is_stated_wins_and_the_rest_is_still_guessed():
    stated = {"Lot 7": ["solar"], "Wind Hellas": ["none"], "coal_price": ["amount"]}
    assert proposed({"Lot 7": "GW", "Wind Hellas": "", "coal_price": ""}, stated=stated) == {
        "Lot 7": ("solar capacity", "kinds, unit"),
        "Wind Hellas": ("amount", "kinds"),
        "coal_price": ("coal amount", "name, kinds"),
    }


def test_any_text_gets_a_valid_kind_whatever_its_case():
    random = np.random.default_rng(0)
    words = [word for names in NAMES.values() for word in names.replace(";", "").split()] + [
        "",
        "*",
        "(",
        "\0",
    ]
    for _ in range(300):
        name = " ".join(random.choice(words, random.integers(5)))
        kind = kind_of(name)
        assert kind.measure in MEASURES and kind.source in ("", *SOURCES)
        assert kind_of(name.upper()) == kind
