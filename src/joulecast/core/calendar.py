"""What the calendar does to a month: leap days, and the Chinese New Year.

A month is counted as 12 * year + month - 1, and a quarter as 4 * year + quarter - 1.
"""

from __future__ import annotations

import numpy as np

from joulecast.core.arrays import known_mean, ratio

LUNAR_MONTH = 29.530588  # days
NEW_MOON = 10962.93  # the mean new moon of 6 January 2000, in days since 1970 by Beijing time
EARLIEST_NEW_YEAR = 20.2  # days after 1 January
HOLIDAY = np.arange(-7, 14)  # the days around the New Year on which factories slow down
FEWEST_YEARS = 5  # to tell the holiday from chance
CHANCE = 3.0  # the t statistic below which it is put down to chance
_FIRST_MONTHS = ((0, 31), (31, 59), (59, 90))  # in days after 1 January
_USUAL_SHARES = np.array([0.268, 0.716, 0.016])  # each month's share of the holiday, over the moon's cycle


def days_in(periods: np.ndarray, per_year: int = 12) -> np.ndarray:
    span = 12 // per_year
    starts = (span * periods - 12 * 1970).astype("datetime64[M]")
    return ((starts + span).astype("datetime64[D]") - starts.astype("datetime64[D]")).astype(int)


def chinese_new_year(years: np.ndarray) -> np.ndarray:
    """Returns its day after 1 January, from the mean new moon: right to a day in 1950-2099, but for 1985."""
    first_days = (years - 1970).astype("datetime64[Y]").astype("datetime64[D]").astype(int)
    return np.floor(EARLIEST_NEW_YEAR + (NEW_MOON - first_days - EARLIEST_NEW_YEAR) % LUNAR_MONTH)


def calendar_factors(values: np.ndarray, starts: np.ndarray, summed: np.ndarray, per_year: int) -> np.ndarray:
    """Returns the factor by which the calendar changes each row's usual value in each period.

    Each row of `values` begins in the period `starts`. It may hold NaN, which is how to ask for the future.
    """
    first = starts - starts % per_year
    years = first[:, None] // per_year + np.arange(values.shape[1] // per_year + 2)
    cells = np.arange(len(values))[:, None], (starts - first)[:, None] + np.arange(values.shape[1])
    by_year = np.full((len(values), years.shape[1] * per_year), np.nan)
    by_year[cells] = values
    by_year = by_year.reshape(*years.shape, per_year)

    factors = np.ones_like(by_year)
    with_february = int(per_year == 12)
    leap = days_in(per_year * years + with_february, per_year) / days_in(np.array(with_february), per_year)
    has_leap_days = summed & ~_lacks_leap_days(
        by_year[..., with_february], by_year[..., with_february + 1], leap
    )
    factors[has_leap_days, :, with_february] = leap[has_leap_days]
    if per_year == 12:
        factors[..., :3] *= _new_year_factors(by_year[..., :2] / factors[..., :2], years)
    return factors.reshape(len(values), -1)[cells]


def _lacks_leap_days(february: np.ndarray, march: np.ndarray, leap: np.ndarray) -> np.ndarray:
    """Whether each row plainly shows no leap days, as when its publisher has taken them out."""
    shares = february / np.where(march > 0, march, np.nan)
    plain, corrected = (known_mean(np.abs(np.diff(each)))[:, 0] for each in (shares, shares / leap))
    return plain < corrected / 2


def _new_year_factors(values: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Returns the factors of January to March: 1 unless a row has clearly followed the holiday."""
    distinct, which = np.unique(years, return_inverse=True)
    days = chinese_new_year(distinct)[:, None] + HOLIDAY
    shares = np.stack([((days >= low) & (days < high)).mean(axis=1) for low, high in _FIRST_MONTHS], axis=-1)
    shares = shares[which.reshape(years.shape)]

    logs = np.log(np.where(values > 0, values, np.nan))
    split = logs[..., 0] - logs[..., 1]
    holiday = shares[..., 0] - shares[..., 1] + 0 * split
    seen = (~np.isnan(split)).sum(axis=1, keepdims=True)
    split, holiday = split - known_mean(split), holiday - known_mean(holiday)
    slope = ratio(known_mean(split * holiday), known_mean(holiday**2))
    freedom = np.maximum(seen - 2, 1)
    error = np.sqrt(ratio(known_mean((split - slope * holiday) ** 2), freedom * known_mean(holiday**2)))
    # The second term stands for the heavier tails of Student's t over few years.
    trust = (np.abs(slope) / (error + 1e-9) - CHANCE - 6 / freedom).clip(0, 1) * (seen >= FEWEST_YEARS)
    return np.exp((trust * slope)[..., None] * (shares - _USUAL_SHARES))
