"""The series and entities that a study names, matched to those in its data."""

from collections.abc import Iterable, Mapping
from typing import Any

from joulecast.core.errors import InputError, about
from joulecast.core.settings import name_of
from joulecast.data.load import Dataset
from joulecast.data.names import resolve
from joulecast.index.forecaster import INDEX
from joulecast.policy.spec import LEVELS, Assumption, PolicyTarget
from joulecast.studies.spec import Published, Study


def with_data_names(study: Study, dataset: Dataset) -> Study:
    """Renames the study's series and entities as the data has them, so that `coal` finds `Coal (Mt)`."""
    names = _Names(study, dataset)
    series, listed, keyed = names.series, names.listed, names.keyed
    matched = {
        "target": study.target and series("target", study.target),
        "drivers": study.drivers and listed("drivers", study.drivers),
        "screen_only": listed("screen_only", study.screen_only),
        "stand_ins": {series("stand_ins", k): series("stand_ins", v) for k, v in study.stand_ins.items()},
        "elasticities": keyed("elasticities", study.elasticities),
        "parts": {total: listed("parts", parts) for total, parts in keyed("parts", study.parts).items()},
        "links": {
            name: keyed("links", drivers) if isinstance(drivers, dict) else listed("links", drivers)
            for name, drivers in keyed("links", study.links).items()
        },
        "stocks": {
            name: spec.model_copy(update={"inflow": series("stocks", spec.inflow)})
            for name, spec in keyed("stocks", study.stocks).items()
        },
        "regions": {
            names.regions[region]: names.entities(f"regions.{region}", members)
            for region, members in study.regions.items()
        },
        "show": names.entities("show", study.show),
        "scenarios": {
            scenario: {
                name: names.assumption(f"scenarios.{scenario}.{name}", each)
                for name, each in keyed(f"scenarios.{scenario}", stated).items()
            }
            for scenario, stated in study.scenarios.items()
        },
        "policy_targets": [names.target(target) for target in study.policy_targets],
        "published": [names.published(each, study.target) for each in study.published],
        "decompose": {
            name: [series(f"decompose.{name}", factor) for factor in factors]
            for name, factors in keyed("decompose", study.decompose).items()
        },
    }
    if isinstance(study.screening, list):
        matched["screening"] = listed("screening", study.screening)
    return study.model_copy(update=matched)


class _Names:
    def __init__(self, study: Study, dataset: Dataset) -> None:
        self.dataset, self.has_index = dataset, name_of(study.index) != "none"
        held = {entity.casefold(): entity for entity in dataset.panel.entities}
        self.regions = {region: held.get(region.casefold(), region) for region in study.regions}
        self.all_entities = dict.fromkeys([*dataset.panel.entities, *self.regions.values()])

    def series(self, key: str, name: str) -> str:
        with about(key):
            return INDEX if self.has_index and name.casefold() == INDEX else self.dataset.named(name)

    def listed(self, key: str, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.series(key, name) for name in names))

    def keyed(self, key: str, values: Mapping[str, Any]) -> dict[str, Any]:
        found = {name: self.series(key, name) for name in values}
        if len(set(found.values())) < len(found):
            first, second, *_ = (name for name in found if list(found.values()).count(found[name]) > 1)
            raise InputError(f"'{first}' and '{second}' are the same series. Keep one.", key=key)
        return {found[name]: value for name, value in values.items()}

    def entity(self, key: str, name: str) -> str:
        with about(key):
            return name if name in self.all_entities else resolve("entity", name, list(self.all_entities))

    def entities(self, key: str, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.entity(key, name) for name in names))

    def assumption(self, key: str, written: Assumption) -> Assumption:
        return written.model_copy(
            update={
                "replaced_by": self.keyed(f"{key}.replaced_by", written.replaced_by),
                "switches_to": self.keyed(f"{key}.switches_to", written.switches_to),
                "through": self.listed(f"{key}.through", written.through),
                "entity": self.entities(f"{key}.entity", written.entity),
            }
        )

    def published(self, written: Published, target: str | None) -> Published:
        key, held = f"published.{written.name}", self.dataset.panel.series_names
        if not (name := written.series or target) and len(held) > 1:
            raise InputError(f"say which series it forecasts, as in 'series: {held[0]}'.", key=key)
        entity = written.entity and self.entity(f"{key}.entity", written.entity)
        return written.model_copy(
            update={"series": self.series(f"{key}.series", name or held[0]), "entity": entity}
        )

    def target(self, written: PolicyTarget) -> PolicyTarget:
        key, own = f"policy_targets.{written.name}", dict(written)
        matched: dict[str, Any] = {f: self.series(f"{key}.{f}", own[f]) for f in ("series", "per") if own[f]}
        matched["lever"] = self.listed(f"{key}.lever", written.lever)
        if written.entity is not None:
            matched["entity"] = self.entity(key, written.entity)
        for kind in (kind for kind in LEVELS if isinstance(own[kind], dict)):
            matched[kind] = {self.entity(f"{key}.{kind}", name): level for name, level in own[kind].items()}
        return written.model_copy(update=matched)
