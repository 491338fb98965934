"""The lowest and highest values that a series can take, and how a share's path bends towards them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from joulecast.core.arrays import codes_of, ratio
from joulecast.core.errors import InputError
from joulecast.core.kinds import Kind
from joulecast.core.quantities import Measure

ROUNDING = 1.005  # rounded parts may add up to this much of their whole
STRAIGHT = 0.5  # the share of the way to a limit that a path covers before it begins to bend
SMALLEST_FRACTION = 0.25  # a share that has stayed under this is far from 1 and from 100 alike
TAKE_OFF = 3.0  # a share under 1 that grows so many times in five years is a percentage taking off


def declared_range(series: str, low: float | None, high: float | None) -> tuple[float, float]:
    """Returns a user's `between`, with infinity for an open end."""
    ends = -np.inf if low is None else low, np.inf if high is None else high
    if not ends[0] < ends[1]:
        raise InputError(f"between: give {series} its lowest and then its highest value: [0, 100].")
    return ends


def limits_of(
    names: Sequence[str],
    measure: Callable[[str], Measure],
    kind: Callable[[str], Kind],
    values: np.ndarray,
    recent: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each row's lowest and highest possible value, and whether it is a share, which bends.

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
    ranges = [each.between or (np.nan, np.nan) for each in measures.values()]
    declared = np.array(ranges).reshape(-1, 2)[codes]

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
    steady = recent[:, -1] <= TAKE_OFF * np.fmin.reduce(recent, axis=1)
    return (steady & (top[leaders] >= SMALLEST_FRACTION) & (top[leaders] <= ROUNDING))[codes]


def bent(values: np.ndarray, start: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Returns `values` unchanged near `start`, and then ever closer to a limit that they would have passed.

    Their order is kept, so a quantile stays that quantile.
    """
    move = values - start
    room = np.where(move > 0, high - start, start - low).clip(min=0)
    tail = (1 - STRAIGHT) * np.where(np.isfinite(room), room, 0.0)
    beyond = (np.abs(move) - STRAIGHT * room).clip(min=0)
    return (values - np.sign(move) * (beyond + tail * np.expm1(-ratio(beyond, tail)))).clip(low, high)


def unbent(values: np.ndarray, start: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Reverses `bent`, between finite limits."""
    move = values - start
    room = np.where(move > 0, high - start, start - low).clip(min=0)
    tail, beyond = (1 - STRAIGHT) * room, (np.abs(move) - STRAIGHT * room).clip(min=0)
    return values - np.sign(move) * (beyond + tail * np.log1p(-ratio(beyond, tail).clip(max=1 - 1e-9)))
