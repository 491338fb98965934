"""IndexSpec: how an index is built, graded, forecast and tested."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, InstanceOf

from joulecast.index.grades import Grading
from joulecast.index.rules.base import WeightingRule

Varied = Literal["weights", "rule", "normalisation", "aggregation"]


@dataclass(frozen=True)
class IndexSpec:
    rule: InstanceOf[WeightingRule]

    normalisation: Literal["auto", "minmax", "zscore", "rank", "goalposts"] = "auto"
    """How indicators become scores. `auto` uses goalposts where stated, and min-max elsewhere."""
    winsorise: Annotated[float, Field(ge=0, lt=0.5)] = 0.0
    """The share of reference values that are pulled in at each end."""
    aggregation: Literal["sum", "geometric", "topsis"] = "sum"
    """How scores become the index."""
    floor: Annotated[float, Field(gt=0, lt=1)] = 0.01
    """The least score that a geometric mean counts."""
    missing: Literal["omit", "average"] = "omit"
    """`average` fills a missing score with the mean of the others, if they hold half the weight."""
    reverse: tuple[str, ...] = ()
    """Indicators to read against their stated direction."""

    grades: tuple[str, ...] = (
        "I (secure)",
        "II (basically secure)",
        "III (weakly secure)",
        "IV (insecure)",
        "V (seriously insecure)",
    )
    """Their names, best first."""
    thresholds: tuple[float, ...] = ()
    """Where each grade but the last begins. By default, equal steps."""

    approach: Literal["indicators", "direct", "combined", 1, 2] = "combined"
    """Forecast the indicators (1), the index itself (2), or take the mean of both."""
    look_ahead: bool = False
    """Backtest on the scales and weights of all reference years, test years included."""

    change_from: int | None = None
    """The first year of the change to explain."""
    change_to: int | None = None
    """Its last year."""
    draws: Annotated[int, Field(ge=0, le=100_000)] = 1000
    """How many other choices of method to try. 0 skips them."""
    vary: tuple[Varied, ...] = ("weights", "rule", "normalisation", "aggregation")
    """What those draws vary."""
    weight_noise: Annotated[float, Field(ge=0, lt=1)] = 0.25
    """A drawn weight lies within this share of the rule's."""

    show: tuple[str, ...] = ()
    """The entities that get sentences and figures of their own."""
    note: str = ""
    """A label for the results."""

    def __post_init__(self) -> None:
        Grading.of(self.grades, self.thresholds)

    @property
    def grading(self) -> Grading:
        return Grading.of(self.grades, self.thresholds)

    @property
    def route(self) -> str:
        """The name of the approach, which a study may also give by its number."""
        return (
            self.approach if isinstance(self.approach, str) else ("indicators", "direct")[self.approach - 1]
        )
