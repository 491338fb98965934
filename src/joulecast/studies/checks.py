"""Refuses a study that cannot be run, or a setting that would do nothing, before any model is fitted."""

from joulecast.core import units
from joulecast.core.errors import InputError, about, unknown
from joulecast.core.words import listing
from joulecast.evaluation.horizon import Horizon
from joulecast.index.forecaster import INDEX, INDEX_SERIES
from joulecast.models.registry import make_forecaster
from joulecast.policy import targets
from joulecast.studies.decomposition import check_factors
from joulecast.studies.judging import warming_potential
from joulecast.studies.plan import Plan
from joulecast.studies.published import entities_of
from joulecast.studies.questions import Questions
from joulecast.system.layout import check_totals
from joulecast.system.regions import check_region_size


def check_plan(plan: Plan) -> None:
    study = plan.study
    for name in study.indicators.keys() & INDEX_SERIES if study.index != "none" else ():
        cure = f"'{name}' is the name of the result. Rename that series in data.series."
        raise InputError(cure, key="indicators")
    if study.target in plan.drivers:
        cure = f"'{study.target}' is the target, so it cannot be a driver too. Take it off the list."
        raise InputError(cure, key="drivers")
    check_totals(plan.history, plan.structure.parts)
    _check_regions(plan)
    _check_elasticities(plan)
    _check_named_series(plan)
    for series, factors in study.decompose.items():
        check_factors(plan.series, series, factors)
    for outlook in study.published:
        entities_of(outlook, plan)


def check_questions(asked: Questions) -> None:
    plan = asked.plan
    asked.horizon.ahead(plan.lead)
    for target in asked.targets:
        with about(f"policy_targets.{target.name}"):
            targets.check(target, plan.series, warming_potential(plan))
            for lever in (each for each in target.lever if not asked.reaches(each, target.names)):
                choices = listing(sorted(plan.whole_structure.graph.series_behind(target.names)), 12)
                cure = f"{lever} does not reach {target.series}. Choose from {choices}."
                raise InputError(cure, key="lever")
            for region in filter(target.covers, plan.study.regions):
                check_region_size(plan.series, plan.study.regions, region, target.last_year)
            if target.last_year > plan.history.last_year:
                Horizon(target.last_year).ahead(plan.history)
            for lever in target.lever[1:]:
                with about("lever"):  # their levels are added up
                    if units.required_factor(plan.series.unit(lever), plan.series.unit(target.lever[0])) != 1:
                        raise InputError(
                            f"{lever} and {target.lever[0]} differ in their units. Use convert_to."
                        )
    asked.scenarios  # noqa: B018  # a faulty scenario is refused before anything is fitted


def _check_regions(plan: Plan) -> None:
    for region, members in plan.study.regions.items():
        if not any(key.entity == region for key in plan.regions.summed):
            raise InputError(
                f"no series of {region} is the sum of its values in {listing(members)}. Shares and "
                "averages are never summed, and a region in the data must match its members to within 3%.",
                key=f"regions.{region}",
            )


def _check_elasticities(plan: Plan) -> None:
    links = [link for link in plan.structure.links.values() if not link.weights]
    drivers = list(dict.fromkeys(name for link in links for name in (*link.candidates, *link.drivers)))
    for name in plan.study.elasticities:
        if name not in drivers and not plan.study.sweep:
            cure = (
                f"The drivers are {listing(drivers, 12)}."
                if drivers
                else "Nothing here is modelled from any."
            )
            raise InputError(
                f"{name} is no driver, so its elasticity would do nothing. {cure}", key="elasticities"
            )


def _check_named_series(plan: Plan) -> None:
    """Refuses a model's settings for an unknown series. One that this run leaves out counts as known."""
    study, panel = plan.study, plan.panel
    declared = [*study.data.series, *study.data.derived] if study.data else []
    names = [*panel.series_names, *map(panel.label, panel.series_names), *declared, INDEX]
    choices = [("forecaster", study.forecaster), ("driver_forecaster", study.driver_forecaster)]
    for key, choice in (*choices, *(("compare_with", each) for each in study.compare_with)):
        for name in make_forecaster(choice).named_series:
            if name.casefold() not in map(str.casefold, names):
                with about(key):
                    raise unknown("series", name, panel.series_names)
