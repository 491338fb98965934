"""Trial: the study's own backtest, with the tuner's choice supplied from outside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.forecaster import Forecaster
from joulecast.core.panel import Panel
from joulecast.core.progress import shown_by
from joulecast.core.result import METRICS
from joulecast.core.settings import name_of
from joulecast.evaluation.backtest import CASE, Backtest, backtest
from joulecast.evaluation.comparison import CommonErrors
from joulecast.evaluation.metrics import SERIES, headline, scores
from joulecast.evaluation.splits import make_split
from joulecast.models.drivers.training import TrainingData
from joulecast.models.registry import make_forecaster
from joulecast.models.tuned import Search, Tuned
from joulecast.models.tuned_validation import Validation
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.plan import Plan
from joulecast.uncertainty.calibrated import Calibrated

Training = Panel | Sequence[TrainingData]
Chosen = Mapping[int, Mapping[str, Any]]  # settings, by the last training year


@dataclass(frozen=True)
class _Preset(Tuned):
    """Takes a tuned model's place with settings that were chosen already, and records its training data."""

    chosen: Chosen = field(default_factory=dict)
    training_data: dict[int, Training] = field(default_factory=dict)

    def search(self, data: Training) -> Search:
        origin = data.last_year if isinstance(data, Panel) else max(each.last_year for each in data)
        self.training_data[origin] = data
        settings = self.chosen.get(origin)
        return Search(self.model.with_settings(**settings) if settings else self.model, "", {})


@dataclass(frozen=True, eq=False)
class Trial:
    plan: Plan

    @cached_property
    def model(self) -> Any:
        study = self.plan.study
        model = make_forecaster(study.forecaster, study.seed)
        if not model.search_ranges:
            raise InputError(
                f"{name_of(study.forecaster)} declares no search ranges, so there is nothing to tune. "
                "Choose forecaster=svr, hybrid, forest, mlp, or grey with a variant."
            )
        return model

    @cached_property
    def untuned(self) -> tuple[Backtest, dict[int, Training]]:
        """This is the untuned model's backtest, and its training data at each origin."""
        preset = _Preset(self.model)
        return self._backtest(self.plan.system(preset), self.plan.history), preset.training_data

    @cached_property
    def training(self) -> dict[int, Training]:
        """This is what a tuner may see at each origin that has enough years for a fold."""
        tested, training_data = self.untuned
        usable = {year: data for year, data in training_data.items() if Validation(self.model, data).possible}
        if not usable or tested.frame.empty:
            raise InputError(
                "There are too few years, or no usable drivers, to tune on and then test. Train on more "
                "years (split.last_year), or choose other drivers."
            )
        return usable

    @property
    def conditional(self) -> bool:
        """Tells whether test errors are given the drivers' observed values."""
        return self.plan.study.score_with == "observed_drivers" and bool(self._drivers)

    def tested(self, chosen: Chosen) -> Backtest:
        return self._backtest(self.plan.system(_Preset(self.model, chosen=chosen)), self.plan.history)

    def errors(self, backtests: Sequence[Backtest]) -> pd.DataFrame:
        """Returns a line of errors for each backtest, with the true forecast's beside conditional ones."""
        true = self._errors(backtests)
        if not self.conditional:
            return true
        given = self._errors([each.conditional or each for each in backtests])
        return given.join(true[["mape", "mase", "relative_mae"]].add_prefix("true_"))

    @property
    def one_series(self) -> bool:
        return len(self.untuned[0].frame[SERIES].drop_duplicates()) == 1

    @cached_property
    def baselines(self) -> dict[str, Backtest]:
        models = {name: Calibrated(make_forecaster(name), self.plan.study.seed) for name in BASELINES}
        return {name: self._backtest(each, self.plan.subject, drivers=False) for name, each in models.items()}

    def errors_of(self, tested: Backtest) -> pd.Series:
        return self._errors([tested]).iloc[0]

    @property
    def _drivers(self) -> list[str]:
        return self.plan.drivers if self.model.uses_drivers else []

    def _backtest(self, model: Forecaster, panel: Panel, drivers: bool = True) -> Backtest:
        study = self.plan.study
        with shown_by(None):
            return backtest(
                model,
                panel,
                make_split(study.split),
                self.plan.horizon.ahead(self.plan.subject),
                series=[study.target] if study.target else None,
                size=len(self.plan.history),
                drivers=self._drivers if drivers and self.conditional else (),
            )

    def _errors(self, backtests: Sequence[Backtest]) -> pd.DataFrame:
        """Scores the backtests on the cases that all of them, and the untuned model, could forecast."""
        frames = {str(line): each.frame for line, each in enumerate(backtests)}
        beside = {"naive": self.baselines["naive"].frame, "untuned": self.untuned[0].frame}
        common = CommonErrors.of(frames | beside)
        stacked = pd.concat(frames, names=["line"]).reset_index("line").merge(self.untuned[0].frame[CASE])
        by_line = scores(
            stacked[stacked.groupby(CASE)["line"].transform("size") == len(frames)], ["line", *SERIES]
        )
        means = {line: headline(each, self.plan.history.unit) for line, each in by_line.groupby("line")}
        errors = pd.DataFrame(means).T.reindex(index=list(frames), columns=list(METRICS))
        return errors.assign(relative_mae=1 - common.skill("naive")).reset_index(drop=True)
