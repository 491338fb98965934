"""Tests whether other methods would change the index: all varied, one at a time, or an indicator left out."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Final

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.forecast import quantiles
from joulecast.core.once import once
from joulecast.core.progress import steps
from joulecast.index.aggregate import Aggregation, aggregations
from joulecast.index.grades import ranks
from joulecast.index.registry import INDICES
from joulecast.index.scored import Scored

LEVELS = (0.05, 0.5, 0.95)
MOST_CELLS = 100_000_000  # draws times entities, which are held together
CELLS_AT_ONCE = 50_000  # scores sorted together, few enough to stay in the processor's cache
RIVAL_RULES = ("equal", "entropy", "critic", "pca")
RIVAL_NORMALISATIONS: Final = ("minmax", "zscore", "rank")


def robustness(scored: Scored, seed: int, only: int | None = None) -> pd.DataFrame:
    """Returns the draws' ranges of scores and ranks, and shares of grades, in all years or `only` one."""
    method = scored.method
    grading, cells = method.grading, scored.cells & (only is None or scored.matrix.years == only)
    most = MOST_CELLS // int(cells.sum(axis=0).max())
    if not 0 < method.draws <= most:
        raise InputError(f"Robustness takes 1 to {most:,} draws for this many entities. Change index.draws.")
    drawn = _drawer(scored, seed)
    spread, places = np.empty((2, *cells.shape, len(LEVELS)))
    odds = np.empty((*cells.shape, len(grading.names)))
    for year in steps(np.flatnonzero(cells.any(axis=0)).tolist(), "Robustness"):
        rows = np.flatnonzero(cells[:, year])
        indices = drawn(rows, year)
        ranked, pieces = np.empty(indices.shape, np.float32), 1 + indices.size // CELLS_AT_ONCE
        for draws in _slices(indices.shape[1], pieces):
            ranked[:, draws] = ranks(indices[:, draws].T.copy()).T
        for some in _slices(len(rows), pieces):
            spread[rows[some], year] = quantiles(indices[some], LEVELS)
            places[rows[some], year] = quantiles(ranked[some], LEVELS)
            odds[rows[some], year] = grading.odds(indices[some])
    index, (low, middle, high) = scored.index[cells], spread[cells].T
    low, high = np.minimum(low, index), np.maximum(high, index)  # the study's own method is a choice too
    frame = scored.matrix.frame(cells).assign(index=index, low=low, median=middle, high=high)
    if scored.has_several_entities:
        best, usual, worst = places[cells].T.astype(int)
        rank = scored.ranks[cells]
        best, worst = np.minimum(best, rank), np.maximum(worst, rank)
        frame = frame.assign(rank=rank, best_rank=best, median_rank=usual, worst_rank=worst)
    holds = odds[cells][np.arange(len(index)), grading.place(index)]
    shares = {f"grade {name}": column for name, column in zip(grading.names, odds[cells].T, strict=True)}
    return frame.assign(grade=grading.name(index), grade_holds=holds, **shares)


