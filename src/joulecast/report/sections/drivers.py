"""What the drivers did: screening, elasticities and contributions, with the cautions that they call for."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from joulecast.core.charts import Bars
from joulecast.core.panel import NO_ENTITY
from joulecast.core.result import Result, Table
from joulecast.core.words import difference_unit, listing
from joulecast.data.derived import with_inputs
from joulecast.report.numbers import figure, figures
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import Names, capitalised
from joulecast.report.sections.scenarios import bases, legend_name, under_scenarios
from joulecast.studies.links import LinkFindings
from joulecast.system.effects import Extrapolation, Unheeded

MOST_SENTENCES = 8  # about drivers beyond their history


def drivers_section(focus: Focus, found: LinkFindings | None) -> Result:
    if found is None:
        return Result()
    names = focus.names
    twins = (
        capitalised(f"{names.series(name)} and {names.series(target)} grow almost alike{_among(entities)}. ")
        + f"To assume the first is to assume most of the answer; for a fair test, leave {name} out."
        for (name, target), entities in found.twins.items()
    )
    by_scenario = {
        name: [
            *_extrapolations(names, found.extrapolations[name]),
            *unheeded_words(found.unheeded[name], names.series),
        ]
        for name in focus.asked.scenarios
    }
    result = Result(cautions=(*_circular(names), *twins, *under_scenarios(names, by_scenario)))
    if len(screening := found.screening):
        graded = screening["grade"].notna().any()
        note = "Grey relational grades depend on the whole set of candidates, and say nothing about cause."
        table = Table(
            screening if graded else screening.drop(columns="grade"),
            "The candidate drivers, and which were kept",
            notes=(note,) if graded else (),
        )
        result = result.then(Result(tables={"drivers": table}))
    return result.then(_effects(focus, found)) if len(found.effects) else result


def unheeded_words(
    found: Mapping[Unheeded, Sequence[str]], label: Callable[[str], str] = str
) -> Iterator[str]:
    for each, entities in found.items():
        if each.model_cannot:
            why = "this forecaster cannot use drivers"
        elif each.left_out:
            why = f"it was left out: {each.left_out}"
        elif each.stand_in:
            why = f"{label(each.stand_in)} is modelled in its place"
        else:
            why = "it is not among the drivers"
        stated, target = label(each.series), label(each.target)
        yield f"{stated} is given{_among(entities)}, but is no driver of {target} ({why})."


def _extrapolations(names: Names, found: Sequence[Extrapolation]) -> Iterator[str]:
    for each in found[:MOST_SENTENCES]:
        if each.is_growth:
            course = f"changes by {each.value:+.1%} a year up to {each.year}"
            seen = f"{each.lowest:+.1%} to {each.highest:+.1%}"
        else:
            unit = names.plan.history.unit(each.key.series)
            course = f"reaches {figure(each.value, unit)} by {each.year}"
            seen = figures([each.lowest, each.highest], unit)
        yield f"{names.key(each.key)} {course}, far outside its history of {seen}, so its effect is untested."
    if len(found) > MOST_SENTENCES:
        yield f"Other drivers far outside their history: {len(found) - MOST_SENTENCES:,}."


def _among(entities: Sequence[str]) -> str:
    return "" if list(entities) == [NO_ENTITY] else f" in {listing(entities, most=3)}"


def _circular(names: Names) -> Iterator[str]:
    plan = names.plan
    for target, link in plan.structure.links.items():
        for name in link.drivers:
            if name not in link.weights and target in with_inputs([name], plan.dataset.formulas):
                source = f"{names.series(name)} is worked out from {names.series(target)}"
                yield capitalised(f"{source}, so giving it gives away the answer. Leave it out.")


def _effects(focus: Focus, found: LinkFindings) -> Result:
    plan, names, frame = focus.plan, focus.names, found.effects
    target = str(plan.study.target if plan.study.target in set(frame["series"]) else frame["series"].iloc[0])
    lines = frame[frame["series"] == target]
    entity, unit = focus.first(lines["entity"]), plan.history.unit(target)
    lines = lines[lines["entity"] == entity]
    caption = f"what each driver adds to the change up to {found.year}"
    title = f"{names.titles[target]}: {caption}"
    note = "An elasticity is the target's response, in percent, to a lasting rise of 1% in the driver."
    bars = lines.pivot(index="driver", columns="scenario", values="contribution")
    chart = Bars(
        name="drivers",
        title=title if entity == NO_ENTITY else f"{title} ({entity})",
        caption=bases(names),
        y_label=difference_unit(unit),
        frame=bars.reindex(index=lines["driver"].unique(), columns=list(focus.asked.scenarios)).rename(
            index=names.titles, columns=lambda name: legend_name(names, name)
        ),
    )
    if frame["series"].nunique() == 1:
        table = Table(frame, title, {"contribution": difference_unit(unit)}, (note,))
    else:
        frame = frame.assign(unit=frame["series"].map(plan.history.unit))
        table = Table(frame, caption.capitalize(), notes=(note,), changes=("contribution",))
    return Result(tables={"effects": table}, charts=(chart,) if plan.study.target else ())
