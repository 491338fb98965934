"""A run by month is tracked, compared and logged as a yearly one is."""

from pathlib import Path

import mlflow
import pandas as pd
import pytest
from panels import monthly, seasonal

from joulecast.app.comparisons.update import PARTS

GAS = seasonal(years=5, noise=0.01)
WORDS = ("horizon=12", "months", "forecaster=seasonal_naive", "split.origins=1")


def test_two_runs_are_compared_month_by_month(joulecast):
    for folder, months in (("old", 50), ("new", 53)):
        monthly(gas=GAS[:months] * (1 + (folder == "new") / 10)).to_csv("gas.csv", index=False)
        joulecast.ok("run", "gas.csv", *WORDS, "-o", folder, "--formats", "iamc")
    assert not Path("new/iamc.csv").exists()
    assert "in May 2019, forecast from April 2019" in joulecast.runs()[-1].data.tags["joulecast.scored"]
    out = joulecast.ok("compare", "old", "new", "-o", "changes.csv")
    assert "3 new observations for March 2019 to May 2019" in out
    changes = pd.read_csv("changes.csv")
    assert changes["month"].tolist() == [6, 7, 8, 9, 10, 11, 12, 1, 2]
    assert changes[PARTS].iloc[0].tolist() == pytest.approx([GAS[41] / 10, 0, 0])


def test_a_logged_model_takes_newer_months(joulecast):
    monthly(gas=GAS[:50]).to_csv("gas.csv", index=False)
    joulecast.ok("run", "gas.csv", *WORDS, "--log-model", "-o", "out")
    model = mlflow.pyfunc.load_model(f"runs:/{joulecast.runs()[-1].info.run_id}/model")
    table = model.predict(monthly(gas=GAS[:52]).tail(2))
    assert table[["year", "month"]].iloc[0].tolist() == [2019, 5]
    assert table["forecast"].tolist() == pytest.approx(GAS[40:52])
