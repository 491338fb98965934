"""The result folder: which files it holds."""

import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from joulecast.core.errors import unknown
from joulecast.core.result import Result
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import check_destination, explained, write_folder
from joulecast.report.iamc import iamc
from joulecast.report.latex import latex_files
from joulecast.report.names import named_tables
from joulecast.report.pictures import Map, Picture, pictures
from joulecast.studies.config.strict_yaml import to_yaml

FORMATS = ("page", "figures", "word", "workbook", "latex", "iamc")
DRAWN_AS = {"page": ("svg",), "figures": ("png", "svg", "pdf"), "word": ("png",)}


def save(
    result: Result,
    folder: str | Path,
    formats: Iterable[str] = FORMATS,
    extra: Mapping[str, str | bytes] | None = None,
) -> Path:
    """Writes the tables, metrics and config, then `formats` and the `extra` files, all or nothing."""
    folder = Path(folder).expanduser()
    write_folder(contents(result, folder, formats, extra), folder)
    return folder


def contents(
    result: Result,
    folder: Path,
    formats: Iterable[str],
    extra: Mapping[str, str | bytes] | None = None,
    of_run: bool = True,
    each: Map = map,
) -> dict[str, bytes]:
    """Makes the files to be saved in `folder`, which is checked before the work.

    A report that is not `of_run`, such as a sweep's, has no config, metrics or fitted parameters. `each`
    draws the figures, and the tables are made before they are waited for.
    """
    formats = tuple(formats)
    for name in formats:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    check_destination(folder)
    kinds = {kind for name in formats for kind in DRAWN_AS.get(name, ())}
    drawn = pictures(result.charts, kinds, each) if kinds else ()
    with explained(folder):  # a workbook goes through temporary files
        files: dict[str, str | bytes] = {
            f"{name}.csv": csv_bytes(table.frame) for name, table in named_tables(result).items()
        }
        files |= {**(_of_run(result) if of_run else {}), **(extra or {})}
        files |= _exports(result, formats)
        files |= _illustrated(result, formats, list(drawn), list(files))
    return {name: body.encode() if isinstance(body, str) else body for name, body in files.items()}


def _of_run(result: Result) -> dict[str, str | bytes]:
    metrics = _plain(result.metrics)
    if metrics.get("evaluations") is not None:
        metrics["evaluations"] = int(metrics["evaluations"])
    return {
        "metrics.json": json.dumps(metrics, indent=2) + "\n",
        "fitted.json": json.dumps(_plain(result.fitted), indent=2, ensure_ascii=False) + "\n",
        "config.yaml": to_yaml(_plain(result.config)),
    }


def _exports(result: Result, formats: tuple[str, ...]) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    if "workbook" in formats:
        from joulecast.report.workbook import workbook

        files["results.xlsx"] = workbook(result)
    if "latex" in formats:
        files |= {
            f"latex/{name}": text for name, text in latex_files(named_tables(result), result.leading).items()
        }
    yearly = not result.fans or result.fans.per_year == 1  # the format has a column for each year
    if "iamc" in formats and yearly and "forecast" in result.tables and len(result.tables["forecast"].frame):
        files["iamc.csv"] = csv_bytes(iamc(result.tables["forecast"].frame))
    return files


def _illustrated(
    result: Result, formats: tuple[str, ...], drawn: list[Picture], others: list[str]
) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    if "figures" in formats:
        files |= {f"figures/{each.name}.{kind}": body for each in drawn for kind, body in each.files.items()}
    if "word" in formats:
        from joulecast.report.briefing import briefing

        files["briefing.docx"] = briefing(result, drawn)
    if "page" in formats:  # last, since it links to the rest
        from joulecast.report.page import page

        files["report.html"] = page(result, drawn, [*files, *others])
    return files


def _plain(value: Any) -> Any:
    """Converts `value` to the types that JSON and YAML share, with null for what is undefined."""
    if type(value) in (str, int):  # most values are, and the tests below are slow
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else str(value)
