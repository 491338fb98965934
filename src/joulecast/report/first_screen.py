"""FirstScreen: what an Outlook says at a glance, in the report's own words and charts, with no backtest."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from joulecast.core.charts import Fan, Mix
from joulecast.core.fans import Fans
from joulecast.core.panel import Key
from joulecast.core.result import MOST_IN_ANSWER, OddsGrid, Result
from joulecast.index.forecaster import INDEX
from joulecast.report.sections import needs
from joulecast.report.sections.effects import effects, paragraph
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.forecast import fans_of, series_sentences
from joulecast.report.sections.index.outlook import IndexOutlook
from joulecast.report.sections.index.view import View
from joulecast.report.sections.mixes import mixes
from joulecast.report.sections.naming import Names
from joulecast.report.sections.scenarios import bases, scenario_cautions
from joulecast.report.sections.targets import target_doubts, targets_answer
from joulecast.report.sections.tracker import odds_grid
from joulecast.studies.outlook import Outlook


@dataclass(frozen=True, eq=False)
class FirstScreen:
    """Each part is worked out when it is first asked for."""

    outlook: Outlook
    entity: str | None = None  # by default, those that the report would lead with
    series: str | None = None
    scenario: str | None = None  # the one to quote, and whose bands are drawn

    @cached_property
    def _focus(self) -> Focus:
        return Focus(self.outlook, Names(self.outlook.asked, self.entity), self.scenario)

    @cached_property
    def _fans(self) -> Fans:
        return fans_of(self._focus)

    @cached_property
    def lead(self) -> Key | None:
        focus = self._focus
        for series in [self.series] if self.series else [name for name in focus.series if name != INDEX]:
            for entity in focus.leaders(series):
                if self.entity in (None, entity):
                    return Key(entity, series)
        return None

    @cached_property
    def answer(self) -> tuple[str, ...]:
        """Sentences on the policy targets if there are any, else on the index, else on the leading series."""
        if said := targets_answer(self._focus):
            return said
        if self.index_answer and not (self.series or self.outlook.plan.study.target):
            return self.index_answer
        return tuple(series_sentences(self._focus, self.lead.series))[:MOST_IN_ANSWER] if self.lead else ()

    @cached_property
    def odds(self) -> OddsGrid | None:
        return odds_grid(self._focus)

    @cached_property
    def changes(self) -> dict[str, str]:
        """A paragraph for each scenario, on what it changes."""
        return {name: paragraph(self._focus, effect) for name, effect in effects(self._focus).items()}

    def needs(self, target: str, scenario: str | None = None) -> str:
        """Says what the target would take, or nothing if it is already met or missed."""
        lines = self._open(target, scenario)
        return " ".join(needs.what_it_takes(self._focus, line) for line in lines)

    def when(self, target: str, scenario: str | None = None) -> str:
        return " ".join(needs.when(self._focus, line) for line in self._open(target, scenario))

    def _open(self, target: str, scenario: str | None) -> list:
        focus, frame = self._focus, self.outlook.targets
        if (lines := frame[frame["target"] == target]).empty:
            return []
        lines = focus.cases(self.entity or focus.first(lines["entity"]), target)
        lines = lines[(lines["scenario"] == (scenario or focus.quoted)) & (lines["status"] == "open")]
        return [line for _, line in lines.iterrows()]

    @cached_property
    def uncertainty(self) -> Result:
        """The section on which uncertainty matters most: findings, tornado charts and their table."""
        return needs.uncertainty_section(self._focus)

    @cached_property
    def fan(self) -> Fan | None:
        return self._fans.fan(self.lead, bases(self._focus.names)) if self.lead else None

    @cached_property
    def mixes(self) -> dict[str, Mix]:
        """A chart of the first total's parts for each scenario, all on one scale."""
        return next((charts for _, charts in mixes(self._focus)), {})

    @cached_property
    def _index(self) -> IndexOutlook | None:
        index = self.outlook.plan.index
        view = View(index, self._focus.names) if index else None
        return (
            IndexOutlook(self.outlook, view, self.scenario)
            if view and self.entity in (None, *view.entities)
            else None
        )

    @cached_property
    def index_answer(self) -> tuple[str, ...]:
        return tuple(self._index.sentences(self._index.view.shown[0]))[:MOST_IN_ANSWER] if self._index else ()

    @cached_property
    def index_odds(self) -> OddsGrid | None:
        return self._index.grid(self._index.view.shown[0]) if self._index else None

    @cached_property
    def index_fan(self) -> Fan | None:
        return self._index.fan(self._index.view.shown[0], self._fans) if self._index else None

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        return (*target_doubts(self._focus), *scenario_cautions(self.outlook, self._focus.names))
