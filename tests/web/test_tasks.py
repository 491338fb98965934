"""What the workers do, without a browser."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import joulecast
from joulecast.app.cli import main
from joulecast.app.web.guard import Guard
from joulecast.app.web.launch import _opened
from joulecast.app.web.plain import plain, plain_error
from joulecast.app.web.shelf import DOCUMENT, FILES, Shelf, file_name
from joulecast.app.web.tasks.answer import answer
from joulecast.app.web.tasks.backtest import backtest
from joulecast.app.web.tasks.export import study_file
from joulecast.app.web.tasks.opening import from_example, from_uploads
from joulecast.app.web.tasks.reading import reading
from joulecast.core.errors import InputError

TABLE = "year,coal\n" + "".join(f"{year},{2050 - year}\n" for year in range(2010, 2025))


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "work")


@pytest.fixture
def folder(shelf):
    return shelf.folder(shelf.new())


def uploaded(folder, **files):
    names = {name.replace("_", "."): text for name, text in files.items()}
    for name, text in names.items():
        (folder / FILES / name).write_text(text)
    return from_uploads(folder, list(names))


def test_germanys_levers_suit_its_series_and_its_study_file_repeats_the_experiment(folder):
    document = from_example(folder, "germany_transition")
    levers = {each["name"]: (each["group"], each["forms"][0]) for each in answer(folder, document)["levers"]}
    assert levers["power_coal"] == ("Fuels", "ends")
    assert levers["capacity_solar"] == ("Wind and solar", "reaches")
    assert levers["power_demand"][0] == "Demand"
    assert levers["power_nuclear"] == ("New plant", "adds")
    assert levers["gas_use"] == ("Electrification", "switches")
    assert levers["gdp"] == ("Drivers", "growth")
    assert levers["population"] == ("", "growth")

    (folder / "study.yaml").write_text(study_file(folder, document)["text"], "utf-8")
    ours, shipped = (
        joulecast.fit(source).what_if(policy_targets=[])["forecast"]
        for source in (folder / "study.yaml", "germany_transition")
    )
    pd.testing.assert_frame_equal(ours, shipped)


def test_an_uploaded_study_finds_its_data_among_the_uploads_and_nowhere_else(folder, tmp_path):
    (outside := tmp_path / "private.csv").write_text(TABLE)
    assert "private.csv" in uploaded(folder, s_yaml=f"data: {outside}")["lacking"]
    document = uploaded(folder, s_yaml=f"data: {outside}", private_csv=TABLE.replace("coal", "oil"))
    assert [each["name"] for each in answer(folder, document)["levers"]] == ["oil"]


@pytest.mark.parametrize(
    ("study", "said"),
    [
        ("extends: ../../../private.yaml", "not among the files"),
        ("defaults: [../../../private.yaml]", "not among the files"),
        ("data: t.csv\nforecaster: {name: combination, members: [naive, chronos]}", "needs the network"),
        ("extends: tuner_functions", "contest"),
    ],
)
def test_an_uploaded_study_reaches_no_other_file_and_no_network(folder, tmp_path, study, said):
    (tmp_path / "private.yaml").write_text("data: china_energy")
    with pytest.raises(InputError, match=said):
        uploaded(folder, s_yaml=study, t_csv=TABLE)


@pytest.mark.parametrize("key", ["data", "data.files"])
def test_nor_does_a_document_that_was_tampered_with(folder, tmp_path, key):
    (tmp_path / "private.csv").write_text(TABLE)
    files = [{"path": "../../../private.csv"}]
    study = {"data": {"files": ["t.csv"]}} | {key: {"files": files} if key == "data" else files}
    with pytest.raises(InputError, match="only the files that were added"):
        answer(folder, {"study": study, "view": {}})


def test_a_country_that_lacks_a_source_keeps_its_mix_and_loses_no_scenario(folder):
    years = np.arange(2010, 2025)
    sources = {f"{name}_generation_twh": 10.0 + years - 2010 for name in ("coal", "gas", "hydro", "wind")}
    both = [pd.DataFrame({"country": name, "year": years, **sources}) for name in ("Poland", "Norway")]
    table = pd.concat([both[0], both[1].drop(columns="coal_generation_twh")])
    document = uploaded(folder, t_csv=table.to_csv(index=False))
    document["study"] = reading(folder, document)["study"]
    document["study"] |= answer(folder, document)["suggested"]
    document["study"]["data"]["entities"], document["view"]["scenario"] = ["Norway"], "coal_exit"
    found = answer(folder, document)
    assert (found["entity"], found["refusal"], len(found["mixes"][0]["data"]["parts"])) == ("Norway", None, 3)
    assert "no coal_generation_twh" in found["cautions"][0]
    assert "coal_generation_twh" in document["study"]["scenarios"]["coal_exit"]


def test_a_restart_takes_up_the_same_work_until_the_data_change(shelf, tmp_path):
    (table := tmp_path / "t.csv").write_text(TABLE)
    first = _opened(shelf, [str(table)])
    shelf.save(first, shelf.read(first) | {"title": "Mine"})
    assert shelf.read(_opened(Shelf(shelf.root), [str(table)]))["title"] == "Mine"
    table.write_text(f"{TABLE}2025,20\n")
    assert _opened(shelf, [str(table)]) != first
    assert sorted(each["title"] for each in shelf.listed()) == ["Mine", "t"]


@pytest.mark.parametrize("damaged", [b'{"title": "Ch', '{"title": "Türkiye"}'.encode("cp1252")])
def test_a_damaged_document_is_refused_and_hides_no_other(shelf, damaged):
    whole, broken = shelf.new(), shelf.new()
    shelf.save(whole, {"title": "Mine"})
    (shelf.folder(broken) / DOCUMENT).write_bytes(damaged)
    assert [each["name"] for each in shelf.listed()] == [whole]
    with pytest.raises(InputError, match="cannot be opened"):
        shelf.read(broken)


@pytest.mark.parametrize("word", ["missing.csv", "experiment=nothing", "horizon=2040"])
def test_a_bad_command_is_refused_and_leaves_no_study(word, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["app", word, "--port", "0", "--no-browser"]) == 2
    assert word.removeprefix("experiment=") in capsys.readouterr().err
    assert not list(tmp_path.glob("*/*"))


def test_the_browsers_token_works_once():
    guard = Guard(None, 1)
    token = guard.single_use_token()
    assert [guard._redeems(each) for each in (token, token, "", guard.token)] == [True, False, False, True]


@given(st.text())
def test_any_file_name_stays_a_plain_name_in_its_folder(written):
    name = file_name(written)
    assert name
    assert name[0] not in ".~-"
    assert not {"/", "\\", "\0", ":"} & set(name)
    assert file_name(name) == name


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("scenarios.My plan: coal_twh: it is at 0. State a value, as with 'reaches'.", "It is at 0."),
        ("data.header_row: Input should be 1 or more.", "Input should be 1 or more."),
        (
            "my_file.csv: it is empty. Save it again. Or pass --sheet.",
            "my_file.csv: it is empty. Save it again.",
        ),
        ("2014-15 counts as 2014 (--fiscal-year).", "2014-15 counts as 2014."),
        ("The parts add up; find_totals=false turns this off.", "The parts add up."),
    ],
)
def test_a_message_keeps_its_fault_and_loses_what_to_type(message, expected):
    assert plain(message) == expected


def test_a_message_calls_series_by_their_labels():
    error = InputError("power_gas cannot replace power_coal.", key="scenarios.Plan: B")
    labels = {"power_gas": "Gas", "power_coal": "Coal"}
    assert plain_error(error, labels) == {"message": "Gas cannot replace Coal.", "question": None}


def test_an_index_is_backtested_beside_the_forecaster_that_is_tried(folder):
    table = "year,a,b\n" + "".join(f"{2000 + n},{50 + n + n % 3},{90 - n - n % 2}\n" for n in range(20))
    study = "data: t.csv\nindex: equal\nindicators: {a: higher, b: lower}"
    (block,) = backtest(folder, uploaded(folder, s_yaml=study, t_csv=table), rival="theta")
    assert block["title"] == "The index"
    assert [row[0] for row in block["tables"][0]["rows"]] == ["auto", "theta", "naive", "drift"]
