"""Whether other choices would change the answer."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.charts import Ranges
from joulecast.core.result import Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.core.words import count, listing
from joulecast.index.cautions import AGAINST, DUPLICATE
from joulecast.report.sections.index.view import View, entity_lines

FIRM_GRADE = 2 / 3  # of the other methods
SHIFT_NOTE = "Over all scores. 'Grade holds' is the share whose grade stays the same."
OVERLAP_NOTE = (
    f"Listed are correlations of scores beyond ±{DUPLICATE} between indicators, and under {AGAINST} with the "
    "index, in the reference years. Trends alone can correlate the series of one entity."
)


def sensitivity_section(view: View, draws: pd.DataFrame | None) -> Result:
    index = view.index
    tables = {
        "one_at_a_time": Table(
            index.one_at_a_time, "How far the index moves when one choice is changed", notes=(SHIFT_NOTE,)
        ),
        "leave_one_out": Table(
            index.leave_one_out,
            "How far the index moves when it is rebuilt without each indicator",
            notes=(SHIFT_NOTE,),
        ),
        "indicator_cautions": Table(
            index.overlaps,
            "Indicators that repeat each other or pull against the index",
            notes=(OVERLAP_NOTE,),
        ),
    }
    checks = Result(
        cautions=_overlaps(view), tables={name: table for name, table in tables.items() if len(table.frame)}
    )
    return checks if draws is None else _draws(view, draws).then(checks)


def _draws(view: View, frame: pd.DataFrame) -> Result:
    varied = {
        "weights": f"each weight (by up to {100 * view.method.weight_noise:g}%)",
        "rule": "the weighting rule",
        "normalisation": "the normalisation",
        "aggregation": "the aggregation",
    }
    design = f"{count(view.method.draws, 'draw')} vary {listing(varied[name] for name in view.method.vary)}."
    caption = f"{design} Each is put on the study's own scale. "
    caption += "Ranges hold the middle 90% of them, and the index itself."
    shares = tuple(name for name in frame.columns if name.startswith(("grade ", "grade_")))
    latest = frame[frame["year"] == view.year]
    changes = view.index.one_at_a_time
    moved = "Ranks move" if view.has_several_entities else "It moves"
    decisive = changes["instead"][
        changes["mean_rank_shift" if view.has_several_entities else "mean_shift"].idxmax()
    ]
    return Result(
        findings=findings(Topic.TRUST, [f"{_verdict(view, latest)} {moved} most under {decisive}."]),
        cautions=tuple(_fragile(view, latest)),
        tables={"robustness": Table(frame, "The index under other choices", notes=(caption,), odds=shares)},
        charts=(_ranges(view, latest if view.has_several_entities else frame, caption),),
        method=(f"Robustness: {design}",),
    )


def _fragile(view: View, latest: pd.DataFrame) -> Iterator[str]:
    named = latest[latest["entity"].isin(view.in_opening)]
    for line in named[named["grade_holds"] < FIRM_GRADE].itertuples():
        yield (
            f"The grade{view.for_entity(line.entity)} depends on how the index is built: grade {line.grade} "
            f"in {view.year} holds under only {line.grade_holds:.0%} of the other methods that were tried."
        )
    if named.empty and (holds := latest["grade_holds"].mean()) < FIRM_GRADE:
        yield (
            f"The grades depend on how the index is built: those of {view.year} hold under only {holds:.0%} "
            "of the other methods that were tried."
        )


def _verdict(view: View, latest: pd.DataFrame) -> str:
    opening = f"Under {view.method.draws:,} other choices of method,"
    if (view.has_several_entities and len(view.shown) > 1) or entity_lines(latest, view.shown[0]).empty:
        width = (latest["worst_rank"] - latest["best_rank"] + 1).median()
        return (
            f"{opening} the grades of {view.year} hold {latest['grade_holds'].mean():.0%} of the time, "
            f"and the typical rank spans {count(round(width), 'place')} (90% of draws)."
        )
    line = entity_lines(latest, view.shown[0]).iloc[0]
    return (
        f"{opening} the {view.year} index{view.for_entity(line['entity'])} lies between {line['low']:.3f} "
        f"and {line['high']:.3f} on the study's scale, where its own is {line['index']:.3f}. "
        f"Its grade holds in {line['grade_holds']:.0%} of them."
    )


def _ranges(view: View, lines: pd.DataFrame, caption: str) -> Ranges:
    if view.has_several_entities:
        lines = lines.sort_values("rank", kind="stable").set_index("entity")
        columns, what = ["best_rank", "median_rank", "worst_rank"], f"Rank in {view.year}"
    else:
        lines = lines.astype({"year": str}).set_index("year")
        columns, what = ["low", "median", "high"], "Index"
    return Ranges(
        name="index_robustness",
        title=f"{what} under other choices",
        caption=f"{caption} The middle mark is their median, not the study's own value.",
        x_label=what,
        frame=lines[columns].set_axis(["low", "middle", "high"], axis=1),
    )


def _overlaps(view: View) -> tuple[str, ...]:
    found = view.index.overlaps
    contrary, pairs = found[found["finding"] == "pulls against"], found[found["finding"] == "duplicates"]
    parts = []
    if len(contrary):
        verb = "pulls" if len(contrary) == 1 else "pull"
        parts.append(f"{listing(map(view.label, contrary['indicator']))} {verb} against the index")
    if len(pairs):
        both = pairs[["indicator", "other"]].head(3).map(view.label).to_numpy()
        named = "; ".join([*(f"{a} and {b}" for a, b in both), *["others"] * (len(pairs) > 3)])
        parts.append(f"some say nearly the same thing, which counts it twice ({named})")
    return (f"Among the indicators, {'; '.join(parts)}.",) if parts else ()
