"""Model: a family of point forecasts, which declares what else it can do."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from joulecast.core.errors import InputError, unknown
from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Panel
from joulecast.core.settings import checked
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.tuners.ranges import Range


@dataclass(frozen=True, eq=False)
class LinkContext:
    """What a model of a target may know beside its training data."""

    history: Panel | None = None  # the targets' whole past, which may be longer than their drivers'
    elasticities: Mapping[str, float] = field(default_factory=dict)  # stated priors, by driver
    leans: bool = True  # whether the forecast without drivers is one worth leaning towards
    # For emissions from fuels: the lowest and highest weight of each driver that has a source.
    weights: Mapping[str, tuple[float, float]] = field(default_factory=dict)


class Model(ABC):
    """Subclasses are frozen dataclasses, whose fields are their settings."""

    @property
    @abstractmethod
    def min_years(self) -> int:
        """`fit` is never handed a series with fewer years than this."""

    @abstractmethod
    def fit(self, history: Panel) -> PointFitted: ...

    @property
    def uses_drivers(self) -> bool:
        """Tells whether it has `fit_drivers`. Any other model forecasts a target from its own past."""
        return False

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> DriverFitted:
        raise NotImplementedError

    @property
    def general_purpose(self) -> bool:
        """Tells whether it forecasts any series fairly, so that a driver model may lean towards it."""
        return False

    @property
    def pools_series(self) -> bool:
        """Tells whether one series' forecast may depend on the others that it is fitted with."""
        return True

    @property
    def named_series(self) -> Collection[str]:
        """Returns the series that its settings name, which the data must have."""
        return ()

    @property
    def search_ranges(self) -> Mapping[str, Range]:
        """Returns the settings that a tuner may search. There are none if it cannot be tuned."""
        return {}

    def as_searched(self) -> Self:
        """Returns the form of this model that a tuner's validation scores."""
        return self

    def with_settings(self, **settings: Any) -> Self:
        valid = [each.name for each in fields(self) if each.name != "ranges"]  # type: ignore[arg-type]
        for name in settings:
            if name not in valid:
                raise unknown("setting in ranges:", name, valid)
        return replace(self, **settings)  # type: ignore[type-var]

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        """Refuses the end of a range that the model would not accept as a setting."""
        valid = vars(checked(type(self), settings, "ranges"))
        for name, value in settings.items():
            if isinstance(value, float) and isinstance(valid[name], int):
                raise InputError("this is a whole number. Write [low, high, integer].", key=f"ranges.{name}")
