"""The lowest and highest values that a series can take, and how a share's path bends towards them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from joulecast.core.arrays import codes_of, ratio
from joulecast.core.kinds import Kind
from joulecast.core.quantities import Measure

ROUNDING = 1.005  # rounded parts may add up to this much of their whole
STRAIGHT = 0.5  # the share of the way to a limit that a path covers before it begins to bend
SMALLEST_FRACTION = 0.25  # a share that has stayed under this is far from 1 and from 100 alike
TAKE_OFF = 3.0  # a share under 1 that grows so many times in five years is a percentage taking off


def limits_of(
    names: Sequence[str],
    measure: Callable[[str], Measure],
    kind: Callable[[str], Kind],
    values: np.ndarray,
    recent: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """By row: the (lowest, highest) possible value, and whether it is a share, which bends towards those.

    A declared range stands. Otherwise a series that has never been negative stays so, unless it is a
    balance, and a share that has never passed its whole stays within that. `recent` holds the `values`
    with each row's last in the last column.
    """
    codes, measures = codes_of(names), {name: measure(name) for name in dict.fromkeys(names)}
    kinds = {name: kind(name) for name in measures}
    flags = [
        (k.measure == "share", k.percent, k.can_be_negative or measures[n].signed) for n, k in kinds.items()
    ]
    share, percent, signed = np.array(flags, bool).reshape(-1, 3)[codes].T
    declared = np.array([each.between or (np.nan, np.nan) for each in measures.values()]).reshape(-1, 2)[
        codes
    ]

    negative, top = (values < 0).any(axis=1), np.fmax.reduce(values, axis=1, initial=0.0)
    whole = np.where(~percent & _are_fractions(recent, codes, top), 1.0, 100.0) if share.any() else 100.0
    capped = share & (top <= ROUNDING * whole) & (signed | ~negative)
    lowest, highest = np.where(negative | signed, -np.inf, 0.0), np.where(capped, np.fmax(whole, top), np.inf)
    bounds = np.where(np.isnan(declared), np.column_stack([lowest, highest]), declared)
    return bounds, (share & np.isfinite(bounds[:, 1])) | (bounds == (0, 100)).all(axis=1)


def _are_fractions(recent: np.ndarray, codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """Whether a share with no unit runs from 0 to 1, judged by the entity in which it is largest."""
    leaders = np.lexsort((top, codes))[np.bincount(codes).cumsum() - 1]
    recent = recent[leaders, -6:]
    settled = recent[:, -1] <= TAKE_OFF * np.fmin.reduce(recent, axis=1)
    return (settled & (top[leaders] >= SMALLEST_FRACTION) & (top[leaders] <= ROUNDING))[codes]


def bent(values: np.ndarray, start: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """`values` as they are near `start`, and from there ever closer to a limit that they would have passed.

    Their order is kept, so a quantile stays that quantile.
    """
    move = values - start
    room = np.where(move > 0, high - start, start - low).clip(min=0)
    tail = (1 - STRAIGHT) * np.where(np.isfinite(room), room, 0.0)
    beyond = (np.abs(move) - STRAIGHT * room).clip(min=0)
    return (values - np.sign(move) * (beyond + tail * np.expm1(-ratio(beyond, tail)))).clip(low, high)


def unbent(values: np.ndarray, start: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """What `bent` turns into `values`, between finite limits."""
    move = values - start
    room = np.where(move > 0, high - start, start - low).clip(min=0)
    tail, beyond = (1 - STRAIGHT) * room, (np.abs(move) - STRAIGHT * room).clip(min=0)
    return values - np.sign(move) * (beyond + tail * np.log1p(-ratio(beyond, tail).clip(max=1 - 1e-9)))
