"""Names of files and sheets, made from text that may be a user's."""

import re
from collections.abc import Iterable

from joulecast.core.result import Result, Table

_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # Windows reserves these


def named_tables(result: Result) -> dict[str, Table]:
    """Returns the tables by the names of their files."""
    return dict(
        zip(safe_names(result.tables, taken=["iamc", "all-tables"]), result.tables.values(), strict=True)
    )


def safe_names(names: Iterable[str], longest: int = 60, taken: Iterable[str] = ()) -> list[str]:
    """Makes names that any file system accepts, and that are distinct even where case is ignored."""
    used = {name.casefold() for name in taken}
    result = []
    for name in names:
        stem = re.sub(r"[^\w-]+", "_", name).strip("_-")[:longest] or "unnamed"
        candidate, copy = stem, 1
        while candidate.casefold() in used or _DEVICES.fullmatch(candidate):
            copy += 1
            candidate = f"{stem[: longest - len(str(copy)) - 1]}_{copy}"
        used.add(candidate.casefold())
        result.append(candidate)
    return result
