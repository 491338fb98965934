"""The forecasters by name, for Python and for Hydra."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cached_property
from typing import Any, get_type_hints

from joulecast.core.errors import InputError
from joulecast.core.settings import build
from joulecast.models.arima import Arima
from joulecast.models.arimax import Arimax
from joulecast.models.auto import Auto
from joulecast.models.base import Model
from joulecast.models.baselines import Drift, Naive
from joulecast.models.chronos import Chronos
from joulecast.models.combination import WeightedMean
from joulecast.models.custom import Custom
from joulecast.models.forest import Forest
from joulecast.models.grey import Grey
from joulecast.models.grey_drivers import GreyDrivers
from joulecast.models.hybrid import Hybrid
from joulecast.models.lssvm import Lssvm
from joulecast.models.mlp import Mlp
from joulecast.models.monthly.seasonal import Sarima, SeasonalNaive
from joulecast.models.pooled import PooledHybrid
from joulecast.models.regression import Regressor
from joulecast.models.smoothing import Ets, Theta
from joulecast.models.svr import Svr
from joulecast.models.trend import DampedTrend
from joulecast.tuners.ranges import Range


@dataclass(frozen=True)
class Combination(WeightedMean):
    """A weighted mean of other forecasters."""

    @cached_property
    def models(self) -> list[Model]:
        return [make_forecaster(member, self.seed) for member in self.members]


FORECASTERS: dict[str, type[Any]] = {
    "auto": Auto,
    "naive": Naive,
    "seasonal_naive": SeasonalNaive,
    "drift": Drift,
    "damped_trend": DampedTrend,
    "ets": Ets,
    "theta": Theta,
    "arima": Arima,
    "arimax": Arimax,
    "sarima": Sarima,
    "hybrid": Hybrid,
    "pooled_hybrid": PooledHybrid,
    "grey": Grey,
    "grey_drivers": GreyDrivers,
    "svr": Svr,
    "lssvm": Lssvm,
    "forest": Forest,
    "mlp": Mlp,
    "chronos": Chronos,
    "combination": Combination,
}
_BUILT_IN = frozenset(FORECASTERS)


def make_forecaster(choice: Any, seed: int = 0) -> Model:
    """Builds a model from a name, a mapping with `name`, a Forecaster, a regressor or a function."""
    if isinstance(choice, str | dict):
        return build("forecaster", FORECASTERS, choice, seed=seed)
    model = choice() if isinstance(choice, type) else choice
    if isinstance(model, Model):
        return model
    if hasattr(model, "fit") and hasattr(model, "predict"):
        return Regressor(model, seed=seed)
    if (hasattr(model, "fit") or callable(model)) and not hasattr(model, "transform"):
        return Custom(model, ranges=_ranges(getattr(model, "ranges", None) or {}), seed=seed)
    raise InputError(
        f"{choice!r:.60} is not a forecaster. Give a name, a Forecaster, a scikit-learn regressor, "
        "or a function (values, horizon) -> array."
    )


def register_forecaster(name: str, model: Any, ranges: Mapping[str, Any] | None = None) -> None:
    """Makes `forecaster=name` work. `ranges` are what a tuner may search."""
    if name in _BUILT_IN:
        raise InputError(f"'{name}' is a built-in forecaster. Register yours under another name.")
    made: Any = make_forecaster(model)
    if ranges:
        made = replace(made if hasattr(made, "ranges") else Custom(made), ranges=_ranges(ranges))
    types = get_type_hints(type(made), include_extras=True)

    def default(setting: str) -> Any:
        return field(default_factory=lambda: getattr(made, setting), kw_only=True)

    settings = [(each.name, types[each.name], default(each.name)) for each in fields(made)]
    FORECASTERS[name] = make_dataclass(type(made).__name__, settings, bases=(type(made),), frozen=True)


def _ranges(written: Mapping[str, Any]) -> dict[str, Range]:
    return {name: Range.of(each) for name, each in written.items()}
