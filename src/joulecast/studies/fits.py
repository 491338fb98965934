"""Each model's fit to its training years and forecast of its test years, and tests of the residuals."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key
from joulecast.evaluation.metrics import SERIES
from joulecast.evaluation.residuals import residual_tests, unit_root_tests
from joulecast.evaluation.splits import Fold, make_split
from joulecast.index.forecaster import APPROACHES
from joulecast.models.base import Model
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.plan import Plan

IN_SAMPLE, OUT_OF_SAMPLE = "in sample", "out of sample"


@dataclass(frozen=True, eq=False)
class Fits:
    origin: int  # the last training year
    # model, entity, series, year, sample, actual, predicted; the chosen model and the leading series first
    frame: pd.DataFrame
    conditional: bool  # whether the test years are given the drivers' observed values
    arma_terms: Mapping[Key, int]  # of the chosen model, where it has any

    @property
    def chosen(self) -> str:
        return self.frame["model"].iloc[0]

    @cached_property
    def training(self) -> dict[Key, pd.DataFrame]:
        """The chosen model's lines, with `residual`."""
        lines = self.frame[(self.frame["model"] == self.chosen) & (self.frame["sample"] == IN_SAMPLE)]
        lines = lines.assign(residual=lines["actual"] - lines["predicted"])
        return {
            Key(*key): each for key, each in lines.groupby(SERIES, sort=False) if each["residual"].count()
        }

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Each series' p-values: for its residuals, and for unit roots in the series and in its changes."""
        lines = []
        for key, each in self.training.items():
            residuals, values = each["residual"].dropna().to_numpy(), each["actual"].to_numpy()
            line = {**key._asdict(), "residuals": len(residuals)}
            line |= residual_tests(residuals, self.arma_terms.get(key, 0))._asdict()
            for name, tested in (("level", values), ("change", np.diff(values))):
                line |= {f"{test}_{name}": p for test, p in unit_root_tests(tested)._asdict().items()}
            lines.append(line)
        return pd.DataFrame(lines)


def fits(plan: Plan, models: Mapping[str, Model]) -> Fits | None:
    """Fits each model at the latest of the origins that have the most test years."""
    folds = make_split(plan.study.split).folds(plan.lead, plan.ahead)
    if not folds:
        return None
    fold, (chosen, *others) = max(reversed(folds), key=lambda each: each.steps), models
    conditional = plan.study.score_with == "observed_drivers" and bool(plan.drivers)
    labels = [chosen, *(label for label in others if label not in BASELINES)]
    found = {label: _fit(plan, models[label], fold, conditional) for label in labels}
    frame = pd.concat({label: lines for label, (lines, _) in found.items()}, names=["model"])
    if found[chosen][0]["predicted"].isna().all():
        return None
    return Fits(fold.origin, frame.reset_index("model").reset_index(drop=True), conditional, found[chosen][1])


def _fit(plan: Plan, model: Model, fold: Fold, conditional: bool) -> tuple[pd.DataFrame, dict[Key, int]]:
    history = plan.history.until(fold.origin)
    fitted = plan.forecaster(model, refit_index=True).fit(history)
    given = Forecast.read_off(plan.history, history.select(plan.drivers), fold.steps) if conditional else None
    forecast = fitted.forecast(fold.steps, Conditioning(given) if given else None).without_paths()
    truth, names = fitted.observe(plan.history), {name: place for place, name in enumerate(_series(plan))}
    in_sample, frames = fitted.fitted_values(), []
    keys = [key for key in forecast.keys if key.series in names]
    for key in sorted(keys, key=lambda key: names[key.series]):
        row = forecast.rows[key]
        actual = truth.by_year(key).loc[: forecast.origins[row] + fold.steps]
        ahead = pd.Series(forecast.point[row], forecast.origins[row] + 1 + np.arange(fold.steps))
        predicted = ahead.reindex(actual.index).fillna(in_sample.get(key, np.nan))
        sample = np.where(actual.index > forecast.origins[row], OUT_OF_SAMPLE, IN_SAMPLE)
        lines = {"year": actual.index, "sample": sample, "actual": actual, "predicted": predicted}
        frames.append(pd.DataFrame({**key._asdict(), **lines}))
    orders = {key: each.parameters.get("order") for key, each in fitted.summaries().items()}
    terms = {key: order[0] + order[2] for key, order in orders.items() if isinstance(order, list)}
    return pd.concat(frames) if frames else pd.DataFrame({"predicted": []}), terms


def _series(plan: Plan) -> list[str]:
    if plan.forecasts_index and not plan.study.target:
        return [APPROACHES["direct"], APPROACHES["indicators"], *plan.sources]
    return list(plan.subject.series_names)
