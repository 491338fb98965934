"""Every cell has a role, or a reason for which it was left out."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from joulecast.app.cli import main
from joulecast.core.errors import InputError, Question
from joulecast.data.finder.cells.uses import FIRST_REASON, USES
from joulecast.data.load import load
from joulecast.data.read import inspect, read
from joulecast.data.spec import DataSpec

TABLE = """Coal,,,,,,7
,,,,,Growth
Mt,Code,2019,2020,2021,2021
Chile,152,1,..,3,0.5
Peru,604,4,5,6,0.2
Source: an office,,,9"""
REASONS = set(USES[FIRST_REASON:])


def left_out(path, **options):
    sheets = inspect(path, **options)["sheets"]
    return {
        left["reason"]: (left["numbers"], left["where"]) for sheet in sheets for left in sheet["left_out"]
    }


def test_the_role_of_each_cell(write):
    account = inspect(write(TABLE))
    (sheet,) = json.loads(json.dumps(account))["sheets"]
    other = "in a column that holds no year's values"
    assert account["refusal"] is None
    assert sheet["cells"][3] == ["Chile", "152", "1", "..", "3", "0.5", ""]
    assert sheet["roles"][2] == ["header", "header", "year", "year", "year", "year", "empty"]
    assert sheet["roles"][3] == ["name", "code", "value", "no value", "value", other, "empty"]
    assert left_out(write(TABLE)) == {
        "above the table": (1, ["G1"]),
        "in a row without a year or a name": (1, ["D6"]),
        other: (2, ["F4:F5"]),
    }


def test_inspect_and_a_run_say_how_many_and_where(write, capsys):
    assert "Left out 4 numbers: 2 in F4:F5" in load(DataSpec(files=[write(TABLE)])).notes[0]
    assert main(["inspect", str(write(TABLE))]) == 0
    assert "G1: 1 number, above the table" in capsys.readouterr().out


def test_what_later_steps_leave_out(write):
    assert left_out(write(TABLE), entities="Peru", years={"from": 2020})["not chosen"][0] == 3
    assert left_out(write(TABLE), missing="5")["marked as missing"] == (1, ["D5"])
    sparse = "year,coal,oil\n2018,1,ask us\n2019,2,ask us\n2020,3,ask us\n2021,4,7.5"
    assert left_out(write(sparse)) == {"among names": (1, ["C5"])}
    zeros = "Mt,2019,2020,2021\nChile,8,9,0\nPeru,4,5,0"
    assert left_out(write(zeros)) == {"zeros that mean not reported": (2, ["D2:D3"])}
    book = {
        "Years": [["year", "coal"], [2019, 1], [2020, 2]],
        "Months": [["month", "oil"], *([f"2019-{month:02}", 9] for month in range(1, 13))],
        "Typo": [["year", "gas"], [2019, 1], [2020, "2O"], [2021, 3]],
        "Torn": [["year", "wind"], [2019, 1], ["2O20", 2], [2021, 3]],
        "Factors": [["coal", 0.7]],
    }
    assert left_out(write(book)) == {
        "months or quarters that make no year": (12, ["B2:B13"]),
        "in a series with a fault": (2, ["B2:B4"]),
        "on a sheet that was not understood": (5, ["A2:B4"]),
        "outside any table of years": (1, ["B1"]),
    }


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("year;coal\n2019;1,234\n2020;1,345", Question("decimal", (".", ","))),
        ("year,coal\n2019,1\n2020,gone\n2021,3\n2022,4", Question("missing", ("gone",))),
        ("year,coal\n2000,1\n2005,2\n2010,3", Question("longest_gap", (4,))),
    ],
)
def test_each_choice_of_a_question_cures_its_refusal(text, question, write):
    with pytest.raises(InputError) as refused:
        load(DataSpec(files=[write(text)]))
    assert refused.value.question == question
    for choice in question.choices:
        assert len(load(DataSpec(files=[write(text)], **{question.option: choice})).table) > 1


def test_a_refused_file_still_has_its_cells(write):
    account = inspect(write("year;coal\n2019;1,234\n2020;1,345"))
    assert (account["refusal"]["option"], account["refusal"]["choices"]) == ("decimal", [".", ","])
    assert account["sheets"][0]["roles"][1] == ["year", "unreadable"]
    assert inspect(write("coal,7"))["sheets"][0]["cells"] == [["coal", "7"]]


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("misread").glob("[a-dfi-lr-y]*.*")), ids=lambda p: p.name
)
def test_the_cells_called_values_are_those_that_are_read(path):
    sheets = inspect(path)["sheets"]
    cells = [zip(*rows, strict=True) for s in sheets for rows in zip(s["cells"], s["roles"], strict=True)]
    values = [float(cell) for row in cells for cell, role in row if role == "value"]
    assert sorted(values) == sorted(read(path)["value"])


WORDS = ["", "", "2019", "2020", "2021", "..", "Year", "Total", "China", "Mt", "Growth", None, None, None]


@settings(max_examples=80, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(st.lists(st.sampled_from(WORDS), max_size=6), max_size=7), down=st.booleans())
def test_any_number_is_read_or_counted_as_left_out(rows, down, write):
    """Each figure is unique, so what is read shows which cells were."""
    rows = [
        [f"{r + 1}{c}.5" if cell is None else cell for c, cell in enumerate(row)]
        for r, row in enumerate(rows)
    ]
    start = (
        "Year,coal,oil\n2017,0.5,1.5\n2018,2.5,3.5\n" if down else "fuel,2016,2017,2018\ncoal,0.5,1.5,2.5\n"
    )
    path = write(start + "\n".join(map(",".join, rows)))
    account = inspect(path)
    (sheet,) = account["sheets"]
    pairs = [
        pair for both in zip(sheet["cells"], sheet["roles"], strict=True) for pair in zip(*both, strict=True)
    ]
    figures = {float(cell): role for cell, role in pairs if cell.endswith(".5")}
    assert set(figures.values()) <= {"value", "code", *REASONS}
    counted = Counter(role for cell, role in pairs if role in REASONS and cell[0].isdigit())
    assert counted == {left["reason"]: left["numbers"] for left in sheet["left_out"]}
    if not account["refusal"]:
        assert {v for v in read(path)["value"] if v % 1} == {
            v for v, role in figures.items() if role == "value"
        }
