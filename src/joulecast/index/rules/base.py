"""What a weighting rule is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from joulecast.core.grouping import grouped
from joulecast.index.spec import Indicator

Indicators = Mapping[str, Indicator]


@dataclass(frozen=True, eq=False)
class Weighing:
    """The weights that a rule gives, and what to say of them."""

    values: np.ndarray  # one for each indicator, in any unit: they are rescaled to sum to 1
    words: str  # completes "The weights ..."
    cautions: tuple[str, ...] = ()
    facts: Mapping[str, float] = field(default_factory=dict)


class WeightingRule(ABC):
    """A way to weigh indicators. Subclasses are frozen dataclasses, whose fields are their settings."""

    reads_data: ClassVar[bool] = True  # if so, it is shown only the indicators that vary

    @abstractmethod
    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        """Weighs the indicators by their min-max `scores` in the reference years, where 1 is best."""


def dimensions(indicators: Indicators) -> dict[str, list[int]]:
    """Returns the positions of each dimension's indicators; nothing if none declares a dimension."""
    names = [indicator.dimension for indicator in indicators.values()]
    return grouped((name or "Other", position) for position, name in enumerate(names)) if any(names) else {}
