"""A million cells: `joulecast.read` against the library call that only returns the raw grid.

Run with `python benchmarks/reading.py`. The target is a ratio of at most 3, in CPU time.
"""

import argparse
import csv
import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import xlsxwriter
from python_calamine import CalamineWorkbook

from joulecast.data.read import read

YEARS = range(1965, 2025)
SERIES = [f"Indicator {number} (TJ)" for number in range(20)]
MISSING_SHARE = 0.1
# How a value is written, and the delimiter that goes with it.
STYLES: dict[str, tuple[Callable[[float], object], str]] = {
    "plain": (lambda value: value, ","),
    "commas": (lambda value: str(value).replace(".", ","), ";"),
    "flags": (lambda value: f"{value} {['', 'p', 'e', '', 'bp'][int(value * 1000) % 5]}", "\t"),
    "thousands": (lambda value: f"{value:,}", ","),
}


def table(layout: str, style: str, cells: int) -> list[list]:
    written = STYLES[style][0]
    rng = np.random.default_rng(0)

    def values(size: int) -> list:
        drawn = rng.lognormal(6, 2, size).round(3).tolist()
        return [
            "" if gone else written(v)
            for v, gone in zip(drawn, rng.random(size) < MISSING_SHARE, strict=True)
        ]

    def entities(cells_each: int) -> list[str]:
        return [f"District {number}" for number in range(round(cells / cells_each))]

    if layout == "across":
        names = entities(len(SERIES) * (len(YEARS) + 2))
        return [
            ["Region", "Indicator", *YEARS],
            *([e, s, *values(len(YEARS))] for e in names for s in SERIES),
        ]
    if layout == "down":
        names = entities(len(YEARS) * (len(SERIES) + 2))
        return [["Region", "Year", *SERIES], *([e, y, *values(len(SERIES))] for e in names for y in YEARS)]
    keys = [(e, s, y) for e in entities(len(SERIES) * len(YEARS) * 4) for s in SERIES for y in YEARS]
    return [
        ["Region", "Indicator", "Year", "Value"],
        *([*k, v] for k, v in zip(keys, values(len(keys)), strict=True)),
    ]


def save(rows: list[list], path: Path, delimiter: str) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
        return
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)


def raw_grid(path: Path, delimiter: str) -> list[list]:
    if path.suffix == ".csv":
        with path.open(newline="") as file:
            return list(csv.reader(file, delimiter=delimiter))
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False)


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--formats", nargs="+", default=["csv", "xlsx"])
    parser.add_argument("--styles", nargs="+", default=list(STYLES), help="of text files")
    args = parser.parse_args()
    print(f"{'file':22} {'raw grid':>9} {'read':>9} {'ratio':>6}   (best of {args.repeats})")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, style, layout in product(args.formats, args.styles, ("across", "down", "long")):
            if suffix != "csv" and style != "plain":
                continue
            path, delimiter = Path(folder, f"{layout}_{style}.{suffix}"), STYLES[style][1]
            save(table(layout, style, args.cells), path, delimiter)
            works = (partial(raw_grid, path, delimiter), partial(read, path))
            raw, ours = np.min([list(map(seconds, works)) for _ in range(args.repeats)], axis=0)
            print(f"{path.name:22} {raw:7.3f} s {ours:7.3f} s {ours / raw:6.1f}", flush=True)


if __name__ == "__main__":
    main()
