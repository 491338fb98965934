"""`joulecast.read`, a file or frame as a long frame, and `joulecast.inspect`, what became of its cells."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.settings import checked
from joulecast.data.finder.cells.files import open_file
from joulecast.data.finder.cells.uses import SheetUses
from joulecast.data.finder.source import not_understood, read_grids
from joulecast.data.frames import read_frame
from joulecast.data.gather import files_of, gather
from joulecast.data.left_out import sheets_of
from joulecast.data.spec import DataSpec, FileSpec
from joulecast.data.stored import past_years

Readable: TypeAlias = str | os.PathLike[str] | Sequence[Any] | pd.DataFrame | pd.Series


def read(source: Readable, **options: Any) -> pd.DataFrame:
    """The observed values of a file, of several joined, or of a frame: `entity, series, year, value`.

    `options` are the keys of a study's `data:` entry, such as `sheet`, `decimal`, `entities` or `series`.
    """
    if refused := {"derived", "fill_ends", "longest_gap", "files", "example"} & set(options):
        raise InputError(
            f"read returns what the file holds, so '{min(refused)}' has no place here. Use a study."
        )
    if isinstance(source, pd.DataFrame | pd.Series):
        spec = checked(DataSpec, options)
        sources = [read_frame(source, spec.options_of(FileSpec.model_validate("")))]
    else:
        spec, sources = checked(DataSpec, {"files": source, **options}), []
    return past_years(gather(spec, {}, sources).table)


def inspect(source: str | os.PathLike[str] | Sequence[Any], **options: Any) -> dict[str, Any]:
    """What becomes of each cell of a file, or of several, as plain data that JSON can hold.

    `sheets` has an entry for each sheet: its `file`, its `sheet` name, its `cells` and their `roles` row by
    row, and `left_out`, with the `reason`, the count of `numbers` and the ranges `where` they are. `refusal`
    is None, or has the `message` that `read` would raise, and the `option` and `choices` that would cure it.
    """
    spec = checked(DataSpec, {"files": source, **options})
    sheets: list[SheetUses] = []
    sources, refusal = [], None
    try:
        for file in files_of(spec):
            opened = open_file(Path(file.path), spec.options_of(file))
            sheets += map(not_understood, opened.grids)
            sources.append(read_grids(Path(file.path).name, opened, spec.options_of(file)))
            sheets = [sheet for each in sources for sheet in each.sheets]
        sheets = sheets_of(gather(spec, spec.formulas(), sources), with_choices=True)
    except InputError as error:
        option, choices = astuple(error.question) if error.question else (None, ())
        refusal = {"message": str(error), "option": option, "choices": list(choices)}
    return {"sheets": list(map(_plain, sheets)), "refusal": refusal}


def _plain(sheet: SheetUses) -> dict[str, Any]:
    def plain(cell: object) -> object:
        exact = isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell))
        return cell if exact else str(cell)

    return {
        "file": sheet.grid.file,
        "sheet": sheet.grid.sheet,
        "cells": [list(map(plain, row)) for row in sheet.grid.cells.tolist()],
        "roles": [list(map(str, row)) for row in sheet.uses().tolist()],
        "left_out": [left._asdict() | {"reason": str(left.reason)} for left in sheet.left_out],
    }
