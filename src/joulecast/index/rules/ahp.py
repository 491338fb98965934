"""The analytic hierarchy process: weights from judgements of how much more one thing matters than another.

`comparisons: {a: {b: 3}}` says that a matters three times as much as b. The weights are the principal
eigenvector of the matrix of all pairs. With λ its eigenvalue and n its size, Saaty's consistency ratio is
(λ − n) / (n − 1), divided by the mean of that quantity over random matrices.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from joulecast.core.errors import InputError, unknown
from joulecast.core.words import listing
from joulecast.index.rules.base import Indicators, Weighing, WeightingRule, dimensions
from joulecast.index.spec import as_written

# Saaty's random index for 3 to 15 items; it has all but levelled off by then.
RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)
Judgements = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Ahp(WeightingRule):
    """The principal eigenvector of your pairwise comparisons."""

    reads_data: ClassVar[bool] = False

    comparisons: dict[str, dict[str, float | str]] = field(default_factory=dict)
    max_inconsistency: Annotated[float, Field(ge=0)] = 0.1

    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        names, groups = list(indicators), dimensions(indicators)
        judged = self._judgements([*names, *groups])
        if not judged and len(names) > 1:
            raise _incomplete(list(groups) if len(groups) > 1 else names, judged)
        if all(first in indicators for first, _ in judged):
            weights, ratio = self._priorities(names, judged)
        else:
            weights, ratio = self._two_levels(names, groups, judged)
        words = f"come from pairwise comparisons (AHP), whose consistency ratio is {ratio:.3f}"
        return Weighing(weights, words, facts={"consistency_ratio": ratio})

    def _judgements(self, known: list[str]) -> Judgements:
        """Returns every stated comparison, both ways round."""
        judged: Judgements = {}
        for first, row in self.comparisons.items():
            for second, written in row.items():
                for name in (first, second):
                    if name not in known:
                        raise unknown("indicator or dimension in index.comparisons:", name, known)
                times = _ratio(written, first, second)
                implied = 1 if first == second else judged.get((first, second), times)
                if abs(times / implied - 1) > 0.05:  # lets 0.33 stand for 1/3
                    raise InputError(
                        f"{first} against {second} is {times:g}, but the reverse comparison makes it "
                        f"{implied:.3g}. State each pair once."
                    )
                judged[first, second], judged[second, first] = implied, 1 / implied
        return judged

    def _two_levels(
        self, names: list[str], groups: dict[str, list[int]], judged: Judgements
    ) -> tuple[np.ndarray, float]:
        """Weighs the dimensions, and then the indicators within each, which are equal unless compared."""
        families = [list(groups), *([names[position] for position in each] for each in groups.values())]
        for first, second in judged:
            if not any(first in family and second in family for family in families):
                raise InputError(
                    f"{first} and {second} cannot be compared. Compare dimensions with each other, and "
                    "indicators with others of their own dimension."
                )
        shares, worst = self._priorities(families[0], judged)
        weights = np.empty(len(names))
        for share, positions, family in zip(shares, groups.values(), families[1:], strict=True):
            within, ratio = np.full(len(family), 1 / len(family)), 0.0
            if any(pair in judged for pair in combinations(family, 2)):
                within, ratio = self._priorities(family, judged)
            weights[positions], worst = share * within, max(worst, ratio)
        return weights, worst

    def _priorities(self, names: list[str], judged: Judgements) -> tuple[np.ndarray, float]:
        """Returns the weights of `names` and their consistency ratio, and refuses one that is too high."""
        if any(pair not in judged for pair in combinations(names, 2)):
            raise _incomplete(names, judged)
        size = len(names)
        matrix = np.array([[judged.get((row, column), 1.0) for column in names] for row in names])
        roots, vectors = np.linalg.eig(matrix)
        weights = np.abs(vectors[:, roots.real.argmax()])
        excess = max(round(float(roots.real.max()) - size, 9), 0.0)
        ratio = excess / (size - 1) / RANDOM_INDEX[: size - 2][-1] if size > 2 else 0.0
        if ratio > self.max_inconsistency:
            implied = weights[:, None] / weights
            row, column = divmod(int((matrix / implied).argmax()), size)
            raise InputError(
                f"The comparisons contradict each other: their consistency ratio is {ratio:.2f}, above "
                f"{self.max_inconsistency:g}. Look first at {names[row]} against {names[column]}, stated as "
                f"{matrix[row, column]:.3g} where the whole set implies {implied[row, column]:.2g}. "
                "Revise it, or raise index.max_inconsistency."
            )
        return weights / weights.sum(), ratio


def _ratio(written: float | str, first: str, second: str) -> float:
    try:
        times = float(Fraction(written))
    except (ValueError, OverflowError, ZeroDivisionError):
        times = 0.0
    if times <= 0:
        raise InputError(
            f"{first} against {second} is '{written}'. Give a positive number, such as 3 or 1/3."
        )
    return times


def _incomplete(names: list[str], judged: Judgements) -> InputError:
    lacking = [f"{a} against {b}" for a, b in combinations(names, 2) if (a, b) not in judged]
    rows = [
        "      " + as_written({a: {b: round(judged.get((a, b), 1), 3) for b in names[after:]}})[1:-1]
        for after, a in enumerate(names[:-1], start=1)
    ]
    return InputError(
        f"index=ahp needs every pair compared, and lacks {listing(lacking, most=3)}. Say how many times as "
        "much the first matters as the second, from 1/9 to 9:\n  index:\n    name: ahp\n    comparisons:\n"
        + "\n".join(rows)
    )
