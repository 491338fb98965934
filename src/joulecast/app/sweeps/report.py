"""A sweep's own report: the jobs that failed, and its files."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from joulecast.app.tracking.record import Record
from joulecast.core import words
from joulecast.core.grouping import grouped
from joulecast.core.result import Result, Table
from joulecast.report.destination import write_folder, written
from joulecast.report.folder import contents

MOST_CAUSES = 5
# The file or folder that shows a format to be there.
MARKS = {
    "page": "report.html",
    "figures": "figures",
    "word": "briefing.docx",
    "workbook": "results.xlsx",
    "latex": "latex",
}


def write(result: Result, folder: Path, formats: Collection[str]) -> None:
    """The formats that the folder already has are renewed too, so that a repeat takes nothing away."""
    present = {name.partition("/")[0] for name in written(folder)}
    wanted = [name for name, mark in MARKS.items() if name in formats or mark in present]
    write_folder(contents(result, folder, wanted, of_run=False), folder)


def failures(failed: Sequence[Record], jobs: int) -> Result:
    if not failed:
        return Result()
    frame = pd.DataFrame([(record.name, record.error) for record in failed], columns=["job", "cause"])
    return Result(
        cautions=(f"{failed_share(failed, jobs)} The results leave them out.", *causes(failed)),
        tables={"failed": Table(frame, "Jobs that failed")},
    )


def failed_share(failed: Sequence[Record], jobs: int) -> str:
    return f"{len(failed):,} of {words.count(jobs, 'job')} failed."


def causes(failed: Sequence[Record]) -> list[str]:
    """Lists each error once, after the names of the jobs that it stopped."""
    names = grouped((record.error, record.name) for record in failed)
    lines = [f"{words.listing(jobs, most=3)}: {error}" for error, jobs in names.items()]
    if (more := len(lines) - MOST_CAUSES) > 0:
        lines[MOST_CAUSES:] = [f"and {words.count(more, 'other cause')}"]
    return lines
