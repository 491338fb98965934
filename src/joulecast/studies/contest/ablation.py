"""Which of the improved whale algorithm's three changes matters."""

import numpy as np
import pandas as pd

from joulecast.evaluation.ranks import LEVEL, OUTCOMES, tally
from joulecast.studies.contest.lineup import single_changes
from joulecast.studies.contest.scores import Scores

CHANGE = ["suite", "switch", "form"]
CLEAR_SHARE = 0.1  # of a change's tests: fewer wins or losses than this are no effect


def effects(scores: Scores) -> pd.DataFrame:
    """Returns a line for each change: `places_gained`, its tally of tests, and its `effect`.

    That is `helps`, `harms`, `mixed` or `none`.
    """
    changes = [(*pair, *change) for pair, change in single_changes().items()]
    tests = scores.tests.merge(pd.DataFrame(changes, columns=["tuner", "rival", "switch", "form"]))
    ranks = {suite: ranking.mean_ranks.to_dict() for suite, ranking in scores.rankings.items()}
    tests["places_gained"] = [
        ranks[suite][rival] - ranks[suite][tuner]
        for suite, tuner, rival in tests[["suite", "tuner", "rival"]].values
    ]
    frame = tests.groupby(CHANGE, sort=False)[["places_gained"]].mean().join(tally(tests, CHANGE))
    frame = frame.reset_index()
    differ = frame["suite"].map({suite: each.p < LEVEL for suite, each in scores.rankings.items()})
    enough, gained = CLEAR_SHARE * frame[list(OUTCOMES)].sum(axis=1), frame["places_gained"]
    wins, losses = differ & (frame["better"] >= enough), differ & (frame["worse"] >= enough)
    cases = [wins & ~losses & (gained > 0), losses & ~wins & (gained < 0), wins | losses]
    return frame.assign(effect=np.select(cases, ["helps", "harms", "mixed"], "none"))
