"""What the links did: the drivers that they kept, each one's effect, and where they should not be trusted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from joulecast.core.panel import Key
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import CONDITIONAL, TRUE_FORECAST
from joulecast.system import effects


@dataclass(frozen=True, eq=False)
class LinkFindings:
    screening: pd.DataFrame  # entity, series, driver, grade, kept, reason
    effects: pd.DataFrame  # entity, series, scenario, driver, elasticity, contribution, basis
    year: int  # up to which the effects go
    twins: Mapping[tuple[str, str], Sequence[str]]  # (driver, target) -> entities in which they are alike
    extrapolations: Mapping[str, Sequence[effects.Extrapolation]]  # by scenario
    unheeded: Mapping[str, Mapping[effects.Unheeded, Sequence[str]]]  # by scenario, with the entities


def link_findings(outlook: Outlook) -> LinkFindings | None:
    plan, fitted = outlook.plan, outlook.fitted
    if not any(link.drivers for link in plan.structure.links.values()):
        return None
    year = plan.lead.last_year + outlook.asked.horizon.ahead(plan.lead)
    links, frames = fitted.links.values(), []
    for name, paths in outlook.scenarios.items():
        for link in links:
            frame = effects.effects(link, fitted.history, paths.forecast, year)
            moved = [
                bool(paths.conditioning) and Key(e, link.series) in paths.changed.rows
                for e in frame["entity"]
            ]
            frame.insert(2, "scenario", name)
            frames.append(frame.assign(basis=[CONDITIONAL if each else TRUE_FORECAST for each in moved]))
    return LinkFindings(
        pd.concat(map(effects.screening, links), ignore_index=True) if links else pd.DataFrame(),
        pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(),
        year,
        {
            (name, link.series): where
            for link in links
            if link.series == plan.study.target
            for name, where in effects.twins(link).items()
        },
        {
            name: [
                each
                for link in links
                for each in effects.extrapolations(link, fitted.history, paths.forecast)
            ]
            for name, paths in outlook.scenarios.items()
        },
        {
            name: effects.unheeded(fitted, paths.conditioning, plan.study.target)
            for name, paths in outlook.scenarios.items()
        },
    )
