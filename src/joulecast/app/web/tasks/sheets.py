"""A sheet's cells with what became of each, a screenful at a time."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from joulecast.app.web.shelf import Document
from joulecast.app.web.tasks.study import file_stamps, spec_of
from joulecast.data.finder.cells.uses import Use
from joulecast.data.gather import files_of
from joulecast.data.read import inspect
from joulecast.data.spec import ReadOptions

ROWS, COLUMNS = 60, 80
LONGEST_TEXT = 200


def sheets(folder: Path, document: Document, sheet: int | None = None, row: int = 0) -> dict[str, Any]:
    """Reads the sheets before any series or country is chosen, to show all that the reader found."""
    kept = {*ReadOptions.model_fields, "files", "example"}
    data = {key: value for key, value in document["study"]["data"].items() if key in kept}
    found = _inspected(folder, json.dumps(data), file_stamps(folder))
    if not found:
        return {"names": []}
    if sheet is None:  # the first with values, as a workbook often opens with its contents
        sheet = next(
            (at for at, each in enumerate(found) if any(Use.VALUE in row for row in each["roles"])), 0
        )
    shown = found[sheet := min(sheet, len(found) - 1)]
    rows = slice(row, row + ROWS)
    return {
        "names": [{"file": each["file"], "sheet": each["sheet"]} for each in found],
        "sheet": sheet,
        "row": row,
        "rows": len(shown["cells"]),
        "columns": len(shown["cells"][0]) if shown["cells"] else 0,
        "step": ROWS,
        "cells": [list(map(_text, each[:COLUMNS])) for each in shown["cells"][rows]],
        "roles": [each[:COLUMNS] for each in shown["roles"][rows]],
        "left_out": shown["left_out"],
    }


@lru_cache(maxsize=1)
def _inspected(folder: Path, data: str, stamps: tuple) -> list[dict[str, Any]]:
    spec = spec_of(folder, json.loads(data))
    options = spec.model_dump(include=set(ReadOptions.model_fields), exclude_defaults=True)
    return inspect(list(files_of(spec)), **options)["sheets"]


def _text(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell)[:LONGEST_TEXT]
