"""`joulecast inspect` and `joulecast init`."""

import pytest

from joulecast.app.cli import main
from joulecast.core.errors import InputError
from joulecast.data.load import load
from joulecast.data.starter import short_names
from joulecast.studies.config.loader import load_study

TABLE = """Fuel use
Country,Code,Indicator,2016,2017,2018,2019,2020
China,CHN,Coal (Mt),1,..,3,4,5
China,CHN,"${oc.env:HOME} ""#1"" {x}",2,3,4,5,6
World,WLD,Coal (Mt),5,6,7,8,9
Source: an office
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write(TABLE)


def test_inspect_gives_an_account(capsys):
    assert main(["inspect", "my.csv"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    for part in (
        "utf-8 text separated by ','): 2 series for 2 entities, 2016-2020",
        "Coal (Mt) Mt coal amount 2016-2020 2 1 ",
        "China = CHN; World = WLD",
        "years across row 2",
        "'..' read as missing",
        "row 1: titles",
        "row 6: notes",
        "Totals among the entities",
    ):
        assert part in said


def test_inspect_prints_what_was_chosen_as_csv(capsys):
    assert (
        main(["inspect", "my.csv", "--csv", "--series", "coal", "--entity", "CHN", "--years", ":2018"]) == 0
    )
    assert (
        capsys.readouterr().out
        == "entity,series,year,value\nChina,Coal (Mt),2016,1.0\nChina,Coal (Mt),2018,3.0\n"
    )


@pytest.mark.parametrize(
    "options",
    [
        ["--years", "recent"],
        ["--decimal", "x"],
        ["--entity", "Chnia"],
        ["--header-row", "99"],
        ["--year-column", "when"],
        ["--entity-column", "who"],
    ],
)
def test_bad_options_exit_with_2(options, capsys, tmp_path):
    assert main(["inspect", "my.csv", *options]) == main(["init", "my.csv", *options]) == 2
    assert capsys.readouterr().err.startswith("joulecast: ")
    assert not (tmp_path / "study.yaml").exists()


def test_the_study_from_init_still_holds_next_year(write, tmp_path):
    (tmp_path / "studies").mkdir()
    assert main(["init", "my.csv", "--entity", "China", "--output", "studies/coal.yaml"]) == 0
    write(TABLE.replace("2020\n", "2020,2021\n").replace("4,5\n", "4,5,6\n"))
    study = load_study("studies/coal.yaml")
    panel = load(study.data).panel
    assert (panel.entities, panel.series_names) == (("China",), ("coal", "oc_env_home_1_x"))
    assert (study.reference_years.first, study.reference_years.last, panel.last_year) == (2016, 2020, 2021)


def test_an_index_waits_for_each_direction(tmp_path):
    main(["init", "my.csv"])
    path = tmp_path / "study.yaml"
    before, _, index = path.read_text().partition("# index:")
    text = before + "index:" + index.replace("# indicators:", "indicators:").replace("\n#   ", "\n  ")
    path.write_text(text)
    with pytest.raises(InputError, match=r"indicators\.coal"):
        load_study(path)
    path.write_text(text.replace("better: }", "better: lower}"))
    assert len(load_study(path).indicators) == 2


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    assert main(["init", "my.csv"]) == main(["init", "my.csv", "--output", "my.csv"]) == 2
    assert ((tmp_path / "study.yaml").read_text(), (tmp_path / "my.csv").read_text()) == ("mine", TABLE)


def test_short_names_are_distinct_identifiers():
    names = [
        "GDP (current US$)",
        "GDP (constant US$)",
        "能源消费总量(万吨)",
        "2030 goal",
        "log",
        "a-b",
        "a b",
        "?",
        "CO2",
    ]
    shorts = short_names(names)
    assert list(shorts.values()) == names
    assert list(shorts)[:5] == ["gdp_current", "gdp_constant", "能源消费总量", "x2030_goal", "log_value"]
    assert all(short.isidentifier() for short in shorts)
