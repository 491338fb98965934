"""One table as a file of its own: CSV, a workbook or LaTeX, as the suffix says."""

import os
from pathlib import Path

from joulecast.core.errors import InputError, unknown
from joulecast.core.result import Result, Table
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import write_file
from joulecast.report.latex import latex_table


def _workbook(table: Table, name: str) -> bytes:
    from joulecast.report.workbook import workbook

    return workbook(Result(title=table.caption, tables={name: table}))


_WRITERS = {
    ".csv": lambda table, _: csv_bytes(table.frame),
    ".xlsx": _workbook,
    ".tex": lambda table, name: latex_table(table, name).encode(),
}


def check_export(path: Path) -> None:
    """Refuses an unknown file type, and a file that exists: nothing shows whether joulecast wrote it."""
    if path.suffix.lower() not in _WRITERS:
        raise unknown("file type", path.suffix or path.name, _WRITERS)
    if os.path.lexists(path):
        raise InputError(f"{path} exists and is left as it is. Delete it, or name another with --output.")


def export_table(table: Table, path: Path) -> None:
    write_file(_WRITERS[path.suffix.lower()](table, path.stem), path)
