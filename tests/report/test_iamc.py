import io

import numpy as np
import pandas as pd
from report.samples import bands, forecasts

from joulecast.report.delimited import csv_bytes
from joulecast.report.iamc import KEYS, iamc


def test_a_row_for_each_series_and_percentile_and_a_column_for_each_year():
    wide = iamc(forecasts(["coal", "oil"]))
    assert list(wide.columns) == ["Model", "Scenario", "Region", "Variable", "Unit", *range(2024, 2031)]
    assert len(wide) == 10
    row = wide.set_index("Variable").loc["oil|90.0th Percentile"]
    assert row.tolist() == ["joulecast", "trend", "中国", "Mtce", *bands(200.0)["hi80"]]


def test_scenarios_stay_apart_and_no_key_is_missing_or_repeated():
    one = forecasts(["coal"]).assign(entity="", unit=None, lo95=np.nan)
    cases = [("slow", "forecast"), ("fast", "forecast"), ("fast", "conditional")]
    wide = iamc(pd.concat([one.assign(scenario=name, basis=basis) for name, basis in cases]))
    assert set(wide["Scenario"]) == {"slow (forecast)", "fast (forecast)", "fast (conditional)"}
    assert len(wide) == 3 * 4
    assert wide.notna().all(axis=None)
    assert not wide.duplicated(KEYS).any()


def test_names_that_pandas_takes_for_no_value_survive_its_defaults():
    frame = forecasts(["null"]).assign(entity="NA", scenario="None")
    read = pd.read_csv(io.BytesIO(csv_bytes(iamc(frame))))
    assert read.loc[0, KEYS].tolist() == ["joulecast", "None_", "NA_", "null_", "Mtce"]


def test_codes_that_pandas_takes_for_numbers_stay_apart():
    frame = pd.concat(forecasts(["coal"]).assign(entity=code) for code in ("01", "1", "1.0"))
    assert set(pd.read_csv(io.BytesIO(csv_bytes(iamc(frame))))["Region"]) == {"01_", "1", "1.0_"}
