"""Totals, formulas and regions by month or quarter, worked out path by path."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.forecast import Forecast, Levels, quantiles
from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key, Panel
from joulecast.data.formulas import Formula
from joulecast.system.layout import adding_up
from joulecast.system.structure import Parts, members, outermost

Values = dict[str, np.ndarray]  # by series: its values by period and path


@dataclass(frozen=True, eq=False)
class Sums:
    """The series that are made from others: totals, formulas and regions."""

    parts: Parts = field(default_factory=dict)
    formulas: Mapping[str, Formula] = field(default_factory=dict)  # in dependency order
    regions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    summed: Collection[Key] = ()  # the series of regions that are their members' sums

    def __bool__(self) -> bool:
        return bool(self.parts or self.formulas or self.summed)

    def applied_to(self, base: Forecast, history: Panel, horizon: int) -> Forecast:
        """Makes the sums hold in `base`, the series' separate forecasts, which may run past `horizon`."""
        if not self or not base.keys:
            return base.cut(horizon)
        central, sampled = (_Calculator(self, base, history, horizon, each) for each in (False, True))
        keys = [key for key in base.keys if key.series in central.names]
        origins = base.origins[[base.rows[key] for key in keys]]

        def values(calculator: _Calculator, rows: np.ndarray) -> np.ndarray:
            return np.array(
                [calculator.of(keys[row].entity, int(origins[row]) + 1)[keys[row].series] for row in rows]
            )

        def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
            return quantiles(values(sampled, rows), levels)

        if not keys:
            return base.cut(horizon)
        point = values(central, np.arange(len(keys)))[..., 0]
        return base.merged(Forecast(tuple(keys), origins, point, draw))

    def explained(self, summaries: Mapping[Key, ModelSummary]) -> dict[Key, ModelSummary]:
        totals = {part: total for total, parts in self.parts.items() for part in parts}
        reworded = dict(summaries)
        for key, summary in summaries.items():
            if key in self.summed:
                words = "The sum of the region's members, path by path."
            elif key.series in totals:
                words = f"{summary.words} It is then fitted into {totals[key.series]}."
            elif key.series in self.formulas and key.series not in self.parts:
                words = f"Worked out path by path as {self.formulas[key.series]}."
            else:
                continue
            reworded[key] = replace(summary, words=words)
        return reworded


class _Calculator:
    """Works out an entity's series together, and keeps them while its rows are being read."""

    def __init__(self, sums: Sums, base: Forecast, history: Panel, horizon: int, sampled: bool) -> None:
        self.sums, self.history, self.horizon = sums, history, horizon
        self.base = base if sampled else base.without_paths()
        self.with_bands = base
        self.totals = [name for root in outermost(sums.parts) for name in members(sums.parts, root)]
        self.adding_up = {total: set(adding_up(history, total, parts)) for total, parts in sums.parts.items()}
        used = (name for formula in sums.formulas.values() for name in formula.names)
        self.names = {*self.totals, *sums.formulas, *used, *(key.series for key in sums.summed)}
        self.of = lru_cache(maxsize=4)(self._of)

    def _of(self, entity: str, start: int) -> Values:
        sums = self.sums
        keys = [key for name in sorted(self.names) if (key := Key(entity, name)) in self.base.rows]
        if not keys:
            return {}
        window = self.base.window(self.history, keys, start, self.horizon)
        values = {key.series: each for key, each in zip(keys, window, strict=True)}

        def put(name: str, made: np.ndarray) -> None:
            """What cannot be worked out, since some series ends far earlier, keeps its separate forecast."""
            values[name] = np.where(np.isfinite(made), made, values[name])

        def work_out(names: Collection[str]) -> None:
            for name, formula in sums.formulas.items():
                has_inputs = {name, *formula.names} <= values.keys()
                if name in names and has_inputs and Key(entity, name) not in sums.summed:
                    put(name, formula(values))

        # A total that is a formula of its parts starts from them. A remainder keeps its own forecast.
        totals = sums.parts.keys() & sums.formulas.keys()
        work_out([name for name in totals if {*sums.formulas[name].names} <= {*sums.parts[name]}])
        for total in (name for name in self.totals if entity in self.adding_up.get(name, ())):
            if {total, *sums.parts[total]} <= values.keys():
                names = [total, *sums.parts[total]]
                for name, made in zip(names, self._balanced(entity, start, names, values), strict=True):
                    put(name, made)
        if summed := [key.series for key in keys if key in sums.summed]:
            inside = [self.of(member, start) for member in sums.regions[entity]]
            for name in summed:
                put(name, np.asarray(sum(each.get(name, np.nan) for each in inside)))
        work_out(sums.formulas.keys() - self.totals)
        return values

    def _balanced(self, entity: str, start: int, names: Sequence[str], values: Values) -> list[np.ndarray]:
        """Returns a total and its parts, which share the gap to it by the width of their bands.

        So a month that is in does not move, and a reactor moves less than gas.
        """
        keys, history = [Key(entity, name) for name in names[1:]], self.history
        total, parts = values[names[0]], np.array([values[name] for name in names[1:]])
        edges = replace(self.with_bands, draw=lambda rows, _: self.with_bands.paths(rows, (0.1, 0.9)))
        widths = np.diff(edges.window(history, keys, start, self.horizon), axis=-1)
        lowest = history.bounds[[history.rows[key] for key in keys], :1, None]
        central = self.with_bands.without_paths().window(history, keys, start, self.horizon)
        widths *= central != 0  # a plant that is shut stays so
        for _ in keys:  # each round may bring one more part down to its floor
            gap = total - parts.sum(axis=0)
            free = widths * ((gap > 0) | (parts > lowest))
            parts = parts + gap * ratio(free, free.sum(axis=0))
            if not (parts < lowest).any():
                break
            parts = np.maximum(parts, lowest)
        return [parts.sum(axis=0), *parts]
