"""Forecasts in the IAMC layout, which pyam and scenario databases read."""

import pandas as pd

KEYS = ["Model", "Scenario", "Region", "Variable", "Unit"]
# Named as the IPCC's scenario database names the percentiles of a variable.
SUFFIXES = {
    "forecast": "",
    "lo95": "|2.5th Percentile",
    "lo80": "|10.0th Percentile",
    "hi80": "|90.0th Percentile",
    "hi95": "|97.5th Percentile",
}
# pyam reads with pandas' defaults, to which these are no value even in quotes. Namibia's code is NA.
READ_AS_MISSING = r"-?(?:nan|NaN|1\.#IND|1\.#QNAN)|NA|N/A|n/a|<NA>|#NA|#N/A(?: N/A)?|None|NULL|null"


def iamc(forecast: pd.DataFrame) -> pd.DataFrame:
    """Lays a forecast table out with a row for each series and percentile, and a column for each year."""

    def labels(column: str, otherwise: str) -> pd.Series:
        given = forecast.reindex(columns=[column])[column].astype(object)
        texts = given.where(given.notna() & (given != ""), otherwise).astype(str)
        names = pd.Series(texts.unique(), dtype=str)
        lost = names.str.fullmatch(READ_AS_MISSING)
        if (
            pd.to_numeric(names, errors="coerce").notna().all()
        ):  # a column of numbers turns the code 007 into 7
            lost |= ~names.str.fullmatch(r"0|[1-9]\d*")
        return texts.mask(texts.isin(names[lost]), texts + "_")

    keys = pd.DataFrame(
        {
            "Model": "joulecast",
            "Scenario": labels("scenario", "trend"),
            "Region": labels("entity", "Unnamed"),
            "Variable": labels("series", "Unnamed"),
            "Unit": labels("unit", ""),
            "year": forecast["year"],
        }
    )
    for column in ("basis", "origin"):  # the layout has room for one value a year in each scenario
        if column in forecast and keys.duplicated().any():
            keys["Scenario"] += " (" + labels(column, "other") + ")"
    values = forecast.reindex(columns=list(SUFFIXES)).set_axis(pd.MultiIndex.from_frame(keys))
    wide = values.unstack("year")
    parts = [wide[column].dropna(how="all").reset_index() for column in SUFFIXES]
    for part, suffix in zip(parts, SUFFIXES.values(), strict=True):
        part["Variable"] += suffix
    return pd.concat(parts).sort_values(KEYS, ignore_index=True).rename_axis(columns=None)
