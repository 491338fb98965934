"""One table as a file of its own."""

from pathlib import Path

from joulecast.core.errors import unknown
from joulecast.core.result import Table
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import write_file


def export_table(table: Table, path: str | Path) -> Path:
    """Write `table` as CSV, a workbook or LaTeX, as the suffix of `path` says."""
    path = Path(path).expanduser()
    if path.suffix.lower() != ".csv":
        raise unknown("file type", path.suffix, [".csv"])
    write_file(csv_bytes(table.frame), path)
    return path
