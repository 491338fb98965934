"""What a fitted link shows: which drivers it kept, what each adds, and where it should not be trusted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key, Panel, key_columns
from joulecast.models.drivers.elasticity import Growth
from joulecast.models.drivers.training import TrainingData
from joulecast.system.links import FittedLink
from joulecast.system.model import SystemFit

REST = "trend and the rest"
NUDGE = 1.01
NEARLY = 0.4  # a driver is nearly the target if their growth differs by less than this share of the target's
MARGIN = 0.25  # how far beyond its range of yearly growth a driver may go, as a share of that range


class Extrapolation(NamedTuple):
    """A driver that goes far outside its history, in its yearly growth or else in its level."""

    key: Key
    year: int
    is_growth: bool
    value: float
    lowest: float
    highest: float


class Unheeded(NamedTuple):
    """A driver that is stated, but that its target's model does not use."""

    series: str
    target: str
    left_out: str | None  # why screening or the data left it out
    stand_in: str | None  # what is modelled in its place
    model_cannot: bool


def screening(link: FittedLink) -> pd.DataFrame:
    """Tabulates which candidates were kept. The grade is NaN without grey relational screening."""
    lines = [
        (*key, name, each.grades.get(name, np.nan), name not in each.left_out, each.left_out.get(name, ""))
        for key, each in link.selections.items()
        for name in each.candidates
    ]
    return pd.DataFrame(lines, columns=["entity", "series", "driver", "grade", "kept", "reason"])


def effects(link: FittedLink, history: Panel, forecast: Forecast, year: int) -> pd.DataFrame:
    """Splits the change up to `year` among the drivers, by moving them through the model.

    A driver's contribution is the mean of its effect when it alone moves and when it moves last. Its
    elasticity is the response in `year` to a lasting rise of 1%.
    """
    frames, central = [], forecast.without_paths()
    entities = [entity for entity in link.driven if Key(entity, link.series) in central.rows]
    for places, indices in link.alike(entities):
        origin, names = link.origins[indices[0]], link.samples[indices[0]].names
        if not 0 < (horizon := year - origin) <= central.horizon:
            continue
        keys, ends = [Key(entities[place], link.series) for place in places], []
        # Cases: all still, all moving, and then each driver moving alone, held alone, and nudged.
        one_each = np.eye(len(names), dtype=bool)
        moves = np.hstack(
            [np.tile([False, True], (len(names), 1)), one_each, ~one_each, np.ones_like(one_each)]
        )
        nudged = np.hstack([np.zeros((len(names), 2 + 2 * len(names)), bool), one_each])
        cases, later = [], np.arange(horizon + 1)[:, None] > 0
        for name, moving, nudge in zip(names, moves, nudged, strict=True):
            path = _extrapolated(
                central.window(history, [Key(key.entity, name) for key in keys], origin, horizon + 1)
            )
            cases.append(np.where(moving, path, path[:, :1]) * NUDGE ** (later & nudge))
            ends.append(path[:, -1, 0])
        outcomes = link.project_many(indices, cases)[:, -1]
        none, every = outcomes[:, :1], outcomes[:, 1:2]
        alone, all_but, raised = np.split(outcomes[:, 2:], 3, axis=1)
        contributions = (alone - none + every - all_but) / 2
        defined = (np.transpose(ends) > 0) & (raised > 0) & (every > 0)
        response = np.divide(raised, every, out=np.full(raised.shape, np.nan), where=defined)
        change = central.point[[central.rows[key] for key in keys], horizon - 1] - link.levels[indices]
        frames.append(
            key_columns(keys, np.arange(len(keys)).repeat(len(names) + 1)).assign(
                driver=[*names, REST] * len(keys),
                elasticity=np.column_stack(
                    [np.log(response) / np.log(NUDGE), np.full(len(keys), np.nan)]
                ).ravel(),
                contribution=np.column_stack([contributions, change - contributions.sum(axis=1)]).ravel(),
            )
        )
    if not frames:
        return pd.DataFrame(columns=["entity", "series", "driver", "elasticity", "contribution"])
    return pd.concat(frames).sort_values("entity", kind="stable", ignore_index=True)


def _extrapolated(paths: np.ndarray) -> np.ndarray:
    """Extends a driver whose forecast ends before the target's, by its last change."""
    for year in np.flatnonzero(np.isnan(paths).any(axis=(0, 2))).tolist():
        line = 2 * paths[:, year - 1] - paths[:, max(year - 2, 0)]
        paths[:, year] = np.where(np.isnan(paths[:, year]), line, paths[:, year])
    return paths


