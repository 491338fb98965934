"""Whether one model's backtest errors are really smaller than another's.

Models are compared on the forecasts that all of them made, by their relative error: the ratio of two
mean absolute errors for each series, limited to 0.01-100, and its geometric mean over the series. No
series counts for more than another, whatever its size or its early history.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from joulecast.evaluation.backtest import CASE
from joulecast.evaluation.metrics import SERIES
from joulecast.evaluation.ranks import LEVEL, SeriesRanks, holm, outcome

FEWEST_ORIGINS = 6
LARGEST_RATIO = 100
EXACT = 1e-3  # of a series' mean yearly change: a smaller mean error counts as this
COMPARED = "compared"  # a backtest table has this column if some of its forecasts have no rival

Label = TypeVar("Label")
Loss = Literal["absolute", "squared"]
POWERS: dict[Loss, int] = {"absolute": 1, "squared": 2}


@dataclass(frozen=True)
class Comparison:
    skill: float  # 1 - the relative error; above 0 is better
    origins: int
    p_value: float = np.nan  # NaN where there are too few origins
    p_holm: float = np.nan  # corrected for the tests that were made with it
    interval: tuple[float, float] = (np.nan, np.nan)  # of the skill, at 1 - LEVEL and uncorrected

    @property
    def outcome(self) -> str:
        """One of `better`, `tied`, `worse` and `untested`."""
        return "untested" if np.isnan(self.p_holm) else outcome(self.p_holm, self.skill > 0)


@dataclass(frozen=True, eq=False)
class CommonErrors:
    """Errors on the forecasts that every model made, of the series that have ever varied."""

    errors: pd.DataFrame  # absolute, with CASE in the index and a column for each model
    squares: pd.DataFrame
    scale: pd.Series  # by SERIES

    @classmethod
    def of(cls, frames: Mapping[str, pd.DataFrame]) -> CommonErrors:
        """Pairs up backtest tables, given by model. The losses of several seeds in one table are averaged."""
        losses = {}
        for label, frame in frames.items():
            error = (frame["forecast"] - frame["actual"]).abs()
            each = frame[[*CASE, "scale"]].assign(error=error, square=error**2).set_index(CASE)
            losses[label] = each if each.index.is_unique else each.groupby(CASE).mean()
        joined = pd.concat(losses, axis=1, join="inner")
        scale = joined[next(iter(losses)), "scale"].groupby(SERIES)
        joined = joined[scale.transform("count") > 0].swaplevel(axis=1)
        return cls(joined["error"], joined["square"], scale.mean().dropna())

    @cached_property
    def mae(self) -> pd.DataFrame:
        """The mean absolute errors, with a line for each series and a column for each model."""
        return self.errors.groupby(SERIES).mean().clip(lower=EXACT * self.scale, axis=0)

    def relative(self, rival: str) -> pd.DataFrame:
        """Returns each model's `mae` over the rival's."""
        return self.mae.div(self.mae[rival], axis=0).clip(1 / LARGEST_RATIO, LARGEST_RATIO)

    def skill(self, rival: str) -> pd.Series:
        """Returns each model's skill against the rival, which is 1 less its relative error."""
        return 1 - np.exp(np.log(self.relative(rival)).mean())

    def ranks(self, labels: Sequence[str]) -> SeriesRanks | None:
        """Ranks these models by their MAE within each series."""
        reference = "naive" if "naive" in self.errors else labels[0]
        return SeriesRanks.of(np.log(self.relative(reference)[list(labels)]))

    def test(self, own: str, rival: str) -> Comparison:
        if self.errors.empty:
            return Comparison(np.nan, 0)
        return self._tests(own, rival, np.zeros(len(self.errors), int), "absolute")[0]

    def by_series(self, own: str, rival: str, loss: Loss = "absolute") -> dict[tuple[str, str], Comparison]:
        return dict(zip(self.scale.index, self._tests(own, rival, self._series, loss), strict=True))

    def by_step(self, own: str, rival: str, loss: Loss = "absolute") -> dict[int, Comparison]:
        steps, groups = np.unique(self._steps, return_inverse=True)
        return dict(zip(steps.tolist(), self._tests(own, rival, groups, loss), strict=True))

    def by_origin(self, own: str, rival: str) -> tuple[np.ndarray, int]:
        """Returns each origin's influence on the log of the relative error, and how many origins overlap."""
        shares = (self.errors / self.errors.groupby(SERIES).transform("sum")).groupby("origin").sum()
        overlaps = self._differences(own, rival, np.zeros(len(self.errors), int), "absolute")[1]
        return (shares[own] - shares[rival]).to_numpy() * len(shares) / len(self.scale), int(overlaps[0])

    @cached_property
    def _series(self) -> np.ndarray:
        """Each line's place in `scale`."""
        return self.errors.groupby(SERIES).ngroup().to_numpy()

    @cached_property
    def _starts(self) -> np.ndarray:
        return self.errors.index.get_level_values("origin").to_numpy(int)

    @cached_property
    def _steps(self) -> np.ndarray:
        return self.errors.index.get_level_values("year").to_numpy(int) - self._starts

    def _tests(self, own: str, rival: str, groups: np.ndarray, loss: Loss) -> list[Comparison]:
        """Tests each group of lines. `groups` numbers them from 0."""
        differences, overlaps = self._differences(own, rival, groups, loss)
        means, origins = np.nanmean(differences, axis=1), np.isfinite(differences).sum(axis=1)
        p, reach = np.full((2, len(means)), np.nan)
        tested = can_test(origins, overlaps)
        p[tested] = diebold_mariano(differences[tested], overlaps[tested])[1]
        reach[tested] = half_interval(differences[tested], overlaps[tested])
        skills = 1 - np.exp(means + np.array([np.zeros_like(reach), reach, -reach]))
        return [
            Comparison(skill, count, each, each, (low, high))
            for skill, low, high, count, each in zip(
                *skills.tolist(), origins.tolist(), p.tolist(), strict=True
            )
        ]

    def _differences(
        self, own: str, rival: str, groups: np.ndarray, loss: Loss
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns, by group, each origin's part in the log of the relative error and how many origins
        overlap.

        Series in one year share their shocks, so all forecasts from an origin count as one observation.
        The parts make the test one of the very number that is quoted. For one series they are its
        differences in loss, times a constant.
        """
        table = self.errors if loss == "absolute" else self.squares
        losses = table[own].to_numpy(), table[rival].to_numpy()
        # A cell is one series within one group.
        codes, cells, sizes = np.unique(
            groups * len(self.scale) + self._series, return_inverse=True, return_counts=True
        )
        group_of, series_of = np.divmod(codes, len(self.scale))
        means = np.array([np.bincount(cells, each) / sizes for each in losses])
        mine, theirs = means.clip(min=(EXACT * self.scale.to_numpy()[series_of]) ** POWERS[loss])
        logs = np.log((mine / theirs).clip(1 / LARGEST_RATIO, LARGEST_RATIO))
        weights = np.divide(logs, means[0] - means[1], out=1 / theirs, where=np.abs(logs) > 1e-9)
        weights[mine == theirs] *= (means[0] == means[1])[mine == theirs]  # two exact models do not differ
        weights /= sizes * np.bincount(group_of)[group_of]
        starts, columns = np.unique(self._starts, return_inverse=True)
        parts, longest = np.zeros((groups.max() + 1, len(starts))), np.zeros(groups.max() + 1)
        np.add.at(parts, (groups, columns), (losses[0] - losses[1]) * weights[cells])
        np.maximum.at(longest, groups, self._steps)
        years = np.full(parts.shape, np.nan)
        years[groups, columns] = self._starts
        origins = np.isfinite(years).sum(axis=1)
        apart = (np.nanmax(years, axis=1) - np.nanmin(years, axis=1)) / np.maximum(origins - 1, 1)
        overlaps = (longest / apart.clip(min=1)).round().clip(min=1).astype(int)
        return np.where(np.isnan(years), np.nan, origins[:, None] * parts), overlaps


def compare(frame: pd.DataFrame, rival: pd.DataFrame) -> Comparison:
    """Tests one backtest table against another, on the forecasts that both made."""
    return CommonErrors.of({"own": frame, "rival": rival}).test("own", "rival")


def compared_lines(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns the lines of a run's backtest table that its metrics rest on."""
    return frame[frame[COMPARED]] if COMPARED in frame else frame


def corrected(tests: Mapping[Label, Comparison]) -> dict[Label, Comparison]:
    """Applies Holm's correction to the tests, as one family."""
    made = [label for label, test in tests.items() if not np.isnan(test.p_value)]
    adjusted = dict(zip(made, holm(np.array([tests[label].p_value for label in made])), strict=True))
    return {label: replace(test, p_holm=float(adjusted.get(label, np.nan))) for label, test in tests.items()}


def can_test(origins: np.ndarray | int, overlaps: np.ndarray | int) -> np.ndarray:
    """Tells whether there are enough origins for a test: at least twice as many as overlap."""
    return origins >= np.maximum(FEWEST_ORIGINS, 2 * overlaps)


def diebold_mariano(differences: np.ndarray, steps: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the statistic and two-sided p-value along the last axis. NaN is an origin without a
    forecast."""
    from scipy.special import stdtr

    mean, error = np.nanmean(differences, axis=-1).round(9), _standard_error(differences, steps)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = np.where(mean == 0, 0.0, mean / error)
    return statistic, 2 * stdtr(np.isfinite(differences).sum(axis=-1) - 1, -np.abs(statistic))


def half_interval(differences: np.ndarray, steps: np.ndarray | int = 1) -> np.ndarray:
    """Returns half the width of the interval of the mean, at 1 - LEVEL. With one step it is Student's."""
    from scipy.special import stdtrit

    freedom = np.isfinite(differences).sum(axis=-1) - 1
    return _standard_error(differences, steps) * stdtrit(freedom, 1 - LEVEL / 2)


def _standard_error(differences: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
    """Returns the mean's standard error, with the correction of Harvey, Leybourne and Newbold (1997).

    Overlapping forecasts can only add to the variance, so an estimate below that of independent
    origins, which a short sample often gives, is raised to it.
    """
    n = np.isfinite(differences).sum(axis=-1)
    centred = np.nan_to_num(differences - np.nanmean(differences, axis=-1, keepdims=True)).round(9)
    shared = sum(
        (centred[..., lag:] * centred[..., :-lag]).sum(axis=-1) * (lag < steps)
        for lag in range(1, np.max(steps, initial=1))
    )
    variance = ((centred**2).sum(axis=-1) + 2 * np.maximum(shared, 0)) / n**2
    return np.sqrt(variance * n / (n + 1 - 2 * steps + steps * (steps - 1) / n))
