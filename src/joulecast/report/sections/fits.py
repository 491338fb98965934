"""Fitted values, yearly errors and residual diagnostics, as a paper shows them."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from joulecast.core.charts import Bars, Chart, Curves, Zone
from joulecast.core.key import lines_of
from joulecast.core.panel import Key
from joulecast.core.result import Emphasis, Result, Table
from joulecast.core.words import number, span
from joulecast.evaluation.metrics import SERIES
from joulecast.evaluation.ranks import LEVEL
from joulecast.evaluation.residuals import LAGS, autocorrelations, normal_quantiles, testable
from joulecast.index.forecaster import APPROACHES, INDEX
from joulecast.report.sections.emphasis import lowest_in_rows
from joulecast.report.sections.focus import Focus
from joulecast.studies.fits import IN_SAMPLE, OUT_OF_SAMPLE, Fits
from joulecast.studies.plan import Plan

MOST_SERIES = 16  # with a figure of their fit
MOST_DIAGNOSED = 3  # with figures of their errors too
NOT_ACCURACY = (
    "In-sample values are fits to years that the model was trained on. They are no measure of accuracy."
)
GIVEN = " A model with drivers is given their observed values in the test years too."
HEADINGS = {
    "ljung_box": "Ljung-Box",
    "shapiro_wilk": "Shapiro-Wilk",
    **{f"{test}_{of}": f"{test.upper()} ({of})" for test in ("adf", "kpss") for of in ("level", "change")},
}


def fits_section(fits: Fits | None, focus: Focus) -> Result:
    plan = focus.plan
    if fits is None:
        return Result(cautions=("There are too few years for the diagnostics.",) * plan.study.diagnostics)
    frame, note = fits.frame, NOT_ACCURACY + GIVEN * fits.conditional
    frame = frame.assign(error=frame["predicted"] - frame["actual"])
    frame["relative_error"] = 100 * frame["error"].abs() / frame["actual"].where(frame["actual"] > 0)
    trained = f"trained up to {fits.origin}"
    tables = {
        "fitted": Table(
            frame.dropna(subset="predicted").reset_index(drop=True),
            f"Fitted values and forecasts, {trained}",
            {"relative_error": "%"},
            (note,),
        ),
        "fit_errors": _errors(frame, f"Error of each model, {trained}", note, not fits.conditional),
    }
    if len(fits.tests):
        tables["diagnostics"] = _tests(fits)
    entity = focus.first(frame["entity"])
    return Result(tables=tables, charts=tuple(_charts(fits, frame[frame["entity"] == entity], plan, note)))


def _shared_years(lines: pd.DataFrame) -> pd.DataFrame:
    """Returns one series' lines in the years that all models cover, as they start at different lags."""
    made = lines.dropna(subset="predicted")
    models = made.groupby("sample")["model"].transform("nunique")
    return made[made.groupby(["sample", "year"])["model"].transform("size") == models]


def _mean_errors(lines: pd.DataFrame) -> tuple[str, pd.Series]:
    """Returns the name of the error measure, and its value by sample and model."""
    relative = (lines["actual"] > 0).all() and not lines["series"].isin(APPROACHES.values()).any()
    shared = _shared_years(lines)
    sizes = shared["relative_error" if relative else "error"].abs()
    means = sizes.groupby([shared["sample"], shared["model"]], sort=False).mean().dropna()
    return "MAPE (%)" if relative else "MAE", means


def _errors(frame: pd.DataFrame, caption: str, note: str, alike: bool) -> Table:
    """Tabulates each model's error. The lowest is marked only if the models are `alike` in what they knew."""
    lines = []
    for (entity, series), each in frame.groupby(SERIES, sort=False):
        (measure, means), years = _mean_errors(each), _shared_years(each).groupby("sample")["year"]
        for sample, errors in means.groupby(level=0):
            scored = span(years.min()[sample], years.max()[sample])
            lines.append(
                {"entity": entity, "series": series, "sample": sample, "years": scored, "measure": measure}
                | errors.droplevel(0).to_dict()
            )
    wide = pd.DataFrame(lines)
    tested = wide[wide["sample"] == OUT_OF_SAMPLE].iloc[:, 5:]
    return Table(
        wide,
        caption,
        notes=("The models in a line are scored on the same years.", note),
        emphasis=Emphasis(lowest_in_rows(tested) if alike and tested.shape[1] > 1 else ()),
    )


def _tests(fits: Fits) -> Table:
    notes = (
        f"All are p-values. Ljung-Box, on {LAGS} lags, rejects uncorrelated residuals, and Shapiro-Wilk "
        "normal ones. ADF rejects a unit root, and KPSS stationarity, in the series' level or its yearly "
        "change; both have a constant and no trend. KPSS's table runs from 0.01 to 0.1 only.",
    )
    low = [(int(row), name) for name in HEADINGS for row in np.flatnonzero(fits.tests[name] < LEVEL)]
    return Table(
        fits.tests,
        f"Tests of {fits.chosen}'s in-sample residuals, and of unit roots, up to {fits.origin}",
        notes=notes,
        headings=HEADINGS,
        emphasis=Emphasis(significant=low, test=f"Rejected at {LEVEL:.0%}, uncorrected."),
    )


