"""Key: the name of one series of one entity."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

NO_ENTITY = "all"  # the entity of a table that names none


class Key(NamedTuple):
    entity: str
    series: str

    def __str__(self) -> str:
        return self.series if self.entity == NO_ENTITY else f"{self.series} ({self.entity})"


def key_columns(keys: Iterable[Key], rows: np.ndarray) -> pd.DataFrame:
    """Returns the `entity` and `series` columns of a table whose lines belong to `rows`."""
    return pd.DataFrame(list(keys), columns=["entity", "series"]).take(rows).reset_index(drop=True)


def lines_of(table: pd.DataFrame, key: Key) -> pd.DataFrame:
    """Returns the lines of a table that belong to one series."""
    return table[(table["entity"] == key.entity) & (table["series"] == key.series)]


def factorize_keys(table: pd.DataFrame) -> tuple[np.ndarray, list[Key]]:
    """Returns each line's position among the table's keys, and those keys. It reverses `key_columns`."""
    (entity, entities), (series, names) = (pd.factorize(table[name]) for name in Key._fields)
    rows, pairs = pd.factorize(entity * len(names) + series)
    return rows, list(map(Key, entities[pairs // len(names)].tolist(), names[pairs % len(names)].tolist()))
