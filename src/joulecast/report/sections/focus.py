"""Which series and entities lead a report. The tables and the page's lookup hold all the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.key import Key
from joulecast.core.once import once
from joulecast.data.suspects import Suspect
from joulecast.policy.spec import PolicyTarget
from joulecast.policy.targets import RECENT_YEARS
from joulecast.report.sections.naming import Names, is_whole
from joulecast.studies.member_gaps import member_gaps
from joulecast.studies.odds import TOGETHER
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import Plan
from joulecast.studies.questions import Questions
from joulecast.system.structure import leaves_of, members, outermost

FEWEST_IN_A_GROUP = 4  # with fewer entities, each is named
MOST_LEADING = 3
STACKED = (
    *("nuclear", "hydro", "geothermal", "bioenergy", "other_renewables"),
    *("coal", "oil", "gas", "fossil", "renewables", "wind", "solar"),
)
STILL_REPORTING = 2  # years that an entity's data may lag the latest, for it to count in its group


def same_case(frame: pd.DataFrame, line: pd.Series, entity_column: str = "entity") -> pd.DataFrame:
    """Returns the lines of `frame` that have the entity, target and scenario of `line`."""
    case = line[["entity", "target", "scenario"]].array
    return frame[(frame[[entity_column, "target", "scenario"]] == case).all(axis=1)]


@dataclass(frozen=True, eq=False)
class Focus:
    """Chooses the series, entities and scenario that a report's sentences and charts are about."""

    outlook: Outlook
    names: Names
    scenario: str | None = None  # to quote, in place of the first

    @property
    def plan(self) -> Plan:
        return self.outlook.plan

    @property
    def asked(self) -> Questions:
        return self.outlook.asked

    @property
    def quoted(self) -> str:
        """The scenario that a sentence is about, unless it names another."""
        return self.scenario or next(iter(self.asked.scenarios))

    def quoted_first(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self.scenario is None:
            return frame
        return frame.take((frame["scenario"] != self.scenario).to_numpy().argsort(kind="stable"))

    @cached_property
    def targets(self) -> dict[str, PolicyTarget]:
        return {each.name: each for each in self.asked.targets}

    def cases(self, entity: str, target: str) -> pd.DataFrame:
        """Returns the lines of one entity's target under each scenario, the quoted one first."""
        frame = self.outlook.targets
        return self.quoted_first(frame[(frame["entity"] == entity) & (frame["target"] == target)])

    def rests_on(self, suspect: Suspect) -> bool:
        """Tells whether the opening depends on a value. In a group, only a member's latest years count."""
        key, shown = suspect.key, self.names.shown
        if key.series not in self._basis or suspect.set_aside:
            return False
        if key.entity in shown or not (shown or self.is_group):
            return True
        inside = not shown or any(key.entity in members(self.plan.study.regions, each) for each in shown)
        return inside and suspect.year > self.plan.history.last_year - RECENT_YEARS

    @cached_property
    def _basis(self) -> set[str]:
        """The series that the opening depends on."""
        plan, judged = self.plan, [name for each in self.asked.targets[:2] for name in each.names]
        lead = judged or ([plan.study.target] if plan.study.target else plan.sources if plan.index else [])
        return plan.whole_structure.graph.series_behind(lead or self.series[:MOST_LEADING])

    def whose(self, entity: str) -> str:
        """Says ` in Poland` after a noun, unless the data have only one entity."""
        return self.names.where(entity) if len(self.plan.history.entities) > 1 else ""

    def target_name(self, line: pd.Series) -> str:
        return f"'{line['target']}'{self.whose(line['entity'])}"

    @cached_property
    def gaps(self) -> pd.DataFrame:
        return member_gaps(self.outlook)

    @cached_property
    def stacks(self) -> dict[str, list[str]]:
        """Each outermost total's parts, from the bottom of its figure to the top."""
        parts, kind = self.plan.structure.parts, self.plan.series.kind

        def height(name: str) -> tuple[bool, int]:
            source = kind(name).source
            place = STACKED.index(source) if source in STACKED else len(STACKED)
            return kind(name).measure == "balance", place

        leaves = {total: leaves_of(parts, total) for total in outermost(parts)}
        return {total: sorted(names, key=height) for total, names in leaves.items()}

    @cached_property
    def ends(self) -> pd.DataFrame:
        """The last year of each forecast, with the value that it starts from and its growth."""
        history, same = self.plan.series, ["entity", "series"]
        ends = self.quoted_first(self.outlook.table.drop_duplicates([*same, "scenario"], keep="last"))
        # A scenario under which a formula stops early has no figure for the others' last year.
        ends = ends[ends["year"] == ends.groupby(same)["year"].transform("max")]
        rows = [history.rows[Key(*key)] for key in ends[same].to_numpy().tolist()]
        start = pd.Series(history.aligned[rows, -1], ends.index)
        ratio = (ends["forecast"] / start).where((start > 0) & (ends["forecast"] >= 0))
        growth = 100 * (ratio ** (1 / (ends["year"] - ends["origin"])) - 1)
        single = ends["entity"].isin(self.names.singles)
        return ends.assign(last_value=start, growth=growth, single=single).reset_index(drop=True)

    @cached_property
    def series(self) -> list[str]:
        """The series with a forecast: those that the study asks about, and then the rest."""
        plan, made = self.plan, set(self.ends["series"].unique())
        names = [*plan.dataset.table["series"].unique(), *plan.dataset.formulas]
        if plan.study.regions:  # which have no price of their own to lead with
            names.sort(key=lambda name: not plan.panel.kind(name).additive)
        names = [*self.asked_about, *names]
        return [name for name in dict.fromkeys([*names, *sorted(made)]) if name in made]

    @cached_property
    def asked_about(self) -> list[str]:
        study = self.asked.study
        names = [study.target, *(each.series for each in study.policy_targets if not each.per)]
        names += [*study.decompose, *(each.series for each in study.published), *study.links, *study.parts]
        return [name for name in dict.fromkeys(names) if name]

    @property
    def is_group(self) -> bool:
        return len(self.names.singles) >= FEWEST_IN_A_GROUP

    def members(self, series: str) -> pd.DataFrame:
        """Returns the quoted `ends` of the single entities that still report a series, the largest first."""
        lines = self._quoted_ends(series)
        lines = lines[lines["single"]]
        return lines[lines["origin"] >= lines["origin"].max() - STILL_REPORTING]

    @once
    def total(self, series: str) -> str | None:
        """Returns the entity that stands for the whole group: a region, or else a sum in the data."""
        lines, members = self._quoted_ends(series), self.members(series)
        sums = lines[~lines["single"]]
        if len(regions := sums[sums["entity"].isin(list(self.plan.study.regions))]):
            return str(regions["entity"].iloc[0])
        if self.plan.series.kind(series).additive:  # "Other Africa" is no total
            sums = sums[~(sums["last_value"] < members["last_value"].max())]
        sums = sums[~(sums["origin"] < members["origin"].min())]
        return max(sums["entity"], key=is_whole, default=None)

    @once
    def leaders(self, series: str) -> list[str]:
        """Orders a series' entities: those shown, or the total, the best and worst placed, the largest."""
        held = dict.fromkeys(self._quoted_ends(series)["entity"].tolist())
        if shown := [entity for entity in self.names.shown if entity in held]:
            return shown
        ranked = self.standings[self.standings["series"] == series]["entity"]
        ranked = ranked[ranked.isin(self.names.singles)]
        extremes = [*ranked.head(1), *ranked.tail(1)] if self.is_group else []
        total = self.total(series)
        whole = [total] if self.is_group or total in self.plan.study.regions else []
        compared = [each.entity for each in self.plan.study.published if each.series == series]
        in_order = [*whole, *compared, *extremes, *self.members(series)["entity"].tolist(), *held]
        return [entity for entity in dict.fromkeys(in_order) if entity and entity in held]

    @cached_property
    def entities(self) -> list[str]:
        """The entities that lead the report as a whole."""
        leaders = self.leaders(self.series[0])[:MOST_LEADING] if self.series else []
        return self.names.shown or leaders

    def first(self, entities: pd.Series) -> str:
        """Chooses one of `entities` to speak of, where there is room for only one."""
        held = dict.fromkeys(entities.unique().tolist())
        in_order = [*self.entities, *(self.leaders(self.series[0]) if self.series else ()), *held]
        return next(entity for entity in in_order if entity in held)

    def leaders_first(self, frame: pd.DataFrame) -> pd.DataFrame:
        places = {entity: place for place, entity in enumerate(self.entities)}
        order = frame["entity"].map(places).to_numpy(float, na_value=np.inf).argsort(kind="stable")
        return frame.take(order).reset_index(drop=True)

    @cached_property
    def standings(self) -> pd.DataFrame:
        """The targets' quoted lines, the best placed first, without entities that have lapsed."""
        lines = self.outlook.targets
        lines = lines[(lines["scenario"] == self.quoted) & (lines["target"] != TOGETHER)]
        stated = self.asked.targets
        named = lines["target"].isin([each.name for each in stated if each.entity or each.by_entity])
        latest = lines.groupby("target")["latest_year"].transform("max")
        lines = lines[named | (lines["latest_year"] >= latest - STILL_REPORTING)]
        changes = [each.name for each in stated if each.change is not None]
        size = lines["goal"].fillna(lines["latest"]).abs().mask(lines["target"].isin(changes), 100)
        lead = lines["margin"] / size.where(size > 0, 1)
        return lines.assign(lead=lead).sort_values(["probability", "lead"], ascending=False, kind="stable")

    @once
    def _quoted_ends(self, series: str) -> pd.DataFrame:
        ends = self.ends
        lines = ends[(ends["series"] == series) & (ends["scenario"] == self.quoted)]
        return lines.sort_values("last_value", ascending=False, kind="stable")
