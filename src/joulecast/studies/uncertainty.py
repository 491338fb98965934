"""Which uncertainty matters most: a target's odds where a series behind it comes out low, and high."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from joulecast.core.panel import Key
from joulecast.core.words import odds
from joulecast.policy.spec import PolicyTarget
from joulecast.policy.targets import Judge
from joulecast.studies.judging import judge_of
from joulecast.studies.outlook import Outlook
from joulecast.system.paths import Paths
from joulecast.uncertainty.paths import PATHS

COLUMNS = ["entity", "target", "scenario", "series", "odds_if_low", "odds_if_high"]
FIFTH = PATHS // 5
CERTAIN = 1e-6  # of its size: a series that varies less over the paths is stated, or has run out


def uncertainty(outlook: Outlook, entities: Collection[str] | None = None) -> pd.DataFrame:
    """Returns COLUMNS for the open targets of `entities` or of all, each with its weightiest series first."""
    lines = []
    still_open = outlook.targets[outlook.targets["status"] == "open"]
    cases = set(zip(still_open["entity"], still_open["target"], strict=True))
    behind = {target.name: _behind(outlook, target) for target in outlook.asked.targets}
    for batch in outlook.trend.batches:
        wanted = [entity for entity in batch if entities is None or entity in entities]
        for target in outlook.asked.targets:
            own = [entity for entity in wanted if (entity, target.name) in cases]
            for scenario, paths in outlook.scenarios.items() if own and behind[target.name] else ():
                found = _odds(judge_of(outlook.plan, target, own), paths, behind[target.name])
                lines += [(entity, target.name, scenario, *rest) for entity, *rest in found]
    frame = pd.DataFrame(lines, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[-2:], float))
    swing = (frame["odds_if_high"] - frame["odds_if_low"]).abs()
    order = np.lexsort([-swing, frame.groupby(COLUMNS[:3], sort=False).ngroup(), frame["entity"]])
    return frame.take(order).reset_index(drop=True)


def _behind(outlook: Outlook, target: PolicyTarget) -> list[str]:
    """Lists the series that the target's series rests on. A formula only repeats its inputs, so it is left
    out."""
    plan = outlook.plan
    graph = plan.whole_structure.graph
    names = (
        graph.series_behind(target.names) - graph.worked_out - ({target.series} if not target.per else set())
    )
    return [name for name in plan.history.series_names if name in names]


def _odds(judge: Judge, paths: Paths, names: list[str]) -> Iterator[tuple[str, str, float, float]]:
    """Yields the odds if each series is low and high, in the target's year or summed over a budget's
    years."""
    target, margins = judge.target, judge.margins(paths.source(judge.entities, False))
    met = dict(zip(judge.entities, np.heaviside(margins, 1.0), strict=True))  # NaN where undefined
    first = target.base_year if target.is_budget and target.base_year else target.last_year
    for name in names:
        if not (held := judge.history.holding([name], judge.entities)):
            continue
        values = np.nansum(paths.source(held, False)(name, np.arange(first, target.last_year + 1)), axis=1)
        for entity, own in zip(held, values, strict=True):
            past = judge.history.values[judge.history.rows[Key(entity, name)]]
            if np.ptp(own) > CERTAIN * np.nanmax(np.abs(np.r_[own, past])):
                ranked = met[entity][own.argsort(kind="stable")]
                ranked = ranked[~np.isnan(ranked)]
                yield entity, name, odds(ranked[:FIFTH].mean()), odds(ranked[-FIFTH:].mean())