def _slices(length: int, pieces: int) -> list[slice]:
    size = -(-length // pieces)
    return [slice(start, start + size) for start in range(0, length, size)]


def one_at_a_time(scored: Scored) -> pd.DataFrame:
    """Returns how far scores, grades and ranks move when one choice alone is made differently."""
    fitted_index, method = scored.fitted_index, scored.method
    combine, weights = fitted_index.aggregation, fitted_index.weights
    indices = {
        f"{name} weights": combine(scored.scores, each) for name, each in _rival_weights(scored).items()
    }
    indices |= {
        f"{name} normalisation": _rescaled(scored, each, combine)(each, weights)
        for name, each in _rival_scores(scored).items()
    }
    indices |= {
        f"{name} aggregation": _rescaled(scored, scored.scores, each)(scored.scores, weights)
        for name, each in aggregations(method.floor).items()
        if name != method.aggregation
    }
    return pd.DataFrame([{"instead": name, **_shifts(scored, index)} for name, index in indices.items()])


def leave_one_out(scored: Scored) -> pd.DataFrame:
    """Returns how far scores, grades and ranks move when the index is rebuilt without each indicator."""
    fitted_index, weighted = scored.fitted_index, np.flatnonzero(scored.fitted_index.weights).tolist()
    lines = []
    for position in weighted if len(weighted) > 1 else ():
        index = fitted_index.aggregation(scored.scores, fitted_index.weights_without(position))
        lines.append({"left_out": scored.matrix.names[position], **_shifts(scored, index)})
    return pd.DataFrame(lines)


def _shifts(scored: Scored, index: np.ndarray) -> dict[str, float]:
    grading, cells = scored.method.grading, scored.cells
    shifts = np.abs(index - scored.index)[cells]
    line = {
        "mean_shift": shifts.mean(),
        "largest_shift": shifts.max(),
        "grade_holds": np.mean(grading.place(index[cells]) == grading.place(scored.index[cells])),
    }
    if scored.has_several_entities:
        moves = np.abs(ranks(index.T).T - scored.ranks)[cells]
        line |= {"mean_rank_shift": moves.mean(), "largest_rank_shift": moves.max()}
    return line


def _drawer(scored: Scored, seed: int) -> Callable[[np.ndarray, int], np.ndarray]:
    """Returns a function from rows and a year to the index by row and draw. A draw is one method for all."""
    method = scored.method
    variants = [scored.scores, *(_rival_scores(scored).values() if "normalisation" in method.vary else ())]
    combiners = [scored.fitted_index.aggregation]
    if "aggregation" in method.vary:
        combiners = list(aggregations(method.floor).values())
    pairs = [(scores, _rescaled(scored, scores, each)) for scores, each in product(variants, combiners)]
    batches = np.array_split(_drawn_weights(scored, seed), len(pairs), axis=1)

    def drawn(rows: np.ndarray, year: int) -> np.ndarray:
        work = zip(pairs, batches, strict=True)
        return np.hstack([combine(scores[rows, year], batch) for (scores, combine), batch in work])

    return drawn


def _rescaled(
    scored: Scored, scores: np.ndarray, combine: Aggregation
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Returns `combine`, moved and stretched to the study's own mean and spread in the reference years.

    A geometric mean lies below a sum, and z-scores crowd the middle. That alone must not change a grade.
    """
    chosen = scored.index[scored.reference]
    other = combine(scores[scored.reference], scored.fitted_index.weights)
    stretch = chosen.std() / other.std() if min(chosen.std(), other.std()) > 1e-9 else 1.0
    shift = chosen.mean() - stretch * other.mean()
    return lambda scores, weights: shift + stretch * combine(scores, weights)


def _drawn_weights(scored: Scored, seed: int) -> np.ndarray:
    """Returns weights by indicator and draw: a rule's, each then moved by up to `weight_noise` of itself."""
    method = scored.method
    rules = [scored.fitted_index.weights, *(_rival_weights(scored).values() if "rule" in method.vary else ())]
    weights = np.array(rules)[np.arange(method.draws) % len(rules)].T
    if "weights" in method.vary:
        noise = np.random.default_rng(seed).uniform(-1, 1, weights.shape)
        by_name = np.argsort(np.argsort(scored.matrix.names))  # so that their order does not matter
        weights = weights * (1 + method.weight_noise * noise[by_name])
    return weights / weights.sum(axis=0)


@once
def _rival_weights(scored: Scored) -> dict[str, np.ndarray]:
    fitted_index, method = scored.fitted_index, scored.method
    if not fitted_index.varying.any():
        return {}
    rivals = {name: replace(method, rule=INDICES[name]()) for name in RIVAL_RULES}
    return {
        name: replace(fitted_index, method=each).weights for name, each in rivals.items() if each != method
    }


@once
def _rival_scores(scored: Scored) -> dict[str, np.ndarray]:
    """Returns the scores under each other normalisation, or the study's own where that gives none."""
    fitted_index, rivals = scored.fitted_index, {}
    for name in RIVAL_NORMALISATIONS:
        if name != fitted_index.normalisation:
            rival = replace(fitted_index, method=replace(fitted_index.method, normalisation=name))
            scores = rival.scores(scored.matrix.by_indicator)
            rivals[str(name)] = np.where(np.isnan(scores) | ~rival.usable, scored.scores, scores)
    return rivals
