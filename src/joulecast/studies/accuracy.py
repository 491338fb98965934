"""Backtests of several models, scored on the same forecasts and tested against one another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.grouping import grouped
from joulecast.core.result import METRICS
from joulecast.evaluation.backtest import CASE, Backtest
from joulecast.evaluation.comparison import CommonErrors, Comparison, corrected
from joulecast.evaluation.metrics import COVERAGE, SERIES, headline, scores
from joulecast.evaluation.ranks import SeriesRanks
from joulecast.studies.spec import CONDITIONAL, TRUE_FORECAST

BASELINES = ("naive", "drift")
SEASONAL_BASELINES = ("seasonal_naive",)  # of a run in months or quarters
WITHOUT_MONTHS = " (without months)"  # ends the label of the chosen model's test on whole years alone


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Several models' backtests and their scores. Unless it is `tested`, only `metrics` may be asked for."""

    backtests: Mapping[str, Backtest]  # as they were made, the chosen model's first
    frames: Mapping[str, pd.DataFrame]  # of the models that can be compared, on the cases that all made
    unit_of: Callable[[str], str]
    # If the chosen model was tested with and without the drivers' observed values: the label of each test.
    bases: Mapping[str, str] = field(default_factory=dict)
    per_year: int = 1  # 12 or 4 if `year` and `origin` number months or quarters

    @property
    def baselines(self) -> tuple[str, ...]:
        """The labels of the simple models. Skill is measured against the first."""
        return BASELINES if self.per_year == 1 else SEASONAL_BASELINES

    @property
    def chosen(self) -> str:
        return next(iter(self.backtests))

    @property
    def chosen_backtest(self) -> Backtest:
        return self.backtests[self.chosen]

    @property
    def tested(self) -> bool:
        return not self.chosen_backtest.frame.empty

    @cached_property
    def errors(self) -> CommonErrors:
        return CommonErrors.of(self.frames)

    @cached_property
    def by_series(self) -> dict[str, pd.DataFrame]:
        return {label: scores(frame) for label, frame in self.frames.items()}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each model's skill against naive, and its means of METRICS and COVERAGE over the series."""
        means = {label: headline(each, self.unit_of) for label, each in self.by_series.items()}
        frame = pd.DataFrame(means).T.rename_axis("model")
        frame.insert(
            0, "skill", self.errors.skill(naive) if (naive := self.baselines[0]) in self.frames else np.nan
        )
        return frame

    @cached_property
    def by_step(self) -> pd.DataFrame:
        """The mean scores and the median MASE over the series, by model and years ahead."""
        frames = {}
        for label, frame in self.frames.items():
            steps = scores(frame, [*SERIES, "step"]).groupby("step")
            frames[label] = (
                steps[["mape", "mase", *COVERAGE]].mean().assign(median_mase=steps["mase"].median())
            )
        return pd.concat(frames, names=["model"])

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The models by basis. Those that saw the drivers' later values are never tested against the rest."""
        seen = {label: "basis" in f and f["basis"].iloc[0] == CONDITIONAL for label, f in self.frames.items()}
        return grouped((CONDITIONAL if saw else TRUE_FORECAST, label) for label, saw in seen.items())

    @cached_property
    def pairs(self) -> dict[str, str]:
        """For each rival, the model that it is tested against: the first of its group."""
        return {rival: first for first, *rivals in self.groups.values() for rival in rivals}

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """The test against each rival, with Holm's correction."""
        return corrected({rival: self.errors.test(own, rival) for rival, own in self.pairs.items()})

    @property
    def without_months(self) -> str | None:
        return next((label for label in self.frames if label.endswith(WITHOUT_MONTHS)), None)

    @property
    def skill_of_months(self) -> float:
        """How much the months of the year under way lower the error of the chosen model's true forecast."""
        if self.without_months is None:
            return np.nan
        return float(self.errors.skill(self.without_months)[self.bases.get("true_forecast", self.chosen)])

    def skill(self, rival: str) -> float:
        """Returns the chosen model's skill against the rival."""
        return float(self.errors.skill(rival)[self.chosen]) if rival in self.frames else np.nan

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """Every model's backtest, with a `model` column."""
        frames = {label: each.frame for label, each in self.backtests.items() if len(each.frame)}
        return pd.concat(frames, names=["model"]).reset_index("model").reset_index(drop=True)

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """How many forecasts each model failed to make that another made: `model, entity, series,
        forecasts`."""
        counts = {label: each.frame.groupby(SERIES).size() for label, each in self.backtests.items()}
        cases = pd.concat(each.frame[CASE] for each in self.backtests.values()).drop_duplicates()
        possible = cases.groupby(SERIES).size()
        missed = {
            label: possible - made.reindex(possible.index, fill_value=0) for label, made in counts.items()
        }
        frame = pd.concat(missed, names=["model"]).rename("forecasts").reset_index()
        return frame[frame["forecasts"] > 0].reset_index(drop=True)

    @cached_property
    def ranks(self) -> dict[str, SeriesRanks]:
        """The models' ranks for each basis that has enough series and models."""
        found = {basis: self.errors.ranks(labels) for basis, labels in self.groups.items()}
        return {basis: ranks for basis, ranks in found.items() if ranks}

    @property
    def metrics(self) -> dict[str, float]:
        effort = {"evaluations": float(sum(each.evaluations for each in self.backtests.values()))}
        if not self.tested:
            return dict.fromkeys((*METRICS, "skill"), np.nan) | effort
        own = self.summary.loc[self.chosen].to_dict()
        for basis, label in self.bases.items():
            own |= {f"{name}_{basis}": self.summary[name].get(label, np.nan) for name in (*METRICS, "skill")}
        own |= {"skill_months": self.skill_of_months} if self.without_months else {}
        return own | {"skill_drift": self.skill("drift")} | effort


