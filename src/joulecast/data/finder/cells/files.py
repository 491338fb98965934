"""Grids of cells from text, workbooks, archives, Parquet and Stata files, within stated limits."""

from __future__ import annotations

import csv
import gzip
import io
import re
import struct
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePath

import chardetng_py
import numpy as np
import pandas as pd
import webencodings
from pandas.api.types import is_integer_dtype

from joulecast.core.errors import InputError, unknown
from joulecast.core.words import listing
from joulecast.data.finder.cells import workbooks
from joulecast.data.finder.cells.grid import Grid
from joulecast.data.finder.cells.periods import period
from joulecast.data.finder.cells.vocabulary import TIMES, Role, role_of
from joulecast.data.finder.cells.workbooks import Opened, within
from joulecast.data.spec import ReadOptions

_ZIP, _GZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1"
# Only signs beyond ASCII; or m³ at a word's end or £ before no vowel, where the Polish mł and Ł never stand.
_WESTERN = re.compile(
    rb"\A[^\xc0-\xff]*\Z|m\xb3(?![a-z\x80-\xff])|(?<![A-Z\x80-\xff])\xa3(?![aeouyAEOUY\x80-\xff])"
)
_LARGE_TEXT = 200_000  # characters
_MOST_REGULAR_COLUMNS = 200  # in a wider table, the cost of each column outweighs the gain
_PACKED = re.compile(r"(?!__MACOSX|.*meta_?data).*\.(csv|tsv|txt|xlsx?|ods|parquet|dta)", re.IGNORECASE)


