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
from joulecast.data.formulas import Formula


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

    entity: str | None = None  # for a file that names none
    sheet: Names = ()
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    layout: Literal["across", "down"] | None = None  # the way that the years run
    header_row: int | None = Field(None, ge=1)
    year_column: str | None = None
    entity_column: str | None = None
    missing: Names = ()  # further marks that mean "no value"
    zero: Names = ()  # marks that mean 0
    fiscal_year: Literal["start", "end"] = "start"
    monthly: SumOrMean | dict[str, SumOrMean] | None = None  # for all series, or by name
    projections: Literal["apart", "observed"] = "apart"  # years that the publisher marks so
    prefix: str = ""  # put before each series' name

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

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, written: Any) -> Any:
        return {"path": os.fspath(written)} if isinstance(written, str | os.PathLike) else written


class Declared(Spec):
    label: str = ""  # shown in sentences and figures in place of the name
    unit: str | None = None  # only labels
    convert_to: str | None = None
    between: Ends | None = None

    @field_validator("between")
    @classmethod
    def _in_order(cls, between: Ends | None) -> Ends | None:
        if between and between[0] is not None and between[1] is not None and between[0] >= between[1]:
            raise InputError("Write the lowest value first and a higher one second, as in [0, 100].")
        return between


class SeriesSpec(Declared):
    name: str | None = None  # in the file; the short name itself if left out
    months: str | None = None  # the series with its months or quarters, if that has another name

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: Any) -> Any:
        return {"name": written} if written is None or isinstance(written, str | int) else written


class DerivedSpec(Declared):
    formula: str
    forecast: Literal["formula", "itself"] = "formula"  # from its inputs, or from its own past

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
    year: tuple[int, int]  # written 2016, or 2008-2015
    month: tuple[Month, Month] | None = None  # written 9, or 7-9: in the first year, and in the last
    quarter: tuple[Quarter, Quarter] | None = None
    entity: str | None = None  # every entity, if left out
    value: Literal["keep", "drop"] | FiniteFloat | None = None
    times: FiniteFloat | None = None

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
        """The first and the last, unless it is about whole years."""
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
    name: str | None = None  # the label of an option in conf/data
    example: str | None = None  # a shipped table; `files` take its place
    files: Annotated[tuple[FileSpec, ...], BeforeValidator(_as_list)] = ()
    entities: Names = ()
    same_entity: tuple[Names, ...] = ()
    years: Years = Field(default_factory=lambda: Years.model_validate({}))
    series: dict[str, SeriesSpec] = Field(default_factory=dict)
    derived: dict[str, DerivedSpec] = Field(default_factory=dict)
    only: Names = ()  # of `series` and `derived`, keep these and what they are made from
    longest_gap: int = Field(2, ge=0)
    fill_ends: bool = False
    corrections: Corrections = ()
    warming_potential: Literal["AR4", "AR5", "AR6"] | None = None  # weighs other gases against CO2
    kinds: StatedKinds = Field(default_factory=dict, exclude=True)  # the study's, which loading needs
    stocks: dict[str, StockSpec] = Field(default_factory=dict, exclude=True)  # the same

    @model_validator(mode="before")
    @classmethod
    def _from_files(cls, written: Any) -> Any:
        return {"files": written} if isinstance(written, str | os.PathLike | list | tuple) else written

    @field_validator("series", "derived", mode="before")
    @classmethod
    def _from_names(cls, written: Any) -> Any:
        return written if isinstance(written, dict) else dict.fromkeys(map(str, _as_list(written)))

    def options_of(self, file: FileSpec) -> ReadOptions:
        """The file's own overrides, on top of those for all files."""
        own = {key: value for key, value in file if value != FileSpec.model_fields[key].default}
        merged = {key: own.get(key, getattr(self, key)) for key in ReadOptions.model_fields}
        if merged["entity"] is None and len(self.entities) == 1:
            merged["entity"] = self.entities[0]
        return ReadOptions(**merged)
