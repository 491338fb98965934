"""Every chosen constant of `auto` and of the bands. `benchmarks/refit.py` weighs them and fits them again.

Read them as `TREND.fading` where they are used, so that the script can try other values.
"""

from dataclasses import dataclass


@dataclass
class PaceConstants:
    short_memory: float = 0.85  # for the size and the persistence of surprises, which shift faster than pace
    outlier: float = 1.25  # a change counts as no further than this many mean deviations from the typical one
    jump: float = 3.0  # nor as further than this many, in measuring that deviation
    straight: float = 0.1  # a series less erratic than this is more of a line than a curve


@dataclass
class TrendConstants:
    memory: float = 0.915  # the weight of each year, relative to the next
    fading: float = 0.8  # how fast a wholly erratic trend fades
    doubt: float = 0.75  # the share of a wholly erratic trend that is put down to chance
    saturation: float = 1.15  # fast growth slows: after h years, a rate g is divided by 1 + this * g * h
    compounding: float = 0.67  # the weight of the path that compounds
    quickening: float = 0.25  # the share of last year's quickening that lasts
    echo: float = 0.6  # how much of the last year's surprise is left in each later year
    smooth: float = 0.7  # more is left where surprises have carried into the next year by more than this
    very_smooth: float = 0.85  # and all of it from this


@dataclass
class CorrectionConstants:
    memory: float = 0.9  # the weight of each origin, relative to the next
    ordinary_growth: float = 0.05  # a year: the yardstick of growth rates and of their noise
    ordinary_error: float = 0.5  # in scales a year; larger errors count in proportion, not squared
    penalty: float = 200.0  # pulls the regression towards no correction, as this many errors of zero would
    fading: float = 0.97  # of a correction, each year


@dataclass
class TakeOffConstants:
    """A series is not taking off at the first figure of a pair, and wholly so at the second."""

    least_rise: float = 50.0  # its level, as a multiple of that 30 years before
    full_rise: float = 1000.0
    oldest: float = 20.0  # all its output so far, in years at today's level
    youngest: float = 6.0
    full_growth: float = 0.05  # a year, over the last three; from 0
    largest_share: float = 0.08  # a part of a total this small need not be growing
    smallest_share: float = 0.02
    alone: float = 0.8  # the weight of the curve where the share is only guessed, unless growth is steady
    lasting: float = 0.97  # how much of the usual speed of a take-off is left a year later
    passing: float = 0.6  # and of a series' own
    exactness: float = 8.0  # the higher, the steadier growth must have been to carry on unslowed for a year
    lumps: float = 1.0  # how much less sure a series is if it all came in one year
    width: float = 1.2  # of bands, over the errors in the fit: countries share their surprises


@dataclass
class DisplacementConstants:
    full_decline: float = 0.22  # a part that is this far below its earlier level is on its way out
    gain: float = 0.02  # a part whose share grows by this much of itself a year gives way e times less
    least: float = 0.01  # every part gives way this much, beside one that meets all changes in the total


@dataclass
class AdoptionConstants:
    smallest_share: float = 0.001  # trials say little about a market
    slowing: float = 1.5  # the odds grow 1 + this * the share times more slowly than at the start
    own_spread: float = 0.07  # how far a series' lasting pace differs from the usual one
    peers: float = 0.5  # the weight of many other entities' recent pace, against the shipped one
    few_peers: float = 10.0  # so many have half of that weight
    steady_doubt: float = 0.7  # the share of the doubt that a wholly steady pace takes away


@dataclass
class SpreadConstants:
    width: float = 0.955  # the t distribution's scale, in mean absolute errors
    memory: float = 0.89  # the weight of each past error, relative to the next
    later_steps: float = 0.25  # the weight of each step of a hindcast, relative to the one before
    slope_variance: float = 0.12  # the variance of h years' error goes as h + this * h²
    few_errors: float = 0.7  # a scale from n errors is widened by this / n
    changes_weight: float = 0.5  # how many errors the series' own changes count for
    level_power: float = 1.2  # how errors grow with the level of a series
    future_power: float = 0.3  # and with its forecast level, which is less sure
    move_doubt: float = 0.3  # the scale of the error in the forecast change itself, as a share of it
    explained_width: float = 0.9  # of the errors around a path that follows from drivers
    pooling: float = 0.22  # how far a series' relative scale is drawn to that of its peer series
    reversion: float = 0.7  # the weight of evidence, from a series and its peers, that errors do not add up
    chance_reversion: float = 0.05  # so much of it is put down to chance
    skew: float = 2.0  # the tilt upwards of a series that cannot be negative, for each unit of relative scale
    setbacks: float = 0.2  # the tilt downwards of a calm one, whose surprises are mostly slumps
    bias: float = 0.2  # the tilt towards the side on which past errors fell
    signed_width: float = 1.12  # for a balance such as net imports, whose level hides how its errors grow
    stays_spent: float = 0.8  # the share of paths on which a series that has run out does not come back
    far_below: float = 0.5  # a series under this share of its peak is ever less likely to pass it
    largest_error: float = 0.5  # counted in a year, as a share of the level


PACE, TREND, CORRECTION = PaceConstants(), TrendConstants(), CorrectionConstants()
TAKE_OFF, DISPLACEMENT, SPREAD = TakeOffConstants(), DisplacementConstants(), SpreadConstants()
ADOPTION = AdoptionConstants()
