"""An index as a study presents it, with the few entities that get sentences and charts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.charts import Zone
from joulecast.core.panel import NO_ENTITY
from joulecast.core.words import listing
from joulecast.data.names import resolve
from joulecast.index.build import Index
from joulecast.index.settings import IndexSpec
from joulecast.report.sections.naming import Names
from joulecast.studies.index_checks import ranked_year

MOST_SHOWN = 3


@dataclass(frozen=True, eq=False)
class View:
    index: Index
    names: Names

    @property
    def method(self) -> IndexSpec:
        return self.index.method

    @property
    def has_several_entities(self) -> bool:
        return self.index.scored.has_several_entities

    @cached_property
    def sizes(self) -> pd.Series:
        """How many entities have a score, by year."""
        return self.index.scores.groupby("year").size()

    @cached_property
    def year(self) -> int:
        return ranked_year(self.index)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        lines = self.index.scores[self.index.scores["year"] == self.year]
        return lines.sort_values("index", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def entities(self) -> list[str]:
        return list(self.index.scores["entity"].unique())

    @cached_property
    def shown(self) -> list[str]:
        if self.method.show:
            names = (resolve("entity in index.show:", name, self.entities) for name in self.method.show)
            return list(dict.fromkeys(names))
        if asked := [entity for entity in self.names.shown if entity in self.entities]:
            return asked
        if len(self.entities) <= MOST_SHOWN:
            return self.entities
        return list(self.ranking["entity"].iloc[[0, len(self.ranking) // 2, -1]].unique())

    @property
    def in_opening(self) -> list[str]:
        """The shown entities that the opening has room for. Of a group, only those asked for count."""
        chosen = self.method.show or self.names.shown or len(self.entities) <= MOST_SHOWN
        return self.shown[:MOST_SHOWN] if chosen else []

    @property
    def selection_note(self) -> tuple[str, ...]:
        if len(self.shown) == len(self.entities):
            return ()
        why = "" if self.method.show or self.names.shown else f": the first, middle and last in {self.year}"
        return (
            f"The tables cover all {len(self.entities):,} entities. Sentences and charts follow "
            f"{listing(self.shown)}{why}. 'show' chooses others.",
        )

    @property
    def zones(self) -> tuple[Zone, ...]:
        grading = self.method.grading
        return tuple(
            Zone(label, low, high) for label, (high, low) in zip(grading.labels, grading.bands, strict=True)
        )

    @property
    def odds_columns(self) -> tuple[str, ...]:
        return tuple(f"grade {name}" for name in self.method.grading.names)

    def history(self, entity: str) -> pd.Series:
        return entity_lines(self.index.scores, entity).set_index("year")["index"]

    def grade(self, score: float | np.ndarray) -> str:
        return f"grade {self.method.grading.labels[self.method.grading.place(score)]}"

    @property
    def is_absolute(self) -> bool:
        return all(scale.fixed for scale in self.index.scored.fitted_index.scales)

    @property
    def relative_to(self) -> str:
        """Says what a grade is relative to, in words that follow the grade."""
        scored = self.index.scored
        if self.is_absolute:
            return "relative to the study's goalposts"
        entities = self.names.entities(int(scored.reference.any(axis=1).sum()))
        record = f"the {entities}" if self.has_several_entities else "its own record"
        goalposts = " and the study's goalposts" * any(scale.fixed for scale in scored.fitted_index.scales)
        return f"relative to {record} in {scored.matrix.span(scored.reference)}{goalposts}"

    @property
    def grade_heading(self) -> dict[str, str]:
        return {"grade": f"grade, {self.relative_to}"} if self.has_several_entities else {}

    def label(self, indicator: str) -> str:
        return self.names.indicators.get(indicator, indicator)

    def for_entity(self, entity: str) -> str:
        """Says ` for China` after a noun, or nothing if the data name no entity."""
        return "" if entity == NO_ENTITY else f" for {self.names.entity(entity)}"


def entity_lines(frame: pd.DataFrame, entity: str) -> pd.DataFrame:
    return frame[frame["entity"] == entity]
