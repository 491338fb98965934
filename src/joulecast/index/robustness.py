"""Would other choices change the answer? Draws of the whole method, and each indicator left out."""

from collections.abc import Callable
from dataclasses import fields, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.forecast import quantiles
from joulecast.core.progress import steps
from joulecast.index.aggregate import aggregations
from joulecast.index.grades import ranks
from joulecast.index.method import Method
from joulecast.index.registry import INDICES
from joulecast.index.scored import Scored

LEVELS = (0.05, 0.5, 0.95)
RIVAL_RULES = ("equal", "entropy", "critic", "pca")
RIVAL_NORMALISATIONS = ("minmax", "zscore", "rank")


def robustness(scored: Scored, seed: int, years: np.ndarray) -> pd.DataFrame:
    """For each entity in the marked years: its range of scores and ranks, and its grades, over the draws."""
    grading, cells = scored.yardstick.method.grading, scored.cells & years
    drawn = _drawer(scored, seed)
    spread, places = np.empty((2, *cells.shape, len(LEVELS)))
    odds = np.empty((*cells.shape, len(grading.names)))
    for year in steps(np.flatnonzero(cells.any(axis=0)).tolist(), "Robustness"):
        rows = np.flatnonzero(cells[:, year])
        indices = drawn(rows, year)
        spread[rows, year] = quantiles(indices, LEVELS)
        places[rows, year] = quantiles(ranks(indices.T).T.astype(np.float32, order="C"), LEVELS)
        odds[rows, year] = grading.odds(indices)
    index, (low, middle, high) = scored.index[cells], spread[cells].T
    frame = scored.readings.frame(cells).assign(index=index, low=low, median=middle, high=high)
    if scored.is_panel:
        best, usual, worst = places[cells].T.astype(int)
        frame = frame.assign(rank=scored.ranks[cells], best_rank=best, median_rank=usual, worst_rank=worst)
    holds = odds[cells][np.arange(len(index)), grading.place(index)]
    shares = {f"grade {name}": column for name, column in zip(grading.names, odds[cells].T, strict=True)}
    return frame.assign(grade=grading.name(index), grade_holds=holds, **shares)


def _drawer(scored: Scored, seed: int) -> Callable[[np.ndarray, int], np.ndarray]:
    """A function from rows and a year to their indices, by row and draw. A draw is one method for all."""
    method, random = scored.yardstick.method, np.random.default_rng(seed)
    weights = _drawn_weights(scored, random)
    variants = [scored.scores]
    if "normalisation" in method.vary:
        others = [name for name in RIVAL_NORMALISATIONS if name != scored.yardstick.normalisation]
        variants += [_normalised(scored, name) for name in others]
    combiners = [scored.yardstick.aggregation]
    if "aggregation" in method.vary:
        combiners = list(aggregations(method.floor).values())
    pairs = list(product(variants, combiners))
    batches = np.array_split(weights, len(pairs), axis=1)

    def drawn(rows: np.ndarray, year: int) -> np.ndarray:
        work = zip(pairs, batches, strict=True)
        return np.hstack([combine(scores[rows, year], batch) for (scores, combine), batch in work])

    return drawn


def _drawn_weights(scored: Scored, random: np.random.Generator) -> np.ndarray:
    """By indicator and draw: a rule's weights, each then moved by up to `weight_noise` of itself."""
    yardstick, method = scored.yardstick, scored.yardstick.method
    rules = [yardstick.weights]
    if "rule" in method.vary and any(scale.varies for scale in yardstick.scales):
        shared = {each.name: getattr(method, each.name) for each in fields(Method)}
        rivals = [INDICES[name](**shared) for name in RIVAL_RULES]
        rules += [replace(yardstick, method=rival).weights for rival in rivals if rival != method]
    weights = np.array(rules)[np.arange(method.draws) % len(rules)].T
    if "weights" in method.vary:
        weights = weights * random.uniform(1 - method.weight_noise, 1 + method.weight_noise, weights.shape)
    return weights / weights.sum(axis=0)


def _normalised(scored: Scored, normalisation: Any) -> np.ndarray:
    """The scores under another normalisation, where it can give them."""
    rival = replace(scored.yardstick, method=replace(scored.yardstick.method, normalisation=normalisation))
    scores = rival.scores(scored.readings.values)
    return np.where(np.isnan(scores) | ~rival.usable, scored.scores, scores)


def leave_one_out(scored: Scored) -> pd.DataFrame:
    """How far scores, grades and ranks move when the index is rebuilt without each indicator."""
    yardstick, cells = scored.yardstick, scored.cells
    grading, weighted = yardstick.method.grading, np.flatnonzero(yardstick.weights)
    lines = []
    for position in weighted if len(weighted) > 1 else ():
        index = yardstick.aggregation(scored.scores, yardstick.weights_without(position))
        shifts = np.abs(index - scored.index)[cells]
        line = {
            "left_out": scored.readings.names[position],
            "mean_shift": shifts.mean(),
            "largest_shift": shifts.max(),
            "grade_holds": np.mean(grading.place(index[cells]) == grading.place(scored.index[cells])),
        }
        if scored.is_panel:
            moves = np.abs(ranks(index.T).T - scored.ranks)[cells]
            line |= {"mean_rank_shift": moves.mean(), "largest_rank_shift": moves.max()}
        lines.append(line)
    return pd.DataFrame(lines)
