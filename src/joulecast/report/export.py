"""One table as a file of its own."""

from pathlib import Path

from joulecast.core.errors import unknown
from joulecast.core.result import Result, Table
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import write_file
from joulecast.report.latex import latex_table


def export_table(table: Table, path: str | Path) -> Path:
    """Write `table` as CSV, a workbook or LaTeX, as the suffix of `path` says."""
    path = Path(path).expanduser()
    match path.suffix.lower():
        case ".csv":
            content = csv_bytes(table.frame)
        case ".tex":
            content = latex_table(table, path.stem).encode()
        case ".xlsx":
            from joulecast.report.workbook import workbook

            content = workbook(Result(title=table.caption, tables={path.stem: table}), summary=False)
        case _:
            raise unknown("file type", path.suffix or path.name, [".csv", ".xlsx", ".tex"])
    write_file(content, path)
    return path
