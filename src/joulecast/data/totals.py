"""Finds the totals that a table holds beside their parts, from the numbers."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from joulecast.core import units
from joulecast.core.panel import Panel

MOST_SERIES = 200  # among which totals are looked for
MOST_YEARS = 600  # entity-years on which a total is looked for; it is then checked on all
FEWEST_YEARS = 5
SLACK = 0.002  # of the total, for rounding


def find_totals(panel: Panel, names: Sequence[str]) -> dict[str, list[str]]:
    """Returns each total whose parts add up to it in every year and entity, with no part under two.

    Where a total can be split in several ways, the finest split is found, and subtotals are nested in it.
    """
    names = [n for n in names if panel.kind(n).additive or panel.kind(n).measure == "share"]
    if not 3 <= len(names) <= MOST_SERIES:
        return {}
    rows = panel.rows_of(panel.entities, names)
    values = np.where(rows[..., None] >= 0, panel.observed().values[rows], np.nan)
    values = values.swapaxes(1, 2).reshape(-1, len(names))  # a line for each entity and year
    sizes = np.nansum(np.abs(values), axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    usable = [column for column in np.argsort(sizes, kind="stable").tolist() if sizes[column] > 0]
    leaves: dict[int, frozenset[int]] = {}
    for place, total in enumerate(usable):
        unit = panel.unit(names[total])
        alike = [c for c in usable[:place] if c not in leaves and _same_unit(panel.unit(names[c]), unit)]
        if parts := _parts_of(values, total, alike):
            leaves[total] = frozenset(parts)
    return _nested(leaves, names)


def _same_unit(unit: str, other: str) -> bool:
    return not (unit and other) or units.factor_or_nan(unit, other) == 1


def _parts_of(values: np.ndarray, total: int, candidates: list[int]) -> list[int]:
    """Finds a total's parts by non-negative least squares, which gives a part 1 and anything else 0."""
    known = ~np.isnan(values) & (np.abs(values[:, total, None]) > 0)
    candidates = [c for c in candidates if known[:, c].sum() >= max(known[:, total].sum() / 2, FEWEST_YEARS)]
    complete = values[known[:, candidates].all(axis=1)]
    if len(candidates) < 2 or len(complete) < FEWEST_YEARS:
        return []
    sample = complete[:: -(-len(complete) // MOST_YEARS)]
    shares = sample[:, candidates] / sample[:, total, None]
    if np.abs(shares).sum(axis=1).min() < 1 - SLACK:
        return []
    from scipy.optimize import nnls

    chosen = nnls(shares, np.ones(len(shares)), maxiter=100 * len(candidates))[0] > 0.5
    for _ in candidates:  # rounding can hide a small part from the fit, so single changes are tried
        trials = chosen ^ np.eye(len(candidates) + 1, len(candidates), -1, bool)
        if not (best := int(np.argmin(((shares @ trials.T - 1) ** 2).sum(axis=0)))):
            break
        chosen = trials[best]
    parts = [column for column, is_part in zip(candidates, chosen, strict=True) if is_part]
    lines = values[~np.isnan(values[:, [total, *parts]]).any(axis=1)]
    slack = np.maximum(SLACK * np.abs(lines[:, total]), _rounding(lines[:, [total, *parts]]))
    gaps = np.abs(lines[:, parts].sum(axis=1) - lines[:, total])
    # Chance can match a sum within its slack, but not the way that it moves from year to year.
    tracks = gaps.mean() < 0.2 * np.abs(np.diff(lines[:, total])).mean()
    return parts if len(parts) > 1 and (gaps <= slack).all() and tracks else []


def _rounding(lines: np.ndarray) -> float:
    """Returns the most that a sum can be off, if its figures are rounded to the decimals that they show."""
    for decimals in range(4):
        if np.allclose(lines, lines.round(decimals), rtol=0, atol=1e-9):
            return min(0.5 * 10.0**-decimals * lines.shape[1], 0.02 * np.abs(lines[:, 0]).mean())
    return 0.0


def _nested(leaves: dict[int, frozenset[int]], names: Sequence[str]) -> dict[str, list[str]]:
    """Nests the totals, widest first. One that cuts across another, or repeats it, is left out."""
    kept: dict[int, frozenset[int]] = {}
    for total, its_leaves in sorted(leaves.items(), key=lambda item: -len(item[1])):
        if all(its_leaves < other or its_leaves.isdisjoint(other) for other in kept.values()):
            kept[total] = its_leaves
    totals = {}
    for total, its_leaves in kept.items():
        inner = [
            t
            for t, each in kept.items()
            if each < its_leaves and not any(each < o < its_leaves for o in kept.values())
        ]
        totals[names[total]] = [
            names[c] for c in sorted({*inner, *its_leaves.difference(*(kept[t] for t in inner))})
        ]
    return totals