def _fitted_samples(link: FittedLink) -> list[TrainingData]:
    """Returns the samples that are no weighted sum, since a sum holds however far its terms go."""
    model = link.model
    return [link.samples[index] for index in link.driven.values() if model and not model.is_sum(index)]


def twins(link: FittedLink) -> dict[str, list[str]]:
    """Returns the drivers that grow nearly as the target does, each with the entities where it does."""
    found, samples = defaultdict(list), [link.samples[index] for index in link.driven.values()]
    uses = Counter(name for each in samples for name in each.names)
    for sample in samples:
        levels = np.column_stack([sample.target, sample.drivers])
        growth = np.diff(Growth.of(levels)(levels), axis=0)
        gaps = growth[:, 1:] - growth[:, :1]
        alike = np.linalg.norm(gaps, axis=0) < NEARLY * np.linalg.norm(growth[:, 0])
        in_step = gaps.var(axis=0) <= growth[:, 0].var() / 2  # a shared trend alone is not enough
        for position in np.flatnonzero(alike & in_step):
            found[sample.names[position]].append(sample.key.entity)
    # In a few entities of many, any driver is alike by chance.
    return {name: entities for name, entities in found.items() if 2 * len(entities) >= uses[name]}


def extrapolations(link: FittedLink, history: Panel, forecast: Forecast) -> Iterator[Extrapolation]:
    """Yields the drivers whose forecast goes far outside their history."""
    keys = [Key(sample.key.entity, name) for sample in _fitted_samples(link) for name in sample.names]
    if not (keys := [key for key in keys if key in forecast.rows and key.series not in link.stated]):
        return
    rows = np.array([forecast.rows[key] for key in keys])
    past, future = history.aligned[[history.rows[key] for key in keys]], forecast.point[rows]
    steps, everyone = np.isfinite(future).sum(axis=1).clip(1), np.arange(len(keys))
    low, high, end = np.nanmin(past, axis=1), np.nanmax(past, axis=1), future[everyone, steps - 1]
    with np.errstate(all="ignore"):
        rates, rate = past[:, 1:] / past[:, :-1] - 1, (end / past[:, -1]) ** (1 / steps) - 1
        slowest, fastest = np.fmin.reduce(rates, axis=1), np.fmax.reduce(rates, axis=1)
        fast = (low > 0) & (end > 0) & _beyond(rate, slowest, fastest, MARGIN * (fastest - slowest) + 0.005)
    farthest = future[
        everyone, np.nan_to_num(np.abs(future - np.nanmean(past, axis=1)[:, None])).argmax(axis=1)
    ]
    far = _beyond(farthest, low, high, high - low) | (farthest <= 0) & (low > 0)
    for row in np.flatnonzero(fast | far):
        figures = (rate, slowest, fastest) if fast[row] else (farthest, low, high)
        year = int(forecast.origins[rows[row]] + steps[row])
        yield Extrapolation(keys[row], year, bool(fast[row]), *(float(each[row]) for each in figures))


def _beyond(values: np.ndarray, low: np.ndarray, high: np.ndarray, margin: np.ndarray) -> np.ndarray:
    return (values < low - margin) | (values > high + margin)


def unheeded(fitted: SystemFit, stated: Conditioning | None, target: str | None) -> dict[Unheeded, list[str]]:
    """Finds the stated drivers that a link does not use, and stated series that do not reach `target`."""
    found, structure = defaultdict[Unheeded, list[str]](list), fitted.system.structure
    if stated is None:
        return found
    for name, entities in stated.entities.items():
        through = stated.mechanism_of(name).through
        for series, link in structure.links.items():
            stray = series == target and not structure.graph.reaches(name, [series], through)
            if not (stray or name in link.drivers or name in link.candidates):
                continue
            fitted_link = fitted.links.get(series)
            for entity in sorted(entities):
                if series in fitted.own_past:
                    found[Unheeded(name, series, None, None, True)].append(entity)
                    continue
                selection = fitted_link.selections.get(Key(entity, series)) if fitted_link else None
                if fitted_link and selection and name not in fitted_link.drivers_in(entity):
                    reasons = {link.stand_ins.get(n, n): why for n, why in selection.left_out.items()}
                    unused = Unheeded(name, series, reasons.get(name), link.stand_ins.get(name), False)
                    found[unused].append(entity)
    return found
