"""Method: the settings that every index shares. A weighting rule is a subclass that adds `weigh`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from joulecast.index.grades import Grading
from joulecast.index.spec import Indicator

Indicators = Mapping[str, Indicator]
Varied = Literal["weights", "rule", "normalisation", "aggregation"]


@dataclass(frozen=True, eq=False)
class Weighing:
    values: np.ndarray  # one for each indicator, in any unit: they are rescaled to sum to 1
    words: str  # completes "The weights ..."
    cautions: tuple[str, ...] = ()
    facts: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Method(ABC):
    # A rule that reads the data is shown only the indicators that vary.
    reads_data: ClassVar[bool] = True

    normalisation: Literal["auto", "minmax", "zscore", "rank", "goalposts"] = "auto"
    winsorise: Annotated[float, Field(ge=0, lt=0.5)] = 0.0  # the share pulled in at each end
    aggregation: Literal["sum", "geometric", "topsis"] = "sum"
    floor: Annotated[float, Field(gt=0, lt=1)] = 0.01  # the least score in a geometric mean
    missing: Literal["omit", "average"] = "omit"
    reverse: tuple[str, ...] = ()  # indicators read against their declared direction

    grades: tuple[str, ...] = (
        "I (secure)",
        "II (basically secure)",
        "III (weakly secure)",
        "IV (insecure)",
        "V (seriously insecure)",
    )
    thresholds: tuple[float, ...] = ()  # where each grade but the last begins; equal steps if empty

    approach: Literal["indicators", "direct", "combined", 1, 2] = "combined"
    look_ahead: bool = False  # the backtest uses the scale and weights of all reference years

    change_from: int | None = None  # the first year with a score if None
    change_to: int | None = None  # the last if None
    draws: Annotated[int, Field(ge=0, le=100_000)] = 1000
    vary: tuple[Varied, ...] = ("weights", "rule", "normalisation", "aggregation")
    weight_noise: Annotated[float, Field(ge=0, lt=1)] = 0.25

    show: tuple[str, ...] = ()  # the entities that get sentences and charts of their own
    note: str = ""  # labels a variant in the results

    def __post_init__(self) -> None:
        Grading.of(self.grades, self.thresholds)

    @property
    def grading(self) -> Grading:
        return Grading.of(self.grades, self.thresholds)

    @property
    def route(self) -> str:
        """The approach by its name."""
        return (
            self.approach if isinstance(self.approach, str) else ("indicators", "direct")[self.approach - 1]
        )

    @abstractmethod
    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        """`scores` are the reference years' min-max scores, by observation and indicator; 1 is best."""


def dimensions(indicators: Indicators) -> dict[str, list[int]]:
    """The positions of each dimension's indicators; empty if none declares a dimension."""
    groups: dict[str, list[int]] = {}
    if any(indicator.dimension for indicator in indicators.values()):
        for position, indicator in enumerate(indicators.values()):
            groups.setdefault(indicator.dimension or "Other", []).append(position)
    return groups
