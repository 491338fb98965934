"""Rank tests for comparing tuners (Demšar 2006). Lower values are better throughout."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

LEVEL = 0.05
OUTCOMES = ("better", "tied", "worse")

Pair = tuple[str, str]


class Friedman(NamedTuple):
    mean_ranks: pd.Series  # by tuner
    statistic: float
    p: float


def friedman(scores: pd.DataFrame) -> Friedman:
    """Whether columns differ in rank within rows. Unlike scipy's, it takes two columns or all ties."""
    from scipy.special import chdtrc

    ranks = scores.rank(axis=1)
    freedom = ranks.shape[1] - 1
    centred = ranks.to_numpy() - (freedom + 2) / 2
    spread = (centred**2).sum()
    statistic = freedom * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    return Friedman(ranks.mean(), float(statistic), float(chdtrc(freedom, statistic)))


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


def pairwise(samples: Mapping[str, np.ndarray], pairs: Sequence[Pair]) -> pd.DataFrame:
    """Two-sided rank-sum tests, corrected together. `outcome` is that of each pair's first."""
    from scipy.stats import mannwhitneyu

    mine, theirs = (np.array([samples[name] for name in side]) for side in zip(*pairs, strict=True))
    test = mannwhitneyu(mine, theirs, axis=1, method="asymptotic")
    p = np.nan_to_num(test.pvalue, nan=1.0)  # every value is the same
    adjusted, lower = holm(p), test.statistic < mine.shape[1] ** 2 / 2
    outcome = np.where(adjusted >= LEVEL, "tied", np.where(lower, "better", "worse"))
    return pd.DataFrame(list(pairs), columns=["tuner", "rival"]).assign(p=p, p_holm=adjusted, outcome=outcome)


def can_tell_apart(runs: int, pairs: int) -> bool:
    """Whether two tuners whose results do not even overlap would count as different."""
    apart = {"low": np.arange(runs), "high": np.arange(runs) + runs}
    return bool(pairwise(apart, [("low", "high")])["p"][0] * pairs < LEVEL)


def tally(tests: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How many of `tests` came out better, tied and worse, indexed by the columns `by`."""
    counts = tests.groupby(by, sort=False)["outcome"].value_counts().unstack(fill_value=0)
    return counts.reindex(columns=list(OUTCOMES), fill_value=0).rename_axis(columns=None)


def p_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
