"""What each setting of a sweep adds to its score, with an interval."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.app.comparisons.league import League
from joulecast.evaluation.comparison import CommonErrors, can_test, half_interval
from joulecast.evaluation.ranks import FEWEST_SERIES, LEVEL

MOST_SETUPS = 100  # whose backtests are read; the intervals of a larger sweep are over its seeds alone
COLUMNS = ["factor", "value", "mean", "effect", "low", "high", "pairs", "interval_over"]


def effects(league: League) -> pd.DataFrame:
    """Returns the `mean` score and the `effect` of each `value` of each `factor`.

    The effect is the mean change from the leader's value, over the `pairs` of setups that differ in nothing
    else.
    """
    levels, scores, lines = league.levels(league.factors), league.scores[league.metric], []
    parts = _SkillParts.of(league)
    for factor, values in levels.items():
        rest = levels.drop(columns=factor).apply(tuple, axis=1).factorize()[0] if levels.shape[1] > 1 else 0
        setups = pd.DataFrame({"rest": rest, "value": values, "setup": levels.index})[scores.notna()]
        grid = setups.pivot(index="rest", columns="value", values="setup").reindex(columns=values.unique())
        for value in grid:
            pairs = grid[[value, values[0]]].dropna().to_numpy(int)
            weights = np.zeros(len(scores))
            for side, sign in zip(pairs.T, (1, -1), strict=True):
                weights[side] += sign / max(len(pairs), 1)
            effect = weights @ scores.fillna(0) if len(pairs) else np.nan
            half, sources = _half_interval(league, parts, weights) if value != values[0] else (np.nan, "")
            mean = scores[values == value].mean()
            lines.append((factor, value, mean, effect, effect - half, effect + half, len(pairs), sources))
    return pd.DataFrame(lines, columns=COLUMNS)


def _half_interval(league: League, parts: _SkillParts | None, weights: np.ndarray) -> tuple[float, str]:
    """Returns half the interval of a weighted sum of the setups' scores, and what it allows for.

    Series and origins are two views of the same errors, so only the one that leaves more doubt counts.
    """
    found = parts.half_intervals(weights) if parts else {}
    halves = dict(sorted(found.items(), key=lambda each: each[1])[-1:])
    if over_seeds := _over_seeds(league, weights):
        halves["seeds"] = over_seeds
    return float(np.hypot.reduce(list(halves.values()) or [np.nan])), " and ".join(halves)


def _over_seeds(league: League, weights: np.ndarray) -> float:
    """Returns half of Welch's interval over the seeds, or 0 if no seed made a difference."""
    from scipy.special import stdtrit

    seeds = np.array([len(runs) for runs in league.setups])
    variances = (weights * league.scores[f"{league.metric}_sd"].fillna(0).round(12).to_numpy()) ** 2 / seeds
    if not variances.any():
        return 0.0
    freedom = variances.sum() ** 2 / (variances**2 / np.maximum(seeds - 1, 1)).sum()
    return float(np.sqrt(variances.sum()) * stdtrit(freedom, 1 - LEVEL / 2))


@dataclass(frozen=True, eq=False)
class _SkillParts:
    """Holds how far each series and each origin moves each setup's skill, to first order."""

    by_series: pd.DataFrame
    by_origin: pd.DataFrame
    overlap: int

    @classmethod
    def of(cls, league: League) -> _SkillParts | None:
        if league.metric != "skill" or len(league.setups) > MOST_SETUPS:
            return None
        by_series, by_origin, overlap = {}, {}, 1
        for setup, skill in enumerate(league.scores["skill"]):
            naive = league.baselines(setup).get(league.baseline_names[0])
            if naive is None or (tested := league.backtest(setup)) is None:
                return None
            errors = CommonErrors.of({"setup": tested, "naive": naive})
            if errors.errors.empty:
                return None
            influences, overlap = errors.by_origin("setup", "naive")
            by_series[setup] = (skill - 1) * np.log(errors.relative("naive")["setup"])
            by_origin[setup] = (skill - 1) * pd.Series(influences)
        return cls(
            pd.DataFrame(by_series).dropna().drop_duplicates(), pd.DataFrame(by_origin).dropna(), overlap
        )

    def half_intervals(self, weights: np.ndarray) -> dict[str, float]:
        found = {}
        if weights.any() and len(self.by_series) >= FEWEST_SERIES:
            found["series"] = float(half_interval(self.by_series.to_numpy() @ weights))
        if weights.any() and can_test(len(self.by_origin), self.overlap):
            found["origins"] = float(half_interval(self.by_origin.to_numpy() @ weights, self.overlap))
        return found