def open_file(path: Path, options: ReadOptions) -> Opened:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a data file in it.")
        if not path.exists():
            beside = [file.name for file in path.parent.glob("*.*") if file.is_file()]
            raise InputError(f"There is no file {path}. {unknown('file', path.name, sorted(beside))}")
        within(path.stat().st_size, "bytes", path.name)
        with path.open("rb") as file:
            content = file.read(workbooks.LIMITS["bytes"] + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    try:
        if content.startswith(_GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(workbooks.LIMITS["bytes"] + 1)
        if content.startswith(_ZIP) and not workbooks.is_workbook(content):
            return _archive(content, path.name, options)
        return _open(content, path.name, options)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise InputError(
            f"Cannot open {path.name} as a workbook or an archive ({error}). Save or download it again."
        ) from None


def _open(content: bytes, name: str, options: ReadOptions) -> Opened:
    within(len(content), "bytes", name)
    if not content.strip():
        raise InputError(f"{name} is empty. Save or download it again.")
    if content.startswith((_ZIP, _OLD_EXCEL)):
        return workbooks.open_workbook(content, name, options.sheet)
    if content.startswith(_PARQUET) or ".dta" in PurePath(name.lower()).suffixes:
        return _typed_file(content, name)
    return _text_file(content, name, options)


def _archive(content: bytes, name: str, options: ReadOptions) -> Opened:
    """Opens a zip, whose data files count as the sheets of a workbook."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = [member for member in archive.namelist() if _PACKED.fullmatch(member)]
    if not members:
        raise InputError(f"{name} is an archive of {listing(archive.namelist())}, without a data file.")
    if len(members) > 1:
        stems = [member.rpartition(".")[0] for member in members]
        members = [members[stems.index(s)] for s in workbooks.chosen(options.sheet, stems)] or members
        options = options.model_copy(update={"sheet": ()})
    within(sum(archive.getinfo(member).file_size for member in members), "bytes", name)
    grids: list[Grid] = []
    skipped, faults = [(member, "not opened") for member in archive.namelist() if member not in members], []
    for member in members:
        try:
            opened = _open(archive.read(member), member, options)
        except InputError as fault:
            faults.append(fault)
            continue
        sheet = PurePath(member).stem * (len(members) > 1)
        grids += [replace(grid, file=f"{name}/{member}", sheet=grid.sheet or sheet) for grid in opened.grids]
        skipped, faults = [*skipped, *opened.skipped], [*faults, *opened.faults]
        within(sum(grid.cells.size for grid in grids), "cells", name)
    return Opened(grids, f"{members[0]}: {opened.form}" if grids else "", skipped, faults)


def _typed_file(content: bytes, name: str) -> Opened:
    from pyarrow import ArrowException, parquet

    try:
        if content.startswith(_PARQUET):
            about = parquet.read_metadata(io.BytesIO(content))
            within(about.num_rows * about.num_columns, "cells", name)
            groups = map(about.row_group, range(about.num_row_groups))
            within(sum(group.total_byte_size for group in groups), "unpacked bytes", name)
            frame, form = pd.read_parquet(io.BytesIO(content)), "Parquet"
        else:
            frame, form = _stata(content), "Stata"
    except InputError:
        raise
    except (ArrowException, ValueError, KeyError, struct.error) as error:
        raise InputError(f"Cannot open {name} ({error}). Save or download it again.") from None
    frame = with_index_as_columns(frame)
    within(frame.size, "cells", name)
    short = frame.select_dtypes("float32")  # by way of text, 0.1 stays 0.1
    frame[short.columns] = short.to_numpy().astype(str).astype(float)
    return Opened([Grid.of_frame(frame, name)], form)


def _stata(content: bytes) -> pd.DataFrame:
    """Reads a Stata file. pandas refuses two codes with one label, so the later one gets its code added."""
    with pd.read_stata(io.BytesIO(content), iterator=True) as reader:
        for labels in reader.value_labels().values():
            first = {label: code for code, label in reversed(labels.items())}
            labels |= {code: f"{label} ({code})" for code, label in labels.items() if first[label] != code}
        return reader.read()


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Moves the index to columns. Plain row numbers are ignored, unless no column holds the years."""
    dated = any(
        (role := role_of(str(name))) in TIMES
        or period(name).year
        or (role is Role.MONTH and any(period(cell).year for cell in frame.iloc[:3, at]))
        for at, name in enumerate(frame.columns)
    )
    names = frame.index.names
    if (names == [None] and dated and is_integer_dtype(frame.index)) or set(names) <= set(frame.columns):
        return frame
    return frame.reset_index(names=["" if name is None else name for name in names], allow_duplicates=True)


def _text_file(content: bytes, name: str, options: ReadOptions) -> Opened:
    text, encoding = _decode(content, name, options.encoding)
    if re.match(r"\s*(<[!?a-zA-Z]|%PDF|\{\s*\")", text) or "\0" in text[:1000]:
        raise InputError(
            f"{name} is not a table of text. Open it and save it as CSV or xlsx. If it is UTF-16 without a "
            "byte order mark, pass --encoding utf-16-le."
        )
    delimiter = options.delimiter or _delimiter(text[:100_000])
    if len(text) > workbooks.LIMITS["cells"]:
        within(text.count(delimiter) + text.count("\n"), "cells", name)
    spaced = f'{delimiter} "' in text[:5000]  # otherwise leading spaces are kept, as an indent
    cells = _split_regular(text, delimiter) if len(text) > _LARGE_TEXT and not spaced else None
    if cells is None:
        cells, widths = _split_any(text, delimiter, spaced, name)
    else:
        widths = np.full(len(cells), cells.shape[1])
    grid = Grid(cells, name, delimiter=delimiter, widths=widths)
    separator = "tabs" if delimiter == "\t" else f"'{delimiter}'"
    return Opened([grid], f"{encoding} text separated by {separator}")


def _decode(content: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    try:
        if encoding:
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        # The library is slow, so it sees some lines from where the first letter beyond ASCII stands.
        start = content.rfind(b"\n", 0, int((np.frombuffer(content, np.uint8) > 127).argmax())) + 1
        shown = content[start : content.find(b"\n", start + 50_000) + 1 or None]
        # A western domain settles the tie between m³ and mł, but would overrule the letters of a Czech file.
        guess = chardetng_py.detect(shown, allow_utf8=True, tld=b"uk" if _WESTERN.search(shown) else None)
        text, found = webencodings.decode(content, guess, "strict")
    except (LookupError, ValueError) as error:
        raise InputError(f"Cannot read {name} as text: {error}. Try another --encoding.") from None
    return text, found.name


def _delimiter(start: str) -> str:
    # The library sees the shape of the lines alone, since flags beside values make it doubt the right one.
    shape = re.sub(r'[^,;\t|"\n]+', "1", "\n".join(start.splitlines()[:60]))
    if len(candidates := [mark for mark in ",;\t|" if mark in shape] or [","]) == 1:
        return candidates[0]  # nothing to choose, and the import takes longer than reading most files
    from clevercsv import Detector

    dialect = Detector().detect(shape, delimiters=candidates, method="consistency")
    return (dialect and dialect.delimiter) or ","


def _split_regular(text: str, delimiter: str) -> np.ndarray | None:
    """Returns the cells of a long table quickly, or None unless all its rows have the same few cells."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = [str(column) for column in range(text.count(delimiter, 0, text.find("\n")) + 1)]
    if not 1 < len(names) <= _MOST_REGULAR_COLUMNS or not delimiter.isascii() or text.count('"') % 2:
        return None
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(text.encode()),
            arrow_csv.ReadOptions(use_threads=False, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values='"' in text, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows * len(names) > workbooks.LIMITS["cells"]:
        return None
    cells = np.empty((table.num_rows, len(names)), object, order="F")
    for at, column in enumerate(table.columns):
        if len(column[:1000].unique()) < 500:  # names and years recur, so each becomes one Python string
            coded = column.combine_chunks().dictionary_encode()
            cells[:, at] = coded.dictionary.to_numpy(zero_copy_only=False)[coded.indices.to_numpy()]
        else:
            cells[:, at] = column.to_numpy()
    return cells


def _split_any(text: str, delimiter: str, spaced: bool, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Returns the cells, with short rows padded, and how many cells each row had."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes twice as long
    cells: list[str] = []  # one list for each row would busy the garbage collector
    widths: list[int] = []
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced):
            cells += row
            widths.append(len(row))
        if cells and "\n" in cells[-1].strip() and text.count('"') % 2:
            widths.pop()
            raise csv.Error
    except csv.Error:
        at = len(widths) + 1
        raise InputError(f"{name}, row {at}: a quotation mark is never closed. Close it.") from None
    lengths = np.array(widths, int)
    within(len(lengths) * (width := int(lengths.max(initial=1))), "cells", name)
    padded = np.full((len(lengths), width), "", object)
    padded[np.arange(width) < lengths[:, None]] = np.fromiter(cells, object, len(cells))
    return padded, lengths
