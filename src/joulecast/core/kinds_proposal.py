"""Proposes each series' kind from what is said about it. A false match is worse than none."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from joulecast.core.kinds import FOSSIL, MEASURES, NO_SOURCE, RENEWABLE, SOURCES, STATED, Kind
from joulecast.core.kinds_catalogue import headings_in
from joulecast.core.quantities import Measure

Headings = frozenset[str]

_PLANTS = {"wind", "solar", "hydro", "nuclear"}  # they burn no fuel, so their watt-hours are generation
_TOPICS = {"emissions", "capacity", "use", "generation", "production", "electricity", "energy"}
_TITLE_MEASURES = {"emissions", "capacity", "use", "generation", "production", "share", "index", "average"}


def propose_kinds(
    measures: Mapping[str, Measure],
    stated: Mapping[str, Sequence[str]] | None = None,
    parts: Mapping[str, Sequence[str]] | None = None,
    by_values: Mapping[str, str] | None = None,
) -> dict[str, Kind]:
    """Returns each series' kind: as `stated`, else from its name, label, unit, table title and total.

    A series of which nothing is known has the measure in `by_values`, or else is an amount.
    """
    stated, parts = stated or {}, parts or {}
    clues = {name: _Clues(name, measure, stated.get(name, ())) for name, measure in measures.items()}
    total_of = {part: total for total, members in parts.items() for part in members if total in clues}
    plants = [each for each in clues.values() if each.source in _PLANTS and "watt_hours" in each.headings]
    power_table = any(each.kind(()).measure == "generation" for each in plants)

    kinds = {}
    for name, its_clues in clues.items():
        totals = [clues[total] for total in _totals_over(name, total_of)]
        if not its_clues.source and NO_SOURCE not in its_clues.stated and totals:
            inner = [clues[part].source for part in parts.get(name, ()) if part in clues]
            its_clues.inherit(inner, totals[0].source, nested=len(totals) > 1)
        beside = [clues[part] for part in parts.get(total_of.get(name, ""), ()) if part in clues]
        in_mix = its_clues.source != "technology" and any(each.names_a_source for each in beside)
        context = [("total", total.topics(in_mix)) for total in totals]
        if its_clues.source:
            context.insert(0, ("title", _title_headings(measures[name].title)))
        if (
            power_table
            and "watt_hours" in its_clues.headings
            and (its_clues.names_a_source or "electricity" in its_clues.headings)
        ):
            context.append(("table", frozenset({"generation"})))
        kinds[name] = its_clues.kind(context)

    for total in sorted(parts, key=lambda name: -len(_totals_over(name, total_of))):
        shared = {kinds[part].measure for part in parts[total] if part in kinds}
        if total in kinds and len(shared) == 1 and not clues[total].says_its_measure:
            kinds[total] = _as_its_parts(kinds[total], shared.pop())
    for name, measure in (by_values or {}).items():
        if kinds[name] == Kind() and name not in {*total_of, *parts}:
            kinds[name] = Kind(measure, known_from="values")
    return kinds


class _Clues:
    """What a series' own name, label and unit say."""

    def __init__(self, name: str, measure: Measure, stated: Sequence[str]) -> None:
        self.stated, self.between = stated, measure.between
        texts = [("name", name), ("name", measure.name_in_file), ("label", measure.label)]
        self.by_clue = [(clue, headings_in(text)) for clue, text in texts if text]
        self.source, self.source_from = next(
            (
                (_source(each), clue)
                for clue, each in self.by_clue
                if each & {*SOURCES, "excluded", "no_source"}
            ),
            ("", ""),
        )
        # Tonnes of coal equivalent are no sign of coal.
        in_unit = headings_in(f"unit {measure.unit}").difference(SOURCES)
        self.by_clue.append(("unit", in_unit | {"average"} if "slash" in in_unit else in_unit))
        self.headings = frozenset().union(*(each for _, each in self.by_clue))
        for word in stated:
            if word not in MEASURES:
                self.source, self.source_from = "" if word == NO_SOURCE else word, STATED

    @property
    def stated_measure(self) -> str:
        return next((word for word in self.stated if word in MEASURES), "")

    @property
    def says_its_measure(self) -> bool:
        return bool(self.stated_measure or _certain(self.headings, self.source))

    @property
    def names_a_source(self) -> bool:
        return self.source not in ("", "technology")

    def topics(self, of_mix: bool) -> Headings:
        """Returns what a total implies for its parts. Sources that meet a demand for power are generation."""
        topics = frozenset({self.stated_measure}) & _TOPICS or self.headings & _TOPICS
        if of_mix and "electricity" in topics:
            return topics - {"use"} | {"generation"}
        return frozenset({"use"}) if topics == {"energy"} else topics

    def inherit(self, of_parts: Sequence[str], of_total: str, nested: bool) -> None:
        """Gives a subtotal its parts' source, or a part its total's. Sectors that use a fuel get none."""
        if of_parts and all(of_parts):
            self.source, self.source_from = _covering(set(of_parts)), "parts"
        elif of_total and not self.source_from and (nested or of_total not in FOSSIL):
            rest = of_total == "renewables" and "other" in self.headings
            self.source, self.source_from = "other_renewables" if rest else of_total, "total"

    def kind(self, context: Iterable[tuple[str, Headings]]) -> Kind:
        measure, measure_from = self._measure(context)
        use = bool(measure_from or self.stated_measure) and self.names_a_source
        net = _is_net(self.headings) and measure not in ("balance", "change")
        if self.stated_measure:
            net, measure, measure_from = net and measure == self.stated_measure, self.stated_measure, STATED
        source_from = self.source_from if self.source or self.source_from == STATED else ""
        known_from = ", ".join(dict.fromkeys(filter(None, (source_from, measure_from)))) or "default"
        percent = measure == "share" and "percent" in self.headings
        return Kind(measure, self.source, known_from, net, percent, use and measure == "amount")

    def _measure(self, context: Iterable[tuple[str, Headings]]) -> tuple[str, str]:
        """Returns the measure, and the first clue that gives it."""
        clues, headings = list(self.by_clue), self.headings
        for clue, more in context:
            if _certain(headings, self.source):
                break
            more = more - {"use"} if "production" in self.headings else more  # output as a part of use
            clues, headings = [*clues, (clue, more)], headings | more
        measure = _measure(headings, self.source)
        if self.between in ((0, 1), (0, 100)) and measure not in ("share", "average", "change"):
            return "share" if self.between == (0, 100) else "average", "between"
        so_far: Headings = frozenset()
        for clue, more in clues if measure else ():
            if _measure(so_far := so_far | more, self.source) == measure:
                return measure, clue
        return "amount", ""


