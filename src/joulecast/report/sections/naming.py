"""What series, entities and scenarios are called in sentences, figures and tables."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from joulecast.core import units
from joulecast.core.key import NO_ENTITY, Key
from joulecast.core.result import Table
from joulecast.core.words import count, listing
from joulecast.data.countries import country_of, english_name
from joulecast.data.places import is_province, is_total
from joulecast.index.forecaster import INDEX
from joulecast.studies.plan import Plan
from joulecast.studies.questions import Questions
from joulecast.studies.spec import CONDITIONAL, FROM_FILE, TREND, TRUE_FORECAST

CAPITALS = {"co2", "co2e", "ch4", "so2", "gdp", "ghg", "lng", "lpg", "ppp", "pv", "ev", "eu", "us", "usd"}
UNIONS = {"EU": "the European Union", "EA": "the euro area"}  # as Eurostat codes them: EU27_2020, EA20
UNION_CODE = re.compile(r"(EU|EA)\d\d(_\d{4})?")
WORLD = ("world", "total world")
NEARLY_ALL = 0.9
NAMING_A_SERIES = ("series", "driver", "lever", "factor")  # columns
NAMING_AN_INDICATOR = ("indicator", "left_out", "other")
UNITS = {"PC": "%"}
WITH_ARTICLE = re.compile(
    r"United .+|.+ (Republic|Union|Federation|Islands)|Netherlands|Philippines|EU(-?\d\d)?"
)
BASES = {TRUE_FORECAST: "forecast", CONDITIONAL: "scenario"}


@dataclass(frozen=True, eq=False)
class Names:
    asked: Questions
    chosen: str | None = None  # an entity to speak of, in place of those that the study shows

    @property
    def shown(self) -> list[str]:
        return self.asked.study.show if self.chosen is None else [self.chosen]

    @property
    def plan(self) -> Plan:
        return self.asked.plan

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each series' label, or else its name in words unless two would then read alike."""
        plan = self.plan
        stated = {name: plan.panel.measure(name).label for name in plan.panel.series_names}
        if plan.index and plan.study.indicators:
            for source, indicator in zip(plan.sources, plan.study.indicators.values(), strict=True):
                stated[source] = stated[source] or indicator.label or ""
        worded = {name: label or _in_words(name, plan.panel.unit(name)) for name, label in stated.items()}
        uses = Counter(worded.values())
        distinct = {name: text if uses[text] == 1 else stated[name] or name for name, text in worded.items()}
        return distinct | {INDEX: "Index"} if plan.index else distinct

    @cached_property
    def titles(self) -> dict[str, str]:
        """The labels with a capital, for where they stand alone."""
        return {name: text if text == name else capitalised(text) for name, text in self.labels.items()}

    @cached_property
    def scenarios(self) -> dict[str, str]:
        worded = {name: capitalised(_in_words(name)) for name in (TREND, *self.asked.scenarios)}
        uses = Counter(worded.values())
        distinct = {name: text if uses[text] == 1 else name for name, text in worded.items()}
        return distinct | {FROM_FILE: "As in the data"}

    @cached_property
    def singles(self) -> list[str]:
        """The entities that are no sum of others."""
        regions = self.plan.study.regions
        return [each for each in self.plan.history.entities if each not in regions and not is_total(each)]

    @cached_property
    def are_countries(self) -> bool:
        """Tells whether the entities are countries. Codes such as CA and DE may be states."""
        countries = sum(bool(country_of(entity)) for entity in self.singles)
        codes = all(entity.isupper() and is_province(entity) for entity in self.singles)
        return countries >= NEARLY_ALL * len(self.singles) and not codes

    def series(self, name: str) -> str:
        return "the index" if name == INDEX and self.plan.index else self.labels.get(name, name)

    def several(self, names: Iterable[str], most: int = 12) -> str:
        return listing(map(self.series, names), most)

    def entity(self, name: str) -> str:
        if union := UNION_CODE.fullmatch(name):
            return f"{UNIONS[union[1]]} ({name})"
        if name.isupper() and name.isascii() and self.are_countries and (code := country_of(name)):
            return f"{_with_article(english_name(code))} ({name})"
        return "the world" if name.casefold() in WORLD else _with_article(name)

    def heading(self, entity: str) -> str:
        """Names an entity at the start of a sentence or a row."""
        said = self.entity(entity)
        return said if said == entity else capitalised(said)

    def entities(self, how_many: int) -> str:
        return count(how_many, "country" if self.are_countries else "entity")

    def share(self, some: int, of: int) -> str:
        """Says `3 of 4 countries`, `none of the 4 countries` or `all 4 countries`."""
        return {0: "none of the", of: "all"}.get(some, f"{some:,} of") + f" {self.entities(of)}"

    def where(self, entity: str) -> str:
        """Says ` in Poland` after a noun, or nothing if the data name no entity."""
        return "" if entity == NO_ENTITY else f" in {self.entity(entity)}"

    def key(self, key: Key) -> str:
        return self.series(key.series) + self.where(key.entity)

    def title(self, key: Key) -> str:
        return str(Key(key.entity, self.titles.get(key.series, key.series)))

    def scenario(self, name: str) -> str:
        return f"'{self.scenarios[name]}'"

    @cached_property
    def indicators(self) -> dict[str, str]:
        """The labels of the series, and of the indicators by their names in the index."""
        study = self.plan.study
        sources = dict(zip(study.indicators, self.plan.sources, strict=True)) if self.plan.index else {}
        return self.labels | {n: study.indicators[n].label or self.labels[of] for n, of in sources.items()}

    def labelled(self, table: Table) -> Table:
        """Gives a table labels for its readers. Its files keep the names."""
        labels = {"scenario": self.scenarios, "basis": BASES, "unit": UNITS, "value_unit": UNITS}
        labels |= dict.fromkeys(NAMING_A_SERIES, self.titles)
        labels |= dict.fromkeys(NAMING_AN_INDICATOR, self.indicators)
        if "model" in table.frame:
            labels["model"] = {name: model_words(name) for name in table.frame["model"].unique()}
        return replace(table, labels={**labels, **table.labels})

    def under(self, *scenarios: str) -> str:
        """Says `on past trends`, or `with 'Coal exit' or 'Fast growth'`, after a figure."""
        phrases = {TREND: "on past trends", FROM_FILE: "with the drivers that the data give"}
        named = listing((self.scenario(name) for name in scenarios if name not in phrases), last=" or ")
        return " or ".join(
            [*(phrases[name] for name in scenarios if name in phrases), *[f"with {named}"] * bool(named)]
        )


def is_whole(entity: str) -> bool:
    """Tells whether the entity is the world or the European Union, which come before other totals."""
    union = UNION_CODE.fullmatch(entity)
    return union[1] == "EU" if union else entity == "European Union" or entity.casefold() in WORLD


def model_words(label: str) -> str:
    return label.replace(TRUE_FORECAST, "drivers forecast")


def capitalised(text: str) -> str:
    """Capitalises the first word, unless it has capitals of its own, as kWh does."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _with_article(place: str) -> str:
    return f"the {place}" if WITH_ARTICLE.fullmatch(place) else place


def _in_words(name: str, unit: str = "") -> str:
    """Turns a name such as `co2_mt` into `CO2`."""
    if " " in name or name.isupper():  # a publisher's code
        return name
    words = [word.upper() if word in CAPITALS else word for word in name.split("_") if word]
    return " ".join(words[:-1] if unit and units.in_name(name) == unit else words) or name
