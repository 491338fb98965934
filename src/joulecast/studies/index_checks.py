"""What a study works out about its index, beyond the forecast: its phases, and tests of its method."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from joulecast.evaluation.backtest import Backtest
from joulecast.evaluation.comparison import Comparison, compare
from joulecast.evaluation.metrics import COVERAGE, headline, scores
from joulecast.index.build import Index
from joulecast.index.forecaster import APPROACHES, INDEX
from joulecast.index.robustness import robustness

MOST_IN_FULL = 5000  # entity-years up to which the detailed tables cover every year
NEARLY_ALL = 0.9  # ranks among fewer entities than this share cannot be set side by side
TURN = 0.05  # an index that goes this far beyond both ends of a span has turned in it


class Approaches(NamedTuple):
    errors: pd.DataFrame  # model, approach, the errors, and the skill in percent against naive
    duel: Comparison  # the first model's direct forecast against that from its indicators


def in_full(index: Index) -> bool:
    return len(index.scores) <= MOST_IN_FULL


def ranked_year(index: Index) -> int:
    """Returns the latest year that few entities have yet to report, so that its ranks mean something."""
    sizes = index.scores.groupby("year").size()
    reported = sizes >= NEARLY_ALL * sizes.rolling(3, min_periods=1).max()
    return int(sizes.index[reported & (sizes > sizes.max() / 2)].max())


def other_methods(index: Index, seed: int) -> pd.DataFrame | None:
    """Works the index out again for each robustness draw, unless the study wants none."""
    if not (index.method.draws and index.method.vary):
        return None
    return robustness(index.scored, seed, None if in_full(index) else ranked_year(index))


def phases(index: Index, entity: str) -> list[pd.DataFrame]:
    """Returns the lines of `Index.change` for one entity, split in two where the index turned most."""
    whole = index.change()
    if (whole := whole[whole["entity"] == entity]).empty:
        return []
    first, last = sorted(int(year) for year in whole[["from", "to"]].iloc[0])
    path = index.scores[index.scores["entity"] == entity].set_index("year")["index"].loc[first:last]
    ends = path[[first, last]]
    beyond = np.maximum(ends.min() - path, path - ends.max())
    if beyond.max() < TURN:
        return [whole]
    turn = int(beyond.idxmax())
    return [
        lines[lines["entity"] == entity] for lines in (index.change(first, turn), index.change(turn, last))
    ]


def approaches(tests: Mapping[str, Backtest], naive: Backtest) -> Approaches:
    lines = []
    for label, test in tests.items():
        for name, series in APPROACHES.items():
            if len(frame := test.renamed(series, INDEX).frame):
                means = headline(scores(frame), lambda name: INDEX)
                errors = {metric: means[metric] for metric in ("mae", "rmse", "mase", *COVERAGE)}
                skill = 100 * compare(frame, naive.frame).skill
                lines.append({"model": label, "approach": name, **errors, "skill": skill})
    first = next(iter(tests.values()))
    duel = compare(*(first.renamed(APPROACHES[name], INDEX).frame for name in ("direct", "indicators")))
    return Approaches(pd.DataFrame(lines), duel)