def _measure(headings: Headings, source: str) -> str:
    return _certain(headings, source) or _likely(headings, source)


def _certain(headings: Headings, source: str) -> str:
    """Returns the measure that no title or total can change, or "". The first that fits is taken."""
    power = "electricity" in headings and ("production" in headings or source not in ("", "technology"))
    fits = [
        ("change", "change" in headings),
        ("average", "index" in headings),
        ("share", headings & {"share", "percent"}),
        ("average", "average" in headings),
        ("emissions", "emissions" in headings),
        ("balance", _is_net(headings)),
        ("amount", headings & {"amount", "trade", "money"}),
        ("capacity", "capacity" in headings),
        ("amount", "use" in headings),
        ("capacity", "watts" in headings),
        ("generation", power or "generation" in headings),
    ]
    return next((measure for measure, found in fits if found), "")


def _likely(headings: Headings, source: str) -> str:
    """Returns the measure that the words suggest when none is certain, or ""."""
    if source == "technology":
        return ""
    some_source = source or headings & {*SOURCES, "excluded", "no_source"}
    if (some_source and "electricity" in headings) or (source in _PLANTS and "watt_hours" in headings):
        return "generation"
    if "production" in headings and (some_source or headings & {"energy", "fuel_units"}):
        return "generation" if source in _PLANTS and not headings & {"energy", "fuel_units"} else "production"
    return ""


def _is_net(headings: Headings) -> bool:
    return "balance" in headings or ("net" in headings and bool(headings & {"trade", "emissions"}))


def _source(headings: Headings) -> str:
    named = set(headings.intersection(SOURCES))
    if "no_source" in headings:
        return ""
    if "and" not in headings:  # "Renewables: wind" is wind
        for general, family in (("fossil", FOSSIL), ("renewables", RENEWABLE)):
            named -= {general} if len(named & family) > 1 else set()
    if named == {"renewables"} and "other" in headings and "and" not in headings:
        return "other_renewables"
    return _covering(named)


def _covering(sources: set[str]) -> str:
    """Returns the one source that stands for all of these, or "" if none does."""
    if len(sources) <= 1:
        return next(iter(sources), "")
    if sources <= RENEWABLE:
        return "renewables" if sources & {"wind", "solar", "renewables"} else "other_renewables"
    return "fossil" if sources <= FOSSIL else ""


def _title_headings(title: str) -> Headings:
    """Returns what a title says of its series: nothing if it names two measures, as "Use and CO2" does."""
    headings = headings_in(title)
    several = "and" in headings and len(headings & _TITLE_MEASURES) > 1
    return frozenset() if several else headings & (_TOPICS | _TITLE_MEASURES)


def _totals_over(name: str, total_of: Mapping[str, str]) -> list[str]:
    """Returns the totals that a series is part of, the nearest first."""
    totals: list[str] = []
    while (name := total_of.get(name, "")) and name not in totals:
        totals.append(name)
    return totals


def _as_its_parts(kind: Kind, measure: str) -> Kind:
    """Gives a total the measure that all its parts share."""
    if measure in (kind.measure, "amount"):
        return kind
    clues = [*kind.known_from.split(", ")[: bool(kind.source)], "parts"]
    return replace(kind, measure=measure, known_from=", ".join(dict.fromkeys(clues)))
