"""Tests of models over series, or of tuners over problems (Demšar 2006). Lower is better throughout."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

LEVEL = 0.05
RESAMPLES = 2000
FEWEST_SERIES = 5  # for the Friedman test
FEWEST_FOR_A_SET = 10  # series
OUTCOMES = ("better", "tied", "worse")

Pair = tuple[str, str]


class Friedman(NamedTuple):
    mean_ranks: pd.Series  # by column
    statistic: float
    p: float
    blocks: int

    @property
    def critical_difference(self) -> float:
        """Nemenyi's distance: mean ranks that are further apart differ at LEVEL, over all pairs."""
        from scipy.stats import studentized_range

        k = len(self.mean_ranks)
        return float(studentized_range.ppf(1 - LEVEL, k, np.inf) * np.sqrt(k * (k + 1) / (12 * self.blocks)))

    def outcomes(self, own: str) -> pd.Series:
        """Rates `own` against each other column. Nothing differs unless the test over all of them says so."""
        gaps = self.mean_ranks.drop(own) - self.mean_ranks[own]
        apart = (gaps.abs() > self.critical_difference) & (self.p < LEVEL)
        return pd.Series(np.where(apart, np.where(gaps > 0, "better", "worse"), "tied"), gaps.index)


class SeriesRanks(NamedTuple):
    """Models ranked over series."""

    friedman: Friedman
    confidence_set: pd.Series | None  # each model's p-value

    @classmethod
    def of(cls, losses: pd.DataFrame) -> "SeriesRanks | None":
        """Ranks the models by `losses`, which has a line for each series. A copy of a series counts once."""
        losses = losses.round(9).drop_duplicates()
        if len(losses) < FEWEST_SERIES or losses.shape[1] < 2:
            return None
        return cls(friedman(losses), confidence_set(losses) if len(losses) >= FEWEST_FOR_A_SET else None)


def outcome(p: float, ahead: bool) -> str:
    return "tied" if p >= LEVEL else "better" if ahead else "worse"


def friedman(scores: pd.DataFrame) -> Friedman:
    """Tests whether columns differ in rank within rows. Unlike scipy's, it takes two columns or all ties."""
    from scipy.special import chdtrc

    ranks = scores.rank(axis=1)
    freedom = ranks.shape[1] - 1
    centred = ranks.to_numpy() - (freedom + 2) / 2
    spread = (centred**2).sum()
    statistic = freedom * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    return Friedman(ranks.mean(), float(statistic), float(chdtrc(freedom, statistic)), len(ranks))


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


def pairwise(samples: Mapping[str, np.ndarray], pairs: Sequence[Pair]) -> pd.DataFrame:
    """Runs two-sided rank-sum tests, corrected together. `outcome` is that of each pair's first."""
    from scipy.stats import mannwhitneyu

    mine, theirs = (np.array([samples[name] for name in side]) for side in zip(*pairs, strict=True))
    test = mannwhitneyu(mine, theirs, axis=1, method="asymptotic")
    p = np.nan_to_num(test.pvalue, nan=1.0)  # every value is the same
    adjusted, lower = holm(p), test.statistic < mine.shape[1] ** 2 / 2
    tests = pd.DataFrame(list(pairs), columns=["tuner", "rival"])
    return tests.assign(p=p, p_holm=adjusted, outcome=list(map(outcome, adjusted, lower)))


def confidence_set(losses: pd.DataFrame) -> pd.Series:
    """Returns each column's p-value in the model confidence set of Hansen, Lunde and Nason (2011), by the
    range statistic, with the rows as independent. Those at LEVEL or more may be the best.

    The rows' differences are resampled by changing their signs at random. The paper's bootstrap takes their
    variances as known, and on ten rows shuts out one of eight equal models in four samples of ten.
    """
    values = losses.to_numpy(float)
    gaps = (values[:, :, None] - values[:, None, :]).round(9)  # by row, model and rival
    # A sum over its root sum of squares rises with the t statistic, and that divisor survives the signs.
    sizes = np.sqrt((gaps**2).sum(axis=0))
    gaps /= np.where(sizes > 0, sizes, 1)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (RESAMPLES, len(values)))
    found, resampled = gaps.sum(axis=0), np.tensordot(signs, gaps, 1)
    left, p, so_far = list(range(values.shape[1])), np.ones(values.shape[1]), 0.0
    while len(left) > 1:
        behind = found[np.ix_(left, left)].max(axis=1)
        by_chance = resampled[:, left][:, :, left].max(axis=(1, 2))
        so_far = max(so_far, float(np.mean(by_chance >= behind.max() - 1e-12)))
        p[left.pop(behind.argmax())] = so_far
    return pd.Series(p, losses.columns)


def sign_tests(records: pd.DataFrame) -> np.ndarray:
    """Returns Holm's p-values that each line's counts `better` and `worse` differ by more than chance."""
    from scipy.special import bdtr

    better, worse = records["better"].to_numpy(), records["worse"].to_numpy()
    return holm(2 * bdtr(np.minimum(better, worse), better + worse, 0.5))


def can_tell_apart(runs: int, pairs: int) -> bool:
    """Tells whether two tuners whose results do not even overlap would count as different."""
    apart = {"low": np.arange(runs), "high": np.arange(runs) + runs}
    return bool(pairwise(apart, [("low", "high")])["p"][0] * pairs < LEVEL)


def tally(tests: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Counts the tests that came out better, tied and worse, for each group of the columns `by`."""
    counts = tests.groupby(by, sort=False)["outcome"].value_counts().unstack(fill_value=0)
    return counts.reindex(columns=list(OUTCOMES), fill_value=0).rename_axis(columns=None)
