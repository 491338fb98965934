"""Where the index stands: its scores, grades, ranks and weights, and how it was built."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.charts import Bars, Chart, Heatmap, Lines
from joulecast.core.result import Result, Table
from joulecast.core.words import count, listing
from joulecast.report.sections.index.view import View, entity_lines
from joulecast.studies.index_checks import NEARLY_ALL

MOST_LINES = 8
SCALES = {
    "minmax": "from 0 at its worst reference value to 1 at its best",
    "zscore": "as 0.5 plus a quarter of its z-score among the reference values",
    "rank": "by its rank among the reference values, from 0 to 1",
    "goalposts": "from 0 to 1 between its goalposts, or between its reference extremes if it has none",
}


def scores_section(view: View) -> Result:
    index, fitted_index = view.index, view.index.scored.fitted_index
    tables = {
        "index": Table(
            index.scores, "The index and its grade", notes=(_grades(view),), headings=view.grade_heading
        ),
        "weights": Table(
            index.weights,
            "Each indicator's weight, direction and range in the reference years",
            notes=(f"The weights {fitted_index.weighing.words}.",),
            labels={"indicator": {}},  # the one table that gives each name beside its label
        ),
    }
    if view.has_several_entities:
        ranking = view.ranking[["rank", "entity", "index", "grade"]]
        tables["ranking"] = Table(
            ranking, f"Ranks in {view.year}", headline=True, by_entity=True, headings=view.grade_heading
        )
    weights = dict(zip(fitted_index.indicators, fitted_index.weights.tolist(), strict=True))
    return Result(
        cautions=index.cautions,
        tables=tables,
        charts=(_weights_chart(view), *(_panel_charts(view) if view.has_several_entities else ())),
        data_notes=index.notes,
        method=(_recipe(view), _grades(view), *view.selection_note),
        fitted={"index": {"weights": weights, **fitted_index.weighing.facts}},
    )


def leaders(view: View) -> tuple[str, ...]:
    """Says which entities rank first and last, and how many have each grade."""
    if not view.has_several_entities:
        return ()
    ranking, names = view.ranking, view.method.grading.names
    first, last, sizes = ranking.iloc[0], ranking.iloc[-1], ranking["grade"].value_counts()
    spread = listing(f"{sizes[name]:,} in grade {name}" for name in names if name in sizes)
    entity = view.names.entity
    return (
        f"Of {view.names.entities(len(ranking))} in {view.year}, {entity(first['entity'])} ranks "
        f"first ({first['index']:.3f}) and {entity(last['entity'])} last ({last['index']:.3f}). "
        f"There are {spread}. "
        f"Grades are {view.relative_to}{'' if view.is_absolute else ', and no absolute standard'}.",
    )


def latest_score(view: View, entity: str) -> str:
    """Gives an entity's latest score, grade and rank in a sentence."""
    last = entity_lines(view.index.scores, entity).iloc[-1]
    ranks = entity_lines(view.ranking, entity)["rank"] if view.has_several_entities else ()
    ranked = "".join(f"; its rank in {view.year} was {rank} of {len(view.ranking):,}" for rank in ranks)
    return (
        f"The index{view.for_entity(entity)} was {last['index']:.3f} in {last['year']}: "
        f"{view.grade(last['index'])}, {view.relative_to}{ranked}."
    )


def _recipe(view: View) -> str:
    scored = view.index.scored
    fitted, share = scored.fitted_index, view.method.winsorise
    winsorised = f", after winsorising {100 * share:g}% at each end" if share else ""
    pooled = ", for all entities together" if view.has_several_entities else ""
    return (
        f"Each of {count(len(fitted.indicators), 'indicator')} is scored {SCALES[fitted.normalisation]}"
        f"{winsorised}. The weights {fitted.weighing.words}. The index is {fitted.aggregation.words}. "
        f"Scales and weights are fixed on {scored.matrix.span(scored.reference)}{pooled}."
    )


def _grades(view: View) -> str:
    bands = ", ".join(f"{zone.label} from {zone.low:.3g}" for zone in view.zones[:-1])
    return f"Grades: {bands}, and {view.zones[-1].label} below that. A grade is {view.relative_to}."


def _weights_chart(view: View) -> Bars:
    weights = view.index.weights.set_index("indicator")[["weight"]].rename(index=view.label)
    weights = weights.sort_values("weight", ascending=False, kind="stable")
    return Bars(
        name="index_weights",
        title="Weights of the indicators",
        caption=f"The weights {view.index.scored.fitted_index.weighing.words}.",
        y_label="Weight",
        frame=weights,
    )


def _panel_charts(view: View) -> Iterator[Chart]:
    scores, ranked = view.index.scores, list(view.ranking["entity"])
    if len(view.sizes) == 1:
        frame = view.ranking.set_index("entity")[["index"]]
        yield Bars(name="index", title=f"The index in {view.year}", y_label="Index", frame=frame)
        return
    order = list(dict.fromkeys([*ranked, *view.entities]))
    yield Heatmap(
        name="index_map",
        title="The index by entity and year",
        caption=f"In order of their rank in {view.year}.",
        frame=_by_year(scores, order, "index").T,
        scale_label="Index",
    )
    sizes, size = view.sizes, len(ranked)
    comparable = sizes.index[sizes.between(NEARLY_ALL * size, size / NEARLY_ALL)]
    if len(comparable) > 1:
        followed = list(dict.fromkeys([*view.shown, *ranked]))[:MOST_LINES]
        years = range(comparable[0], comparable[-1] + 1)
        yield Lines(
            name="index_ranks",
            title="Ranks by year",
            caption=f"In the years when about as many entities have a score as the {size:,} of {view.year}.",
            y_label="Rank",
            frame=_by_year(scores, followed, "rank").reindex(comparable).reindex(years),
            ranks=True,
        )


def _by_year(scores: pd.DataFrame, entities: list[str], column: str) -> pd.DataFrame:
    lines = scores[scores["entity"].isin(entities)]
    return lines.pivot(index="year", columns="entity", values=column)[entities]
