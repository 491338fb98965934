"""From a study's settings to the models that it compares."""

from collections.abc import Mapping, Sequence
from typing import Any

from joulecast.core.settings import Choice, name_of
from joulecast.models.base import Model
from joulecast.models.registry import make_forecaster
from joulecast.models.tuned import Tuned
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.spec import Study
from joulecast.tuners.registry import make_tuner


def point_models(study: Study, baselines: Sequence[str] = BASELINES) -> dict[str, Model]:
    """Makes the models by label: the chosen forecaster, those in `compare_with`, then the baselines."""
    chosen = make_forecaster(study.forecaster, study.seed)
    models = {name_of(study.forecaster): _tuned(chosen, study)}
    for choice in (*study.compare_with, *baselines):
        model = make_forecaster(choice, study.seed)
        # The chosen model again, or a rival that states a searched setting, is wanted as it is written.
        stated = set() if isinstance(choice, str) else choice.keys() & model.search_ranges.keys()
        if study.tune_rivals and model != chosen and not stated:
            model = _tuned(model, study)
        if model not in models.values():
            models[_label(choice, study.forecaster, models)] = model
    return models


def _tuned(model: Model, study: Study) -> Model:
    if name_of(study.tuner) == "none" or not model.search_ranges:
        return model
    return Tuned(model, make_tuner(study.tuner), study.seed, study.tune_per == "series")


def is_tuned(study: Study) -> bool:
    """Tells whether the tuner has any model to tune."""
    return name_of(study.tuner) != "none" and any(isinstance(m, Tuned) for m in point_models(study).values())


def canonical(study: Study) -> Study:
    """Returns the study without the settings that cannot change its result."""
    if study.contest is not None or is_tuned(study):
        return study
    return study.model_copy(update={"tuner": "none", "tune_per": "panel", "tune_rivals": True})


def _label(choice: Choice, chosen: Choice, taken: Mapping[str, Any]) -> str:
    """Labels a model. A second one of the same name also shows the settings in which it differs."""
    name = name_of(choice)
    if name not in taken:
        return name
    shared = chosen if isinstance(chosen, dict) and name_of(chosen) == name else {}
    stated = {} if isinstance(choice, str) else choice
    settings = [f"{k}={v}" for k, v in stated.items() if k != "name" and shared.get(k) != v]
    return f"{name} ({', '.join(settings) or 'defaults'})"
