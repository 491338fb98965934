"""What a reader should know about the indicators before trusting their index."""

from collections.abc import Iterator
from itertools import combinations, compress

import numpy as np
import pandas as pd

from joulecast.core.grouping import grouped
from joulecast.index.scored import Scored, outside

DUPLICATE = 0.95  # correlation at which two indicators say the same thing
AGAINST = -0.3  # correlation with the index at which an indicator pulls against it
SKEWED = 2.0  # skewness at which outliers set the scale
FEWEST_OBSERVATIONS = 5  # below this, strong correlations are commonplace


def overlaps(scored: Scored) -> pd.DataFrame:
    """Finds indicators that duplicate or mirror another, or oppose the index, in the reference years."""
    fitted_index, index = scored.fitted_index, scored.index[scored.reference]
    varying = fitted_index.varying & (fitted_index.weights > 0)
    names = list(compress(scored.matrix.names, varying))
    lines = []
    if len(index) >= FEWEST_OBSERVATIONS and len(names) > 1:
        with np.errstate(invalid="ignore", divide="ignore"):  # indicators can cancel to a flat index
            correlations = np.corrcoef([*scored.scores[scored.reference][:, varying].T, index.round(12)])
        lines += [
            (name, "pulls against", "the index", correlations[row, -1])
            for row, name in enumerate(names)
            if correlations[row, -1] <= AGAINST
        ]
        lines += [
            (names[a], "duplicates" if correlations[a, b] > 0 else "mirrors", names[b], correlations[a, b])
            for a, b in combinations(range(len(names)), 2)
            if abs(correlations[a, b]) >= DUPLICATE
        ]
    return pd.DataFrame(lines, columns=["indicator", "finding", "other", "correlation"])


def cautions(scored: Scored) -> Iterator[str]:
    fitted_index = scored.fitted_index
    if fitted_index.method.note:
        yield fitted_index.method.note
    for name in fitted_index.method.reverse:
        better = fitted_index.indicators[name].better
        label = fitted_index.labels([name])
        yield f"{label} is reversed: {better} counts as better here, against its declared direction."
    yield from fitted_index.weighing.cautions
    yield from left_out(scored)
    yield from _outliers(scored)
    yield from _off_the_scale(scored)


def left_out(scored: Scored) -> Iterator[str]:
    """Yields a sentence on the indicators that count for nothing, and on the scores that lack one."""
    fitted_index = scored.fitted_index
    if flat := list(compress(scored.matrix.names, ~fitted_index.usable)):
        winsorised = " once winsorised" if fitted_index.method.winsorise else ""
        names = fitted_index.labels(flat)
        yield f"A weight of 0 goes to {names}, which never varied in the reference years{winsorised}."
    yield from _gaps(scored)


def _outliers(scored: Scored) -> Iterator[str]:
    varying = scored.fitted_index.varying & (scored.fitted_index.weights > 0)
    scores = scored.scores[scored.reference][:, varying]
    centred = scores - scores.mean(axis=0)
    skewed = np.abs((centred**3).mean(axis=0)) > SKEWED * centred.std(axis=0) ** 3 + 1e-12
    if skewed.any() and scored.fitted_index.normalisation != "rank":
        names = np.array(scored.matrix.names)[varying][skewed]
        yield (
            f"A few extreme values of {scored.fitted_index.labels(names)} squeeze all other scores together. "
            "To winsorise them, or to score by rank, would prevent that."
        )


def _off_the_scale(scored: Scored) -> Iterator[str]:
    fitted_index, matrix = scored.fitted_index, scored.matrix
    beyond = outside(scored.index)
    if beyond.any():
        causes = fitted_index.labels(np.array(matrix.names)[outside(scored.scores[beyond]).any(axis=0)])
        yield (
            f"The index leaves 0 to 1 {matrix.where(beyond)}, as values of {causes} lie beyond the scale. "
            "It is shown as it is, with the nearest grade."
        )
    elif (passed := outside(scored.scores) & ~scored.reference[..., None] & (fitted_index.weights > 0)).any():
        extreme = scored.scores[passed][np.abs(scored.scores[passed] - 0.5).argmax()]
        names = fitted_index.labels(np.array(matrix.names)[passed.any(axis=(0, 1))], most=3)
        yield (
            f"Scores of {names} leave 0 to 1 {matrix.where(passed.any(axis=-1))}, reaching {extreme:.2f}, "
            f"since the scale is fixed on {matrix.span(scored.reference)}. They count in full."
        )


def _gaps(scored: Scored) -> Iterator[str]:
    matrix = scored.matrix
    absent = np.isnan(matrix.values)
    unscored = ~scored.cells & ~absent.all(axis=-1)
    averaged = scored.cells & ~matrix.complete
    for cells, outcome in [
        (unscored, "No score is given"),
        (averaged, "The weighted mean of the other scores stands in"),
    ]:
        lacking = absent & cells[..., None]
        alike = grouped(
            (matrix.where(lacking[..., column]), name)
            for column, name in enumerate(matrix.names)
            if lacking[..., column].any()
        )
        reasons = [
            f"{scored.fitted_index.labels(names)} {'is' if len(names) == 1 else 'are'} missing {where}"
            for where, names in alike.items()
        ]
        more = ["others likewise"] if len(reasons) > 3 else []
        if reasons:
            yield f"{outcome} where an indicator is missing: {'; '.join(reasons[:3] + more)}."


def notes(scored: Scored) -> Iterator[str]:
    """Yields a sentence on each indicator's values that were interpolated, or held at a limit."""
    fitted_index, matrix = scored.fitted_index, scored.matrix
    for column, (name, scale) in enumerate(zip(matrix.names, fitted_index.scales, strict=True)):
        values = np.where(scored.cells, matrix.values[..., column], np.nan)
        if (filled := matrix.filled[..., column] & scored.cells).any():
            yield f"The index uses interpolated values of {name} {matrix.where(filled)}."
        low, high = scale.indicator.goalposts or (-np.inf, np.inf)
        if scale.fixed and (past := (values < low) | (values > high)).any():
            yield f"{name} lies beyond its goalposts {matrix.where(past)}, and scores as the nearer one."
        floored = scored.scores[..., column] < fitted_index.method.floor
        if fitted_index.method.aggregation == "geometric" and floored.any():
            yield (
                f"{name} scores under {fitted_index.method.floor:g} {matrix.where(floored)}; "
                "the geometric mean counts that floor instead (index.floor)."
            )
