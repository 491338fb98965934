"""Why the index moved, and what holds it back."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.charts import Bars, Chart, Lines
from joulecast.core.result import Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.core.words import listing, span
from joulecast.index.explain import contributions
from joulecast.index.forecaster import INDEX
from joulecast.report.sections.index.view import View, entity_lines
from joulecast.studies.index_checks import in_full, phases

VISIBLE = 0.0005  # at three decimals
PARTS_NOTE = (
    "Contributions add up to the index, and shortfalls to 1 less the index. "
    "The obstacle degree is an indicator's share of all shortfalls above 0."
)


def decomposition_section(view: View) -> Result:
    index, scored = view.index, view.index.scored
    parts = index.contributions if in_full(index) else contributions(scored, scored.latest)
    change = index.change()
    when = "" if in_full(index) else ", in each entity's last year"
    tables = {
        "contributions": Table(
            parts, f"Each indicator's score and part in the index{when}", notes=(PARTS_NOTE,)
        ),
        "obstacles": Table(_obstacles(view), "What holds the index back in the last year, the largest first"),
        "index_change": Table(change, "Each indicator's part in the change of the index"),
        "subindices": Table(index.subindices, "The index of each dimension, with the dimension's weight"),
    }
    spans = {entity: phases(index, entity) for entity in view.shown[: len(view.in_opening) or 1]}
    sentences = (
        each for e in view.in_opening for each in (_why(view, e, spans[e]), _obstacle(view, e, parts))
    )
    return Result(
        findings=findings(Topic.INDEX, sentences),
        tables={name: table for name, table in tables.items() if len(table.frame)},
        charts=tuple(chart for entity, periods in spans.items() for chart in _charts(view, entity, periods)),
    )


def index_changes(view: View) -> pd.DataFrame:
    """Returns each indicator's part in the change of the index, as `Fans.changes` holds it."""
    frame = view.index.change().rename(columns={"from": "since", "to": "year", "change": "value"})
    return frame.assign(series=INDEX, label=frame["indicator"].map(view.names.indicators))


def _obstacles(view: View) -> pd.DataFrame:
    lines = contributions(view.index.scored, view.index.scored.latest)
    lines = lines.sort_values(["entity", "obstacle"], ascending=[True, False], ignore_index=True)
    return lines[["entity", "year", "indicator", "value", "score", "obstacle"]]


def _why(view: View, entity: str, spans: list[pd.DataFrame]) -> str:
    path, sentences = view.history(entity), list[str]()
    for lines in spans:
        (first, last), moves = lines[["from", "to"]].iloc[0], lines.set_index("indicator")["change"]
        sign = 1 if moves.sum() >= 0 else -1
        ranked = (sign * moves).sort_values(ascending=False)
        causes, against = (
            listing(f"{view.label(str(name))} ({moves[name]:+.3f})" for name in some.index[some >= VISIBLE])
            for some in (ranked.head(2), -ranked.tail(1))
        )
        start = f"The index{view.for_entity(entity)}" if not sentences else "It then"
        since = f" from {path[first]:.3f} in {first} ({_grade(view, path[first])})" * (not sentences)
        sentences.append(
            f"{start} {'rose' if sign > 0 else 'fell'}{since} to {path[last]:.3f} in {last} "
            f"({_grade(view, path[last])})"
            + f", most of all through {causes}" * bool(causes)
            + f", and in spite of {against}" * bool(against)
            + "."
        )
    return " ".join(sentences)


def _grade(view: View, score: float) -> str:
    return f"grade {view.method.grading.names[view.method.grading.place(score)]}"


def _obstacle(view: View, entity: str, parts: pd.DataFrame) -> str:
    """Names the largest obstacle. Its share is of the index's gap to 1, as scores above 1 offset others."""
    lines = entity_lines(parts, entity)
    lines = lines[lines["year"] == lines["year"].max()]
    worst, gap = lines.loc[lines["shortfall"].idxmax()], lines["shortfall"].sum()
    if worst["shortfall"] < VISIBLE:
        return ""
    share = (
        f", which is {worst['shortfall'] / gap:.0%} of the gap to a score of 1"
        if gap >= worst["shortfall"]
        else ""
    )
    return (
        f"The largest obstacle{view.for_entity(entity) * view.has_several_entities} in {worst['year']} is "
        f"{view.label(worst['indicator'])}: it costs {worst['shortfall']:.3f}{share}."
    )


def _charts(view: View, entity: str, spans: list[pd.DataFrame]) -> Iterator[Chart]:
    scored = view.index.scored
    cells = scored.cells & (pd.Index(scored.matrix.entities) == entity)[:, None]
    parts = contributions(scored, cells).pivot(index="year", columns="indicator", values="contribution")
    yield Bars(
        name=f"index_contributions {entity}",
        title=f"What the index{view.for_entity(entity)} is made of",
        caption="Each indicator's contribution. Together they are the index.",
        y_label="Index",
        frame=parts[list(scored.matrix.names)].rename(columns=view.label),
        stacked=True,
    )
    if spans:
        moves = pd.DataFrame(
            {span(*n[["from", "to"]].iloc[0]): n.set_index("indicator")["change"] for n in spans}
        )
        totals = listing(f"{total:+.3f} in {years}" for years, total in moves.sum().items())
        yield Bars(
            name=f"index_change {entity}",
            title=f"Why the index{view.for_entity(entity)} moved, {listing(moves.columns)}",
            caption=f"The parts add up to the change of {totals}.",
            y_label="Change in the index",
            frame=moves.loc[moves.sum(axis=1).sort_values(ascending=False).index].rename(index=view.label),
            topic=Topic.INDEX,
        )
    if len(parts) > 1 and len(subindices := entity_lines(view.index.subindices, entity)):
        yield Lines(
            name=f"subindices {entity}",
            title=f"Sub-indices{view.for_entity(entity)}",
            caption="The index of each dimension alone.",
            y_label="Sub-index",
            frame=subindices.pivot(index="year", columns="dimension", values="subindex"),
        )
