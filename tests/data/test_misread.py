"""Small files in shapes that are easily misread, with made-up numbers. `expected.csv` has their values."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import joulecast
from joulecast.core.errors import InputError, Question
from joulecast.core.units import required_factor
from joulecast.data.finder import source
from joulecast.data.load import load
from joulecast.data.places import is_total
from joulecast.data.read import read
from joulecast.data.spec import DataSpec

INPUTS = Path(__file__).with_name("misread")
EXPECTED = pd.read_csv(INPUTS / "expected.csv")
PARTLY_LISTED = ("sdmx_labelled_periods.csv", "indents_after_a_subtotal.xlsx")
SEEDED = settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def loaded(path, **options):
    return load(DataSpec.model_validate({"files": INPUTS / path, **options}))


def units(path):
    table = loaded(path).table
    return dict(zip(table["series"], table["unit"], strict=True))


@pytest.mark.parametrize("name", EXPECTED["file"].unique())
def test_values(name, lines):
    found = lines(read(INPUTS / name, monthly="sum" if name.startswith("month") else None))
    expected = lines(EXPECTED[EXPECTED["file"] == name])
    if name in PARTLY_LISTED:
        found = {key: {year: found[key][year] for year in values} for key, values in expected.items()}
    assert found == {key: pytest.approx(values) for key, values in expected.items()}


def test_units():
    assert set(units("unit_in_sheet_name_loses_scale.xlsx").values()) == {
        "Thousand barrels daily",
        "Million tonnes",
    }
    assert set(units("year_over_last_column_of_group.xlsx").values()) == {"Petajoules"}
    assert units("windows_1252_symbols.csv") == {"gas (million m³)": "million m³", "price (£/MWh)": "£/MWh"}
    assert units("sentence_as_unit.csv")["Imports"] == "metric tons (t)"


@pytest.mark.parametrize(
    "line",
    [
        "(Data in thousand metric tons unless otherwise noted)",
        "All values are in thousand metric tons of zinc content unless otherwise noted.",
        "[Thousand metric tons unless otherwise specified]",
    ],
)
def test_a_unit_in_a_sentence_keeps_its_scale(line, write):
    assert (
        required_factor(units(write(f"Zinc\n{line}\nYear,Imports\n2019,1\n2020,2"))["Imports"], "t") == 1000
    )


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Erdöl;Erdgas in m³"),
        ("cp1252", "Côte d'Ivoire;Price in £m"),
        ("cp1252", "Area in km²;Cost in €"),
        ("cp1252", "Mean °C;Cost in ¥"),
        ("cp1250", "Łódź;młyny;PRZEMYSŁ;węgiel"),
    ],
)
def test_signs_are_told_from_letters_with_the_same_bytes(encoding, names, write):
    cells = ";7" * len(names.split(";"))
    path = write(f"year;{names}\n2019{cells}\n2020{cells}", encoding=encoding)
    assert joulecast.inspect(path)["sheets"][0]["cells"][0][1:] == names.split(";")


def test_a_row_that_numbers_the_columns_is_no_series(write, lines):
    path = write("No.,fuel,2019,2020,2021\n1,2,3,4,5\n1,coal,7,8,6\n2,oil,3,5,9")
    assert set(lines(read(path))) == {("all", "coal"), ("all", "oil")}


def test_central_european_letters_are_not_taken_for_western_ones(write):
    path = write("rok;węgiel;ciepło\n2019;1;4\n2020;2;5", encoding="cp1250")
    assert set(read(path)["series"]) == {"węgiel", "ciepło"}


def test_a_second_table_of_estimates_keeps_its_own_years_and_names(lines):
    found = lines(read(INPUTS / "indents_after_a_subtotal.xlsx"))
    assert [values for (_, name), values in found.items() if "Wind" in name and name != "Wind"] == [
        {2021: 13, 2022: 15, 2023: 18}
    ]


def test_an_indent_does_not_reach_over_a_heading(write):
    rows = ["Fossil", "  Coal,1,2", "  Other,3,4", "Total fossil,4,6", "Clean", "  Wind,5,6", "  Other,7,8"]
    names = set(read(write("\n".join([",2019,2020", *rows])))["series"])
    assert {"Clean, Wind", "Clean, Other", "Fossil, Other"} <= names


def test_quarters_are_paired_with_their_years():
    table = loaded("quarter_sheet_beside_year_sheet.xlsx").table
    first = table[(table["period"] == 1) & (table["year"] == 2016)].set_index("series")["value"]
    assert first[["Hydro, 2 - Annual GWh", "Wind, 4 - Annual PJ"]].tolist() == [605, 0.198]


def test_projections_beside_the_history_come_only_when_asked_for():
    name = "projection_named_in_category_column.csv"
    assert read(INPUTS / name, only="Projection-Fast, Boilers sold")["value"].iloc[-1] == 1417
    assert read(INPUTS / name, projections="observed")["series"].nunique() == 6


def test_one_projection_that_continues_the_history_is_kept_apart(write):
    rows = ["Historical,2019,1", "Historical,2020,2", "Projection-STEPS,2021,3"]
    dataset = loaded(write("\n".join(["category,year,cars", *rows])))
    assert (dataset.observed["value"].tolist(), dataset.projections["value"].tolist()) == ([1, 2], [3])


@pytest.mark.parametrize(
    "text",
    [
        "scenario,series,2019,2020,2030\nHistorical,coal,1,2,\nStated Policies,coal,,,4\nNet zero,coal,,,0.5",
        "scenario,series,year,value\nHistory,coal,2019,1\nHistory,coal,2020,2\nStated Policies,coal,2030,4",
    ],
)
def test_scenarios_beside_the_history_are_not_observed(text, write):
    assert read(write(text))[["year", "value"]].to_numpy().tolist() == [[2019, 1], [2020, 2]]


def test_groups_of_countries_are_totals():
    totals = [name for name in loaded("euro_area.csv").panel.entities if is_total(name)]
    assert [name[:9] for name in totals] == ["Euro area", "European "]
    assert all(map(is_total, ["IDA only", "Small states", "G20 (Ember)", "Pacific island small states"]))
    assert all(map(is_total, ["S. & Cent. America", "South-Eastern Asia", "Eurasia", "Non-Annex I", "G-20"]))
    assert not any(map(is_total, ["Idaho", "United States", "South Africa (EI)", "Micronesia (country)"]))


@pytest.mark.parametrize("name", ["list_column", "year_as_index_and_column", "filtered_frame"])
def test_parquet_as_pandas_writes_it(name):
    found = read(INPUTS / f"{name}.parquet")
    assert set(found["series"]) == {"coal"}
    assert found["value"].iloc[[0, -1]].tolist() == [100, 142.82]


def test_stata_with_one_label_for_two_codes(lines):
    found = lines(read(INPUTS / "repeated_value_labels.dta"))
    assert {key: values[2023] for key, values in found.items()} == {
        ("France", "coal"): 142.82,
        ("Spain", "coal"): 285.64,
    }


@SEEDED
@given(st.dictionaries(st.integers(1990, 2005), st.integers(1, 12), max_size=7), st.integers(1, 2))
def test_note_numbers_on_any_years_of_an_xls(tmp_path, lines, notes, entities):
    book, raised = xlwt.Workbook(), xlwt.easyfont("escapement superscript")
    sheet = book.add_sheet("Gas")
    rows = [(entity, year) for entity in ("Chile", "Peru")[:entities] for year in range(1990, 2006)]
    for column, name in enumerate(["Country", "Year", "Gas"]):
        sheet.write(0, column, name)
    for row, (entity, year) in enumerate(rows, start=1):
        sheet.write(row, 0, entity)
        sheet.write(row, 2, year / 8)
        if year in notes:
            sheet.write_rich_text(row, 1, [str(year), (str(notes[year]), raised)])
        else:
            sheet.write(row, 1, year)
    book.save(tmp_path / "my.xls")
    expected = {(entity, "Gas"): {year: year / 8 for _, year in rows} for entity, _ in rows}
    assert lines(read(tmp_path / "my.xls")) == expected


@SEEDED
@given(size=st.integers(2, 5), data=st.data())
def test_a_year_over_any_column_of_its_group(write, lines, size, data):
    fuels, at = ["Oil", "Gas", "Coal", "Wind", "Total"][-size:], data.draw(st.integers(0, size - 1))
    growth = data.draw(st.sampled_from([None, ("", "2023 growth rate"), ("Growth rate", 2023)]))

    def over(*captions):
        return ["", *(caption if column == at else "" for caption in captions for column in range(size))]

    rows = [over("", "", growth[0]), over(2022, 2023, growth[1])] if growth else [over(2022, 2023)]
    groups = 3 if growth else 2
    rows += [
        ["Exajoules", *fuels * groups],
        *([name, *range(50, 50 + size * groups)] for name in ("Chile", "Peru")),
    ]
    expected = {
        (e, f): {2022: 50 + n, 2023: 50 + size + n} for e in ("Chile", "Peru") for n, f in enumerate(fuels)
    }
    assert lines(read(write({"Fuels": rows}))) == expected


@pytest.mark.parametrize("over", ["{},,,{},,", ",{},,,{},", ",,{},,,{}"])
def test_a_name_over_any_column_of_its_group(over, write, lines):
    across = (
        f",{over.format('coal', 'oil')}\n,2019,2020,2021,2019,2020,2021\nChile,1,2,3,4,5,6\nPeru,7,7,7,8,8,8"
    )
    assert lines(read(write(across)))["Chile", "oil"] == {2019: 4, 2020: 5, 2021: 6}
    down = (
        f",{over.format('Chile', 'Peru')}\nyear,coal,oil,gas,coal,oil,gas\n2019,1,2,3,4,5,6\n2020,2,3,4,5,6,7"
    )
    found = lines(read(write(down)))
    assert (found["Chile", "coal"], found["Peru", "coal"]) == ({2019: 1, 2020: 2}, {2019: 4, 2020: 5})


ABOVE = "fuel,2010,2011,2012,2013\ncoal,1,2,3,4\noil,4,5,6,7\n"


@pytest.mark.parametrize(
    ("header", "years"),
    [
        (",2016(e),2017(e),2018(e)", [2016, 2017, 2018]),
        ("Plants,2016-17,2017-18,2018-19", [2016, 2017, 2018]),
        (",,2020,2025,2030", [2020, 2025, 2030]),
        ("\nCalendar\nPlants,2016,2017,2018", [2016, 2017, 2018]),
        ("\n,2015,2021,2022", [2015, 2021, 2022]),
        ("Year,1990,1991,1992", [1990, 1991, 1992]),
        ("Net zero,2020,2025,2030", [2020, 2025, 2030]),
        ("Sector,1990,1991,1992", [1990, 1991, 1992]),
    ],
)
def test_a_header_inside_a_table_starts_another(header, years, write, lines):
    found = lines(read(write(f"{ABOVE}{header}\nwind{',' * header.count(',,')},7,8,9")))
    assert set(found) == {("all", "coal"), ("all", "oil"), ("all", "wind")}
    assert found["all", "wind"] == dict(zip(years, [7, 8, 9], strict=True))


def test_other_names_inside_a_table_end_it(write, lines):
    assert set(read(write(f"{ABOVE}factor,low,usual,high\nlignite,90,95,99"))["series"]) == {"coal", "oil"}
    found = lines(read(write("year,coal,oil\n2018,1,4\n2019,2,5\nsince,wind,sun\n2020,3,6\n2021,4,7")))
    assert (found["all", "coal"], found["all", "wind"]) == ({2018: 1, 2019: 2}, {2020: 3, 2021: 4})


def test_a_second_table_of_one_column_keeps_its_name_under_a_title(write, lines):
    found = lines(read(write(",coal\n1990,5\n1991,6\n1992,4\nTable 2,\n,oil\n2000,3\n2001,8\n2002,7")))
    assert found["all", "oil"] == {2000: 3, 2001: 8, 2002: 7}


COAL = {2010: 1.5, 2011: 2.5, 2012: 3.5}
FIRST_TABLES = [
    "fuel,2010,2011,2012\ncoal,1.5,2.5,3.5",
    "year,coal\n2010,1.5\n2011,2.5\n2012,3.5",
    ",coal\n2010,1.5\n2011,2.5\n2012,3.5",
]


@pytest.mark.parametrize("first", FIRST_TABLES)
@pytest.mark.parametrize("between", ["", "\n", "Table 2\n"])
@pytest.mark.parametrize("corner", ["", "Year", "Plants"])
@pytest.mark.parametrize("years", [range(2010, 2014), range(2020, 2040, 5), range(2005, 1985, -5)])
@pytest.mark.parametrize("across", [False, True])
def test_stacked_tables_keep_their_own_names_and_years(first, between, corner, years, across, write, lines):
    oil = dict(zip(years, [7.5, 9.5, 8.5, 6.5], strict=True))
    rows = [(corner, "oil"), *oil.items()]
    second = "\n".join(",".join(map(str, row)) for row in (zip(*rows, strict=True) if across else rows))
    assert lines(read(write(f"{first}\n{between}{second}"))) == {("all", "coal"): COAL, ("all", "oil"): oil}


@pytest.mark.parametrize("first", FIRST_TABLES)
@pytest.mark.parametrize("second", [",oil\n,Mt\n2000,7.5\n2001,9.5", "fuel,2001,2000\noil,9.5,7.5"])
def test_a_second_table_may_have_two_years_and_a_row_of_units(first, second, write, lines):
    found = lines(read(write(f"{first}\n\n{second}")))
    assert found == {("all", "coal"): COAL, ("all", "oil"): {2000: 7.5, 2001: 9.5}}


def test_years_in_a_row_under_a_five_yearly_table_head_another(write, lines):
    found = lines(read(write("fuel,2010,2015,2020\ncoal,1,2,3\nPlants,2000,2001,2002\noil,7,9,8")))
    assert found["all", "oil"] == {2000: 7, 2001: 9, 2002: 8}


def test_a_word_between_two_years_is_a_header_or_a_remark_as_the_user_says(write, lines):
    text = "year,coal\n2010,1.5\n2011,2.5\n{},lignite\n2012,3.5\n2013,4.5"
    with pytest.raises(InputError, match="cell B4: 'lignite' could head another table") as refused:
        read(write(text.format("")))
    assert refused.value.question == Question("missing", ("lignite",))
    assert lines(read(write(text.format("")), missing="lignite")) == {("all", "coal"): COAL | {2013: 4.5}}
    assert lines(read(write(text.format("\n"))))["all", "lignite"] == {2012: 3.5, 2013: 4.5}


@pytest.mark.parametrize(
    ("first", "years"),
    [
        ("2010,2011,2012", "2015,2016,2017"),
        ("1992,1993,1994,1995", "2010,2015,2020,2025"),
        ("2000,2005,2010,2015,2020,2025", "2000,2010,2020"),
        ("2000,2010,2020,2030,2040", "2005,2000,1995,1990"),
    ],
)
def test_years_between_rows_of_small_values_are_not_taken_for_values(first, years, write):
    coal, oil = (",7.5" * len(header.split(",")) for header in (first, years))
    with pytest.raises(InputError, match="cell B3: the values from here on are years"):
        read(write(f"fuel,{first}\ncoal{coal}\nPlants,{years}\noil{oil}"))


def test_three_years_under_a_title_are_not_taken_for_values(write):
    with pytest.raises(InputError, match="cell B4: the values from here on are years"):
        read(write(f"{FIRST_TABLES[0]}\nTable 2\nPlants,1980,1990,2000\noil,7.5,9.5,8.5"))


@pytest.mark.parametrize(
    "text",
    [
        ",,,,Target\nfuel,2010,2011,2012,2013\ncoal,1.5,2.5,3.5,9",
        ",Mt,,,Policy target\nfuel,2010,2011,2012,2030\ncoal,1.5,2.5,3.5,9",
        ",Goal (Mt),,,\nfuel,2013,2012,2011,2010\ncoal,9,3.5,2.5,1.5",
        "fuel,2010,2011,2012,2013\n,Mt,Mt,Mt,Target\ncoal,1.5,2.5,3.5,9",
        "fuel,2010,2011,2012,2030 (policy target)\ncoal,1.5,2.5,3.5,9",
        "year,coal,note\n2010,1.5,\n2011,2.5,\n2012,3.5,\n2013,9,Target",
        "year,coal\n2010,1.5\n2011,2.5\n2012,3.5\n2013*,9\n* Planned",
        "year,type,coal\n2010,Actual,1.5\n2011,Actual,2.5\n2012,Actual,3.5\n2030,Target,9",
        ",Actual,,,Target\nfuel,2010,2011,2012,2013\ncoal,1.5,2.5,3.5,9",
        "fuel,2010,2011,2012,2013\n,Actual,,,Target\ncoal,1.5,2.5,3.5,9",
        "fuel,2010,2011,2012,2013\n,,,,Target\ncoal,1.5,2.5,3.5,9",
        "fuel,2010,2011,2012,2013\nStatus,Actual,Actual,Actual,Target\ncoal,1.5,2.5,3.5,9",
    ],
)
def test_a_year_captioned_as_a_target_is_not_observed(text, write, lines):
    dataset = loaded(write(text))
    assert lines(dataset.observed) == {("all", "coal"): COAL}
    assert dataset.projections["value"].tolist() == [9]


@pytest.mark.parametrize(
    "text",
    [
        "fuel,2010,2011,2012,2012 target\ncoal,1.5,2.5,3.5,9",
        "fuel,2012 target,2010,2011,2012\ncoal,9,1.5,2.5,3.5",
        "fuel,2010,2011,2012,2030 target\ncoal,1.5,2.5,3.5,at least 9",
        ",12th FYP,13th Five-Year Plan,\n{across}",
        ",11th Plan,,12th Plan\n{across}",
        ",,Progress towards target,\n{across}",
        ",,Energy outlook,\n{across}",
        ",,,% of target\n{across}",
        ",Five Year Plan,,\nfuel,2012,2011,2010\ncoal,3.5,2.5,1.5",
        "{years}\n,% of target,% of target,% of target\n{coal}",
        "{years}\n,Target,Target,Target\n{coal}",
        "{years}\nStatus,On target,Above target,On target\n{coal}",
        "{years}\nQuota,No target,No target,No target\n{coal}",
        "{years}\nOutage,Forced,Forced,Planned\n{coal}",
        "{years} (a)\n{coal}\n(a) Target exceeded",
        "year,coal\n2010,1.5\n2011,2.5\n2012*,3.5\n* Planned outage of unit 2",
        "year,coal\n2010,1.5\n2011,2.5\n2012 (End of Plan),3.5",
        "year,coal\n2010,1.5\n2011,2.5\n,Break in series\n2012,3.5",
        "year,coal\n2010,1.5\n,New method\n2011,2.5\n2012,3.5",
    ],
)
def test_words_around_the_years_leave_the_history_observed(text, write, lines):
    years, coal = FIRST_TABLES[0].split("\n")
    dataset = loaded(write(text.format(across=FIRST_TABLES[0], years=years, coal=coal)))
    assert lines(dataset.observed) == {("all", "coal"): COAL}
    assert dataset.projections.empty


def test_a_remark_does_not_end_a_five_yearly_series(write, lines):
    found = lines(read(write("year,coal\n2000,1\n2005,2\n,Break in series\n2010,3\n2015,4")))
    assert found == {("all", "coal"): {2000: 1, 2005: 2, 2010: 3, 2015: 4}}


@pytest.mark.parametrize("corner", ["Year", ""])
@pytest.mark.parametrize("name", ["{} target", "{} Plan", "{} (goal)"])
@pytest.mark.parametrize("years", [(2030, 2040), (2012, 2015)])
def test_columns_named_after_target_years_are_series(corner, name, years, write, lines):
    near, far = map(name.format, years)
    rows = "".join(f"\n{year},{value},40,80" for year, value in COAL.items())
    found = lines(read(write(f"{corner},coal,{near},{far}{rows}")))
    assert found.pop(("all", "coal")) == COAL
    assert sorted(value for values in found.values() for value in values.values()) == [40] * 3 + [80] * 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Year,Actual,Target\n2010,1,3\n2011,2,4", ["Actual", "Target"]),
        ("Series,2010,2011\nActual,1,2\nTarget,3,4", ["Actual", "Target"]),
        (
            "Year,Series,Value\n2010,Actual,1\n2010,Target,3\n2011,Actual,2\n2011,Target,4",
            ["Actual", "Target"],
        ),
        (",2010,,2011,\nKPI,Target,Actual,Target,Actual\nUse,3,1,4,2", ["Actual", "Target"]),
        ("KPI,2010 met,2010 target,2011 met,2011 target\nUse,1,3,2,4", ["met", "target"]),
        ("fuel,2010,2011\n,Planned,\noil,1,2\n,Forced,\noil,3,4", ["Planned", "Forced"]),
        ("fuel,2010,2011\n,,Planned\noil,1,2\n,,Forced\noil,3,4", ["Planned", "Forced"]),
        ("fuel,2010,2011\n,Use target,\noil,1,2\n,Use,\noil,3,4", ["Use target", "Use"]),
    ],
)
def test_a_target_may_name_a_series_or_a_heading(text, names, write, lines):
    first, second = (("all", name) for name in names)
    assert lines(loaded(write(text)).observed) == {first: {2010: 1, 2011: 2}, second: {2010: 3, 2011: 4}}


@pytest.mark.parametrize(
    "cells",
    [
        ",1950,2000,2100",
        ",1900,2000,2200",
        ",2000,2005,2010",
        ",,2000,2001",
        "1950,2000,2100,",
        "2000,2005,2010,2020",
        "1950,1951,1952,1953",
    ],
)
def test_a_row_of_values_like_years_is_a_series(cells, write, lines):
    solar = {year: int(cell) for year, cell in enumerate(cells.split(","), 2019) if cell}
    wind = ",".join(cell and "300" for cell in cells.split(","))
    text = f"fuel,2019,2020,2021,2022\ncoal,1500,1600,1700,1750\nsolar,{cells}\nwind,{wind}\noil,9,8,7,6"
    found = lines(read(write(text)))
    assert (found["all", "solar"], found["all", "wind"]) == (solar, dict.fromkeys(solar, 300))


@pytest.mark.parametrize("row", ["Base year,2010,2015", "Total,2000,2005", "\nPeak year,2010,2011"])
@pytest.mark.parametrize("place", ["{row}\n2020,3,6", "2020,3,6\n{row}\nMean,2,5"])
def test_values_like_years_do_not_end_a_column_of_years(row, place, write, lines):
    found = lines(read(write("year,coal,oil\n2018,1,4\n2019,2,5\n" + place.format(row=row))))
    assert found == {
        ("all", "coal"): {2018: 1, 2019: 2, 2020: 3},
        ("all", "oil"): {2018: 4, 2019: 5, 2020: 6},
    }


@pytest.mark.parametrize(("caption", "noted"), [("Net zero", True), ("Mt", False), ("Provisional", False)])
def test_an_unknown_caption_of_the_last_year_is_named(caption, noted, write):
    notes = loaded(write(f",,,{caption}\n{FIRST_TABLES[0]}")).notes
    assert any(f"captioned '{caption}' in column D" in note for note in notes) == noted


def test_columns_that_count_rows_or_years_are_left_out(write):
    rows = "".join(f"\n{n + 1},{2010 + n},{2011 + n},{n * n + 3},2015" for n in range(8))
    dataset = loaded(write(f"line,year,until,coal,base year{rows}"))
    assert dataset.panel.series_names == ("coal",)
    assert "Left out 24 numbers" in dataset.notes[0]


YEARS_AS_VALUES = (
    "fuel,2010,2011,2012,2013,2014\ncoal,1,2,3,4,6\nplants,2016,2017,2018,2019,2020\noil,4,5,6,7,9"
)
GROWTH_AS_LAST_YEAR = (
    "Mt,2021,2022,2023\nChile,30,31,0.033\nPeru,20,19,-0.05\nIndia,900,950,0.056\nFiji,1,1,0.02"
)


YEARS_BACKWARDS = YEARS_AS_VALUES.replace("2016,2017,2018,2019,2020", "2014,2013,2012,2011,2010")


@pytest.mark.parametrize(
    ("text", "cell"), [(YEARS_AS_VALUES, "B3"), (YEARS_BACKWARDS, "B3"), (GROWTH_AS_LAST_YEAR, "D2")]
)
def test_an_unlikely_result_is_refused_unless_the_user_insists(text, cell, write):
    with pytest.raises(InputError, match=f"cell {cell}") as refused:
        read(write(text))
    assert refused.value.question == Question("layout", ("across",))
    assert len(read(write(text), layout="across")) == text.count("\n") * text.split()[0].count(",")


def test_a_doubtful_last_year_can_be_left_out(write):
    assert read(write(GROWTH_AS_LAST_YEAR), years={"to": 2022})["year"].max() == 2022


@pytest.mark.parametrize(
    ("above", "last"), [("", "2.5"), ("", "n/a"), ("", "2.5 p"), ("Energy\n", "2.5")], ids=str
)
def test_a_long_file_is_read_as_a_short_one_is(above, last, write):
    rows = [(f"Plant {n}, unit 1", year, n + year / 7) for n in range(400) for year in range(1990, 2020)]
    body = "".join(f'"{entity}",{year},{value}\r\n' for entity, year, value in rows)
    found = read(write(f"{above}entity,year,coal\n{body}Last,2019,{last}"))
    rows += [("Last", 2019, 2.5)] * (last != "n/a")
    assert list(found[["entity", "year", "value"]].itertuples(index=False, name=None)) == rows


SOUND = [["year", "coal"], [2019, 1], [2020, 2]]


def test_a_sheet_that_cannot_be_opened_does_not_stop_the_others(write, tmp_path):
    with (
        zipfile.ZipFile(write({"Sound": SOUND, "Torn": SOUND})) as book,
        zipfile.ZipFile(tmp_path / "torn.xlsx", "w") as torn,
    ):
        for part in book.namelist():
            xml = book.read(part)
            torn.writestr(part, xml.replace(b'r="B2"', b'r="?"') if "sheet2" in part else xml)
    dataset = loaded(tmp_path / "torn.xlsx")
    assert dataset.table["value"].tolist() == [1, 2]
    assert "sheet 'Torn': cannot open it" in dataset.faults[0]
    with pytest.raises(InputError, match="sheet 'Torn'"):
        read(tmp_path / "torn.xlsx", sheet="Torn")


def test_nor_does_one_with_a_far_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "my.xlsx") as book:
        book.add_worksheet("Vast").write_row("XFC5000", [1, 2])
        book.get_worksheet_by_name("Vast").write("A1", "title")
        sheet = book.add_worksheet("Sound")
        for at, row in enumerate(SOUND):
            sheet.write_row(at, 0, row)
    assert "sheet 'Vast': it is too large" in loaded(tmp_path / "my.xlsx").faults[0]


def test_nor_does_an_unforeseen_failure_or_a_bad_file_in_a_zip(write, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "my.zip", "w") as archive:
        archive.writestr("sound.csv", "year,coal\n2019,1\n2020,2")
        archive.writestr("page.csv", "<html>Not found")
    assert "page.csv is not a table" in loaded(tmp_path / "my.zip").faults[0]
    find = source.find_tables
    monkeypatch.setattr(
        source, "find_tables", lambda grid, *rest: [][0] if grid.sheet == "Odd" else find(grid, *rest)
    )
    assert "sheet 'Odd': it was not understood" in loaded(write({"Odd": SOUND, "Sound": SOUND})).faults[0]


@pytest.mark.parametrize(
    "text",
    [
        "date,power\n" + "\n".join(f"2018-0{1 + n // 10}-{n:02},{n * n}" for n in range(1, 20)),
        "period,power\n" + "\n".join(f"2018-W{n:02},{n * n}" for n in range(1, 20)),
        "year,week,power\n" + "\n".join(f"2018,{n},{n * n}" for n in range(1, 20)),
        "year,month,day,power\n" + "\n".join(f"2018,1,{n},{n * n}" for n in range(1, 20)),
    ],
    ids=["dates", "weeks", "week column", "day column"],
)
def test_weeks_and_days_are_refused_with_the_way_to_months(text, write):
    with pytest.raises(InputError, match=r"cell \w+: these are weekly, daily or hourly figures.*whole\.$"):
        read(write(text))


def test_the_row_numbers_of_a_frame_of_months_are_no_series():
    frame = pd.DataFrame({"month": [f"{2020 + n // 12}-{n % 12 + 1:02}" for n in range(24)], "demand": 2.0})
    assert read(frame, monthly="sum")[["series", "value"]].to_numpy().tolist() == [["demand", 24]] * 2


@pytest.mark.parametrize("unit", ["kt", "MT", "sacks"])
def test_entities_in_different_units_never_share_a_series(unit, write):
    """So a region cannot add them up."""
    path = write(f"country,series,unit,2019,2020\nChile,coal,Mt,1,2\nPeru,coal,{unit},4,5")
    assert units(path) == {"coal (Mt)": "Mt", f"coal ({unit})": unit}
