"""The `data:` entry of a study file."""

from __future__ import annotations

import os
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, FiniteFloat, ValidationInfo, field_validator, model_validator

from joulecast.core.errors import InputError
from joulecast.core.kinds import StatedKinds
from joulecast.core.panel import Ends
from joulecast.core.settings import Spec, Years
from joulecast.core.stocks import StockSpec
from joulecast.data.formulas import Formula, in_dependency_order


def _as_list(written: Any) -> Any:
    items = written if isinstance(written, list | tuple) else [] if written is None else [written]
    if any(isinstance(item, bool) for item in items):
        raise InputError("YAML reads a bare NO, yes, on or off as true or false. Put the name in quotes.")
    return items


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
SumOrMean = Literal["sum", "mean", "auto"]
BY_KIND = "auto"  # a year is the sum of an amount's months, and the mean of any other's
OTHER_SERIES = "*"
Month = Annotated[int, Field(ge=1, le=12)]
Quarter = Annotated[int, Field(ge=1, le=4)]


class ReadOptions(Spec):
    """Overrides for what the reader would guess."""

    entity: str | None = None
    """The entity of a file that names none."""
    sheet: Names = ()
    """Names, or numbers from 1. In a zip, a file's name without its ending."""
    encoding: str | None = None
    """Such as `cp1250` or `utf-16-le`."""
    delimiter: str | None = None
    """One character, or `tab`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    layout: Literal["across", "down"] | None = None
    """The way that the years run."""
    header_row: int | None = Field(None, ge=1)
    """The row with the column names, from 1."""
    year_column: str | None = None
    """A header or a column letter."""
    entity_column: str | None = None
    """A header, a column letter, `headings`, `header`, `sheet` or `none`."""
    missing: Names = ()
    """Further marks for no value, such as `-999`."""
    zero: Names = ()
    """Marks that mean 0."""
    fiscal_year: Literal["start", "end"] = "start"
    """Whether `2019-20` counts as 2019 or 2020."""
    monthly: SumOrMean | dict[str, SumOrMean] | None = None
    """How months make a year: `sum`, `mean`, `auto` (by kind), or `{"*": sum, price: mean}`."""
    projections: Literal["apart", "observed"] = "apart"
    """`observed` takes years that are marked as projections for history."""
    prefix: str = ""
    """Text to put before each series' name."""

    @field_validator("monthly", mode="before")
    @classmethod
    def _sum_or_mean(cls, written: Any) -> Any:
        for how in written.values() if isinstance(written, dict) else [written or "sum"]:
            if how not in ("sum", "mean", BY_KIND):
                raise InputError(f"Give sum (for amounts) or mean (for prices and shares), not {how!r}.")
        return written

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, written: str | None) -> str | None:
        delimiter = "\t" if written in ("tab", "\\t") else written
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(f"Give one character, such as ';', or the word tab, not {written!r}.")
        return delimiter


class FileSpec(ReadOptions):
    """One file, with the overrides that hold for it alone."""

    path: str
    """Relative to the study file."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, written: Any) -> Any:
        return {"path": os.fspath(written)} if isinstance(written, str | os.PathLike) else written


class Declared(Spec):
    label: str = ""
    """Shown in sentences and figures in place of the name."""
    unit: str | None = None
    """Labels the series, and changes no number."""
    convert_to: str | None = None
    """Converts the series. `between` and scenarios are then in this unit too."""
    between: Ends | None = None
    """`[low, high]` for forecasts, with `null` for an open end. Data outside it are refused."""

    @field_validator("between")
    @classmethod
    def _in_order(cls, between: Ends | None) -> Ends | None:
        if between and between[0] is not None and between[1] is not None and between[0] >= between[1]:
            raise InputError("Write the lowest value first and a higher one second, as in [0, 100].")
        return between


class SeriesSpec(Declared):
    name: str | None = None
    """Its name in the file, if that differs. `gdp: GDP` is short for `gdp: {name: GDP}`."""
    months: str | None = None
    """The series that holds its months or quarters, if that has another name."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: Any) -> Any:
        return {"name": written} if written is None or isinstance(written, str | int) else written


class DerivedSpec(Declared):
    formula: str
    """Such as `energy / gdp`. It may stand alone, in place of these keys."""
    forecast: Literal["formula", "itself"] = "formula"
    """`itself` forecasts it from its own past, and not from its inputs."""

    @model_validator(mode="before")
    @classmethod
    def _from_formula(cls, written: Any) -> Any:
        return {"formula": written} if isinstance(written, str | int | float) else written

    @field_validator("formula")
    @classmethod
    def _is_arithmetic(cls, formula: str) -> str:
        return Formula(formula).text


