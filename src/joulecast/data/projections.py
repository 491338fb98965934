"""Years that a publisher marks as estimates or projections."""

from __future__ import annotations

import numpy as np
import pandas as pd

from joulecast.core.words import count, listing, span
from joulecast.data.finder.cells.vocabulary import ESTIMATE, PROJECTION

MARKS = ("estimate", "projection")


def marked_years(yearly: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """Returns whether each row is an "estimate", a "projection" or observed (""), and a note.

    A mark counts only after the last firmer value: a series that is projected throughout is all that its
    file has to say, and an estimate between observations is part of the history.
    """
    kinds = np.full(len(yearly), "", object)
    if not yearly["status"].any():
        return kinds, []
    for status, kind in zip((ESTIMATE, PROJECTION), MARKS, strict=True):
        firmer = yearly["year"].where(yearly["status"] < status)
        last = firmer.groupby([yearly["entity"], yearly["series"]]).transform("max")
        kinds[(yearly["year"] > last).to_numpy()] = kind
    apart = yearly[kinds != ""]
    if not len(apart):
        return kinds, []
    years = span(apart["year"].min(), apart["year"].max())
    return kinds, [
        f"Kept apart {count(len(apart), 'value')} in {years} that the "
        f"file marks as estimates or projections, of {listing(apart['series'].unique(), most=3)}. They are "
        "neither fitted nor scored; --projections observed takes them in."
    ]
