"""Policy targets under each scenario: odds, margins, the pace needed, and break-even growth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.arrays import without_residue
from joulecast.core.forecast import quantiles
from joulecast.core.panel import Key
from joulecast.core.words import difference_unit, odds
from joulecast.policy import targets
from joulecast.policy.spec import PolicyTarget
from joulecast.studies.break_even import BreakEvens
from joulecast.studies.judging import judge_of
from joulecast.studies.questions import Questions
from joulecast.studies.spec import CONDITIONAL, TRUE_FORECAST
from joulecast.system.paths import Paths

TOGETHER = "All targets together"
NO_VERDICT = "no verdict"
BESIDE = " + "  # between several levers
ON_TRACK, TOO_CLOSE, OFF_TRACK = "on track", "too close to call", "off track"
CLOSE = (0.45, 0.55)  # odds
AMOUNTS = ("forecast", "lo80", "hi80", "needed_per_year", "recent_per_year")
YEARS = ("likely_year", "year_lo80", "year_hi80")
COLUMNS = [
    *("entity", "scenario", "target", "probability", "status", "basis"),
    *("margin", "margin_lo80", "margin_hi80", "unit", "lever", "break_even"),
    *("series", "year", "goal", "latest_year", "latest", "forecast", "lo80", "hi80"),
    *("needed_per_year", "recent_per_year", "value_unit", "break_even_level", "note"),
    *(*YEARS, "verdict", "pace_is"),
]


@dataclass(eq=False)
class Odds:
    asked: Questions
    scenarios: Mapping[str, Paths]
    break_evens: BreakEvens
    _lines: list[dict[str, Any]] = field(default_factory=list)

    def frame(self) -> pd.DataFrame:
        """Returns COLUMNS. The margin is in `unit`, and the figures from `goal` on are in `value_unit`."""
        frame = pd.DataFrame(self._lines, columns=COLUMNS)
        return frame.sort_values("entity", kind="stable", ignore_index=True)

    def judge(self, scenario: str, batch: Sequence[str]) -> None:
        outcomes: dict[str, list[tuple[np.ndarray, dict[str, Any]]]] = {}
        for target in self.asked.targets:
            for entity, met, line in self._lines_of(target, scenario, batch):
                if met is not None:
                    outcomes.setdefault(entity, []).append((met, line))
                self._lines.append(line)
        for entity, each in outcomes.items():
            if len(each) > 1:
                met, lines = reduce(np.minimum, [met for met, _ in each]), [line for _, line in each]
                states = {line["status"] for line in lines}
                moved = CONDITIONAL in {line["basis"] for line in lines}
                line = _verdict(met, "missed" in states or "open" not in states, moved)
                blanks = dict.fromkeys(("unit", "lever", "series", "value_unit", "note", "pace_is"), "")
                self._lines.append(
                    {"entity": entity, "scenario": scenario, "target": TOGETHER, **line, **blanks}
                )

    def _lines_of(
        self, target: PolicyTarget, scenario: str, batch: Sequence[str]
    ) -> Iterator[tuple[str, np.ndarray | None, dict[str, Any]]]:
        history, paths = self.asked.plan.series, self.scenarios[scenario]
        entities = history.holding(target.names, filter(target.covers, batch))
        if not entities:
            return
        judge, source = judge_of(self.asked.plan, target, entities), paths.source(entities, central=False)
        margins, unit = judge.margins(source), targets.unit_of(target, history)
        figures = judge.progress(paths.source(entities, central=True))
        figures |= zip(
            ("margin", "margin_lo80", "margin_hi80"), quantiles(margins, [0.5, 0.1, 0.9]).T, strict=True
        )
        low, high = quantiles(judge.outcome(source), [0.1, 0.9]).T
        figures |= {"lo80": np.fmin(low, figures["forecast"]), "hi80": np.fmax(high, figures["forecast"])}
        sizes = np.fmax(np.abs(figures["latest"]), np.abs(figures["goal"]))
        figures |= {name: without_residue(figures[name], sizes) for name in AMOUNTS}
        last = np.maximum(list(map(self.asked.horizon.last_year, judge.latest_year)), self.asked.due)
        figures |= zip(YEARS, judge.years_met(source, last).T, strict=True)
        still_open = [entity for entity, done in zip(entities, judge.is_decided, strict=True) if not done]
        quoted = next(iter(self.scenarios.values())).conditioning
        levers = self.break_evens.levers(target, still_open, quoted)
        rates = self.break_evens.rates(target, levers, still_open, paths.conditioning)
        notes = judge.data_notes(margins)
        for place, entity in enumerate(entities):
            line: dict[str, Any] = {"entity": entity, "scenario": scenario, "target": target.name}
            line["pace_is"] = "needed" if target.is_floor or target.falls_by else "allowed"
            line |= {"series": target.series, "year": target.due, "value_unit": unit, "note": notes[place]}
            line["unit"] = difference_unit(unit) if target.change is None else "percentage points"
            if np.isnan(margins[place]).all() or (line["note"] and judge.is_decided[place]):
                line |= {"status": NO_VERDICT, "verdict": NO_VERDICT, "basis": "", "lever": ""}
                yield entity, None, line
                continue
            moved = bool(paths.conditioning) and any(
                Key(entity, n) in paths.changed.rows for n in target.names
            )
            met, rate = np.heaviside(margins[place], 1.0), rates.get(entity, np.nan)  # NaN where undefined
            line |= _verdict(met, judge.is_decided[place], moved)
            line |= {name: each[place] for name, each in figures.items()}
            line |= {"lever": BESIDE.join(levers) if entity in rates else "", "break_even": 100 * rate}
            if np.isfinite(rate):
                line["break_even_level"] = self.break_evens.level(target, levers, entity, rate)
            yield entity, met, line


def _verdict(met: np.ndarray, is_decided: bool, moved: bool) -> dict[str, Any]:
    met = met[~np.isnan(met)] if np.isfinite(met).any() else np.zeros(1)
    if is_decided:
        status = "met" if met.all() else "missed"
        return {"probability": float(met.all()), "status": status, "verdict": status, "basis": "observed"}
    chance = odds(met.mean())
    return {
        "probability": chance,
        "status": "open",
        "verdict": OFF_TRACK if chance < CLOSE[0] else ON_TRACK if chance > CLOSE[1] else TOO_CLOSE,
        "basis": CONDITIONAL if moved else TRUE_FORECAST,
    }