class Correction(Spec):
    """What to do with one year of a series, or with a run of years, months or quarters."""

    series: str
    """The series to correct."""
    year: tuple[int, int]
    """`2016`, or `2008-2015`."""
    month: tuple[Month, Month] | None = None
    """`9`, or `7-9`."""
    quarter: tuple[Quarter, Quarter] | None = None
    """`3`, or `1-2`."""
    entity: str | None = None
    """By default, every entity."""
    value: Literal["keep", "drop"] | FiniteFloat | None = None
    """`keep`, `drop`, or the right number, in the unit after any `convert_to`."""
    times: FiniteFloat | None = None
    """A factor, in place of `value`."""

    @field_validator("year", "month", "quarter", mode="before")
    @classmethod
    def _first_and_last(cls, written: Any, about: ValidationInfo) -> Any:
        if written is None or isinstance(written, list | tuple):
            return written
        last, one, run = (r"\d{4}", 2016, "2008-2015") if about.field_name == "year" else (r"\d\d?", 3, "2-4")
        if not (ends := re.fullmatch(rf"(\d{{1,4}})(?:-({last}))?", str(written))):
            raise InputError(f"Write a {about.field_name}, such as {one}, or a run of them, such as {run}.")
        return ends[1], ends[2] or ends[1]

    @property
    def months(self) -> tuple[int, int] | None:
        """The first and the last month that it corrects, or None if it is about whole years."""
        return (3 * self.quarter[0] - 2, 3 * self.quarter[1]) if self.quarter else self.month

    @model_validator(mode="after")
    def _one_action(self) -> Correction:
        if (self.value is None) == (self.times is None):
            raise InputError("Give either a value, which is keep, drop or the right number, or times.")
        return self


def _as_corrections(written: Any) -> Any:
    return [written] if isinstance(written, dict) else written or ()


Corrections = Annotated[tuple[Correction, ...], BeforeValidator(_as_corrections)]


class DataSpec(ReadOptions):
    name: str | None = None
    """The label of an option in `conf/data`."""
    example: str | None = None
    """A shipped table. `files` take its place."""
    files: Annotated[tuple[FileSpec, ...], BeforeValidator(_as_list)] = ()
    """Paths, relative to the study file. `{path: gdp.csv, decimal: ","}` sets the reading of one file."""
    entities: Names = ()
    """Keep only these."""
    same_entity: tuple[Names, ...] = ()
    """Labels of one entity, as in `[[Germany, BRD]]`. Results use the first."""
    years: Years = Field(default_factory=lambda: Years.model_validate({}))
    """Keep only these: `{from: 2005, to: 2022}`. Either end may be open."""
    series: dict[str, SeriesSpec] = Field(default_factory=dict)
    """The series to take, by short names of your choice. By default, all."""
    derived: dict[str, DerivedSpec] = Field(default_factory=dict)
    """Series that are worked out from formulas."""
    only: Names = ()
    """Keep only these series, and what they are made from."""
    longest_gap: int = Field(2, ge=0)
    """The most years in a row to interpolate."""
    fill_ends: bool = False
    """Repeat the nearest value over short gaps at either end."""
    corrections: Corrections = ()
    """Values to keep, drop or correct without editing the file."""
    warming_potential: Literal["AR4", "AR5", "AR6"] | None = None
    """The IPCC report by which other gases are converted to CO₂."""
    kinds: StatedKinds = Field(default_factory=dict, exclude=True)  # the study's, which loading needs
    stocks: dict[str, StockSpec] = Field(default_factory=dict, exclude=True)  # the study's too

    @model_validator(mode="before")
    @classmethod
    def _from_files(cls, written: Any) -> Any:
        return {"files": written} if isinstance(written, str | os.PathLike | list | tuple) else written

    @field_validator("series", "derived", mode="before")
    @classmethod
    def _from_names(cls, written: Any) -> Any:
        return written if isinstance(written, dict) else dict.fromkeys(map(str, _as_list(written)))

    def formulas(self) -> dict[str, Formula]:
        """Returns the formulas of the derived series, each after those that it uses."""
        return in_dependency_order({name: Formula(entry.formula) for name, entry in self.derived.items()})

    def options_of(self, file: FileSpec) -> ReadOptions:
        """Returns the options for one file: its own, on top of those for all files."""
        of_file = {key: value for key, value in file if value != FileSpec.model_fields[key].default}
        merged = {key: of_file.get(key, getattr(self, key)) for key in ReadOptions.model_fields}
        if merged["entity"] is None and len(self.entities) == 1:
            merged["entity"] = self.entities[0]
        return ReadOptions(**merged)