def _charts(fits: Fits, frame: pd.DataFrame, plan: Plan, note: str) -> Iterator[Chart]:
    keys = [Key(*key) for key in frame[SERIES].drop_duplicates().to_numpy()]
    chosen_lines = frame[frame["model"] == fits.chosen]
    approaches = chosen_lines["series"].map({series: name for name, series in APPROACHES.items()})
    if of_index := approaches.count():
        whole = plan.index and plan.index.method.look_ahead
        scale = f"On the scale of {'all reference years' if whole else fits.origin}."
        title = f"The index by {fits.chosen}, under each approach"
        yield _fit(
            chosen_lines.assign(model=approaches)[approaches.notna()],
            INDEX,
            title,
            "Index",
            f"{scale} {note}",
        )
    for key in [key for key in keys if key.series not in APPROACHES.values()][:MOST_SERIES]:
        title = f"{_label(key, plan)}: fit and forecast"
        yield _fit(lines_of(frame, key), key.series, title, plan.series.unit(key.series), note)
    for key in [key for key in keys if key in fits.training][: 1 if of_index else MOST_DIAGNOSED]:
        name, label, lines = INDEX if of_index else key.series, _label(key, plan), lines_of(chosen_lines, key)
        if lines["relative_error"].count() and not of_index:
            title = f"{label}: relative error of {fits.chosen}"
            yield relative_errors(lines.assign(model=lines["sample"]), f"relative_errors_{name}", title, note)
        residuals = fits.training[key]["residual"].dropna().to_numpy()
        yield from _residuals(residuals, name, f"{fits.chosen}'s in-sample residuals: {label}")


def _label(key: Key, plan: Plan) -> str:
    indicator = dict(zip(plan.sources, plan.study.indicators.values(), strict=True)).get(key.series)
    label = (
        f"{indicator.label} ({key.series})"
        if indicator and indicator.label
        else plan.series.label(key.series)
    )
    return label + f" ({key.entity})" * (len(plan.series.entities) > 1)


def _fit(lines: pd.DataFrame, name: str, title: str, unit: str, note: str) -> Curves:
    measure, means = _mean_errors(lines)
    paths = {}
    for label, each in lines.groupby("model", sort=False):
        errors = [
            f"{number(means[s, label], 3)} {s}" for s in (IN_SAMPLE, OUT_OF_SAMPLE) if (s, label) in means
        ]
        paths[f"{label}: {measure} {', '.join(errors)}"] = each.set_index("year")["predicted"]
    return overlay(lines, paths, f"fit_{name}", title, unit, note)


def overlay(
    lines: pd.DataFrame, paths: Mapping[str, pd.Series], name: str, title: str, unit: str, caption: str
) -> Curves:
    """Draws `paths` over the `actual` values in `lines`, and shades any years that are out of sample."""
    years = lines.loc[lines["sample"] == OUT_OF_SAMPLE, "year"] if "sample" in lines else ()
    tested = (
        Zone(f"Out of sample, {span(min(years), max(years))}", min(years), max(years)) if len(years) else None
    )
    observed = {"Observed": lines.groupby("year")["actual"].first()}
    return Curves(
        name=name,
        title=title,
        caption=caption,
        x_label="Year",
        y_label=unit,
        points=observed,
        lines=paths,
        shaded=tested,
    )


def relative_errors(lines: pd.DataFrame, name: str, title: str, caption: str) -> Bars:
    errors = lines.pivot(index="year", columns="model", values="relative_error")[lines["model"].unique()]
    return Bars(
        name=name,
        title=title,
        caption=caption,
        x_label="Year",
        y_label="Relative error (%)",
        frame=errors,
        stacked=bool(errors.count(axis=1).max() == 1),
    )


def _residuals(residuals: np.ndarray, series: str, whose: str) -> Iterator[Curves]:
    if not testable(residuals):
        return
    correlations, quantiles = autocorrelations(residuals), normal_quantiles(residuals)
    limit, lags, ends = 1.96 / np.sqrt(len(residuals)), correlations.index[[0, -1]], quantiles.index[[0, -1]]
    yield Curves(
        name=f"acf_{series}",
        title=f"Autocorrelation of {whose}",
        x_label="Lag (years)",
        y_label="Autocorrelation",
        points={"Residuals": correlations},
        guides={
            "95% limits for white noise": pd.Series(
                [limit, limit, np.nan, -limit, -limit], lags[[0, 1, 1, 0, 1]]
            )
        },
        stems=True,
    )
    yield Curves(
        name=f"qq_{series}",
        title=f"Normal Q-Q plot of {whose}",
        x_label="Normal quantile",
        y_label="Standardised residual",
        points={"Residuals": quantiles},
        guides={"Normal distribution": pd.Series(ends, ends)},
    )
