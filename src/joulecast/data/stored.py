"""A run's own copy of its data, as CSV text that reads back exactly."""

from __future__ import annotations

import hashlib
import io

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from joulecast.core.errors import InputError
from joulecast.core.panel import LONG_COLUMNS

TABLE_COLUMNS = [*LONG_COLUMNS, "unit"]
# Only in a table with more than observed years. `period` counts a year's months or quarters from 1, and
# `per_year` says which; `kind` is how they make a year, or marks an estimate or a projection.
FURTHER_COLUMNS = ["period", "per_year", "kind"]
_TYPES = {"entity": str, "series": str, "year": "int64", "value": float, "unit": str}
_TYPES |= {"period": "int64", "per_year": "int64", "kind": str, "title": str}
# A spreadsheet would run a cell that starts so. The apostrophe is escaped too, which makes it reversible.
_RISKY_START = r"^(?=[=+\-@\t\r'])"


def observed(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows that are observed values for whole years."""
    return table.loc[table["kind"] == "", TABLE_COLUMNS] if "kind" in table else table


def with_further_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Adds FURTHER_COLUMNS to a table of observed years, which lacks them."""
    return table if "kind" in table else table.assign(period=0, per_year=1, kind="")


def past_years(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the publisher's values for whole past years, its estimates included, as a long frame."""
    past = table[table["kind"].isin(["", "estimate"])].reset_index(drop=True) if "kind" in table else table
    return past[LONG_COLUMNS]


def defused(table: pd.DataFrame) -> pd.DataFrame:
    """Puts an apostrophe before any text that a spreadsheet would run."""
    texts = [column for column in table.columns if _TYPES.get(column) is str]
    return table.assign(**{column: _each_distinct(table[column], _RISKY_START, "'") for column in texts})


def table_to_csv(table: pd.DataFrame) -> str:
    """Writes the table with Arrow, which is ten times as fast as pandas."""
    rows, columns = io.BytesIO(), pa.Table.from_pandas(defused(table), preserve_index=False, nthreads=1)
    pyarrow.csv.write_csv(columns, rows, pyarrow.csv.WriteOptions(include_header=False))
    return ",".join(table.columns) + "\n" + rows.getvalue().decode()


def table_from_csv(text: str) -> pd.DataFrame:
    try:
        # Values come in as text, since the parser's own conversion may be off in the last digit.
        types = _TYPES | {"value": object}
        header = text.partition("\n")[0].rstrip().split(",")
        columns = TABLE_COLUMNS + FURTHER_COLUMNS * ("kind" in header) + ["title"] * ("title" in header)
        table = pd.read_csv(io.StringIO(text), usecols=columns, dtype=types, na_filter=False)
        table = table.astype({column: _TYPES[column] for column in columns})
    except ValueError as error:
        raise InputError(f"The stored data are damaged ({error}). Run the study from its files.") from None
    return table.assign(**{c: _each_distinct(table[c], "^'", "") for c in columns if _TYPES[c] is str})


def fingerprint(table: pd.DataFrame) -> str:
    """Returns a hash that is the same for the same values, names and units, in any row order."""
    rows = pd.util.hash_pandas_object(table[[c for c in _TYPES if c in table]], index=False).sort_values()
    return hashlib.sha256(rows.to_numpy().astype("<u8").tobytes()).hexdigest()[:16]


def _each_distinct(texts: pd.Series, pattern: str, replacement: str) -> pd.Series:
    codes, distinct = pd.factorize(texts)
    changed = pd.Series(distinct, dtype=object).str.replace(pattern, replacement, regex=True).astype(str)
    return changed.take(codes).set_axis(texts.index)
