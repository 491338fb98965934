"""An Update in sentences and short tables."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.app.comparisons.alike import named_like
from joulecast.app.comparisons.update import FORECAST_KEYS, PARTS, Update
from joulecast.app.tracking.stored import StoredRun
from joulecast.core import words
from joulecast.core.panel import NO_ENTITY, Key
from joulecast.core.periods import NOUNS, dated, period_name, period_span
from joulecast.core.result import Table
from joulecast.data.names import matches
from joulecast.evaluation.metrics import in_band
from joulecast.index.forecaster import INDEX
from joulecast.report.cells import odds_text
from joulecast.studies.spec import TREND

CAUSES = dict(zip(PARTS, ("revised history", "new data", "settings or method"), strict=True))
MOST_SENTENCES = 4  # of each kind


def summary(update: Update, before: StoredRun, after: StoredRun) -> tuple[list[str], list[Table]]:
    last_years = _last_years(update.forecasts, after)
    odds = update.odds.sort_values("scenario", key=lambda names: names != TREND, kind="stable")
    odds = odds.loc[(odds["new"] - odds["old"]).abs().sort_values(ascending=False, kind="stable").index]
    outturns = _with_bands_hit(update.outturns)
    leading = last_years[last_years["leads"]].drop_duplicates("series").head(MOST_SENTENCES)
    sentences = [
        *(_forecast_sentence(line, update) for _, line in leading.iterrows()),
        *_grade_sentences(before, after),
        *(_odds_sentence(line) for _, line in odds.drop_duplicates("target").iterrows()),
        *_outturn_sentences(outturns, update.per_year),
        *_obstacle_sentences(update),
    ]
    shown = last_years.drop(columns="leads").assign(unit=last_years["series"].map(update.units).fillna(""))
    tables = [
        Table(
            _brief(shown),
            f"Forecasts for the last {NOUNS[update.per_year]} that both runs cover, and why they moved",
        ),
        Table(
            _brief(odds.assign(**{part: 100 * odds[part] for part in PARTS})),
            "Odds of the targets, and why they moved",
            dict.fromkeys(PARTS, "points"),
            odds=("old", "new"),
        ),
        Table(_brief(outturns), "New observations beside the old forecast, the most surprising first"),
    ]
    return sentences, [
        replace(table, frame=dated(table.frame, update.per_year)) for table in tables if len(table.frame)
    ]


def _last_years(forecasts: pd.DataFrame, after: StoredRun) -> pd.DataFrame:
    """Returns each forecast's last year. The study's subjects come first, then the largest relative moves."""
    keys = FORECAST_KEYS[:-1]
    sizes = forecasts[["old", "new"]].abs().max(axis=1).groupby(forecasts["series"]).max()
    lines = forecasts.sort_values("year").drop_duplicates(keys, keep="last")
    if (history := after.table("history")) is not None:  # a fuel that is all but gone moves little
        sizes = sizes.combine(history["value"].abs().groupby(history["series"]).max(), np.fmax)
    judged = [target.get("series") for target in after.config.get("policy_targets", ())]
    typed = filter(None, [after.config.get("target"), INDEX, *judged])
    subjects = [name for each in typed for name in matches(each, lines["series"].unique().tolist())[:1]]
    order = {name: place for place, name in enumerate(dict.fromkeys(subjects))}
    lines = lines.assign(
        place=lines["series"].map(order).astype(float),
        other_scenario=lines["scenario"] != TREND,
        stillness=-(lines["new"] - lines["old"]).abs() / lines["series"].map(sizes).astype(float),
    ).sort_values(["place", "other_scenario", "stillness"], ignore_index=True)
    leads = lines["place"].notna() | (lines.index == 0)
    return lines[list(forecasts)].assign(leads=leads)


def _forecast_sentence(line: pd.Series, update: Update) -> str:
    unit, name = update.units.get(line["series"], ""), Key(line["entity"], line["series"])
    subject = f"The forecast of {name} for {period_name(line['year'], update.per_year)}{_under(line)}"
    if np.isclose(line["old"], line["new"], rtol=1e-9, atol=0) and not line[PARTS].fillna(0).any():
        return f"{subject} stays at {words.amount(line['new'], unit)}."
    times, _ = words.spoken_unit(unit, max(abs(line["old"]), abs(line["new"])))
    moved = f"{'rose' if line['new'] > line['old'] else 'fell'} from"
    parts = {part: f"{'+' * bool(line[part] > 0)}{words.number(times * line[part], 3)}" for part in PARTS}
    return f"{subject} {moved} {words.amounts([line['old'], line['new']], unit)}{_because(line, parts)}."


def _odds_sentence(line: pd.Series) -> str:
    whose = "" if line["entity"] == NO_ENTITY else f" ({line['entity']})"
    subject = f"The odds of '{line['target']}'{whose}{_under(line)}"
    old, new = map(odds_text, line[["old", "new"]])
    if old == new:
        return f"{subject} stay at {new}."
    parts = {part: f"{100 * line[part]:+.3g}" for part in PARTS}
    moved = "rose" if line["new"] > line["old"] else "fell"
    return f"{subject} {moved} from {old} to {new}{_because(line, parts, ', in points')}."


def _under(line: pd.Series) -> str:
    return "" if line["scenario"] == TREND else f" under {line['scenario']}"


def _because(line: pd.Series, amounts: dict[str, str], unit: str = "") -> str:
    moved = [part for part in PARTS if abs(line[part]) > 0]
    if len(moved) == 1:
        return f", all from {CAUSES[moved[0]]}"
    said = words.listing(f"{amounts[part]} from {CAUSES[part]}" for part in moved)
    return f": {said}{unit}" if moved else ""


def _grade_sentences(before: StoredRun, after: StoredRun) -> Iterator[str]:
    """Says how the grades moved in the last year that both runs grade."""
    old, new = _grades(before), _grades(after)
    if old is None or new is None:
        return
    both = named_like(old, new).merge(new, on=["entity", "year"])
    both = both.sort_values("year", kind="stable").drop_duplicates("entity", keep="last")
    moved = both[both["grade_x"] != both["grade_y"]]
    for _, line in (both if len(both) == 1 else moved).head(MOST_SENTENCES).iterrows():
        whose = "" if line["entity"] == NO_ENTITY else f" of {line['entity']}"
        how = f"moved from {line['grade_x']} to" if len(moved) else "stays at"
        yield f"The grade{whose} for {line['year']} {how} {line['grade_y']}."
    if len(both) > 1:
        yield f"The last grade changed for {len(moved):,} of {len(both):,} entities."


def _grades(run: StoredRun) -> pd.DataFrame | None:
    """Returns the observed grades, and those of the trend's forecast."""
    tables = [table for name in ("index", "grade_odds") if (table := run.table(name)) is not None]
    graded = [t[t["scenario"] == TREND] if "scenario" in t else t for t in tables if "grade" in t]
    return pd.concat(graded)[["entity", "year", "grade"]].dropna() if graded else None