def accuracy(backtests: Mapping[str, Backtest], unit_of: Callable[[str], str], per_year: int = 1) -> Accuracy:
    """Sets `backtests` side by side. They hold the chosen model first, and the baselines somewhere.

    A model that shares no forecast with the chosen one, the baselines and the models before it is set aside.
    """
    chosen = next(iter(backtests))
    cases = {label: pd.MultiIndex.from_frame(each.frame[CASE]) for label, each in backtests.items()}
    common, compared = cases[chosen], set()
    for label in sorted(backtests, key=lambda label: label not in (chosen, *BASELINES, *SEASONAL_BASELINES)):
        if len(shared := common.intersection(cases[label])):
            common = shared
            compared.add(label)
    frames = {
        label: each.frame if len(each.frame) == len(common) else each.frame[cases[label].isin(common)]
        for label, each in backtests.items()
        if label in compared
    }
    return Accuracy(backtests, frames, unit_of, per_year=per_year)


def accuracy_of_models(
    tests: Mapping[str, Backtest], score_with: str, unit_of: Callable[[str], str], per_year: int = 1
) -> Accuracy:
    """Labels and compares backtests, the chosen model's first. One that also had its drivers counts twice."""
    labelled, bases = dict[str, Backtest](), dict[str, str]()
    for label, tested in tests.items():
        if tested.conditional is None:
            labelled[label] = tested.labelled(label.removesuffix(WITHOUT_MONTHS), TRUE_FORECAST)
            continue
        both = {
            "given_drivers": f"{label} (given observed drivers)",
            "true_forecast": f"{label} (true forecast)",
        }
        bases = bases if labelled else both
        conditional = {both["given_drivers"]: tested.conditional.labelled(label, CONDITIONAL)}
        true = {both["true_forecast"]: tested.labelled(label, TRUE_FORECAST)}
        labelled |= conditional | true if score_with == "observed_drivers" else true | conditional
    return replace(accuracy(labelled, unit_of, per_year), bases=bases)