def _with_bands_hit(outturns: pd.DataFrame) -> pd.DataFrame:
    """Adds where each observation fell against the old bands, and puts the most surprising first."""
    miss = outturns["actual"] - outturns["forecast"]
    inside = [in_band(outturns, level) for level in (80, 95)]
    fell = np.select([*inside, miss > 0], ["in the 80% band", "in the 95% band", "above"], "below")
    room = (outturns["hi95"].where(miss > 0, outturns["lo95"]) - outturns["forecast"]).abs().astype(float)
    lines = outturns.assign(
        fell=fell, in80=inside[0], in95=inside[1], surprise=miss.abs().astype(float) / room
    )
    return lines.sort_values("surprise", ascending=False, ignore_index=True)


def _outturn_sentences(outturns: pd.DataFrame, per_year: int) -> Iterator[str]:
    if outturns.empty:
        return
    years = period_span(outturns["year"].min(), outturns["year"].max(), per_year)
    outside = outturns[~outturns["in95"]]
    names = words.listing(dict.fromkeys(map(Key, outside["entity"], outside["series"])), most=3)
    in80, in95 = outturns[["in80", "in95"]].sum()
    yield (
        f"Of {words.count(len(outturns), 'new observation')} for {years}, {in80:,} fell inside the old 80% "
        f"band and {in95:,} inside the 95% band.{f' Outside it: {names}.' if names else ''}"
    )


def _obstacle_sentences(update: Update) -> Iterator[str]:
    if update.by_new_settings:
        yield f"The settings were changed first, as the old study cannot be run again here. {update.obstacle}"
    elif update.obstacle:
        yield f"The moves are not split by cause, as neither study can be run again here. {update.obstacle}"


def _brief(frame: pd.DataFrame) -> pd.DataFrame:
    """Drops the columns that say nothing, and those that served only to sort."""
    blank = {"entity": NO_ENTITY, "scenario": TREND, "unit": ""}
    idle = [name for name, value in blank.items() if name in frame and (frame[name] == value).all()]
    working = ["lo80", "hi80", "in80", "in95", "surprise"]
    frame = frame.drop(columns=[*idle, *working], errors="ignore")
    return frame.dropna(axis=1, how="all").reset_index(drop=True)
