import json
import subprocess
import sys
from pathlib import Path

import mlflow
import pandas as pd
import pytest

from joulecast import InputError
from joulecast.models.registry import FORECASTERS


def logged(joulecast, *words):
    joulecast.ok("run", "study.yaml", *words, "--log-model", "-o", "out")
    return f"runs:/{joulecast.runs()[-1].info.run_id}/model"


def long(series, values):
    return pd.DataFrame({"series": series, "year": list(values), "value": list(values.values())})


def test_a_registered_model_forecasts_from_newer_history_after_a_move(joulecast, monkeypatch):
    version = mlflow.register_model(logged(joulecast), "demand").version
    assert not [path for path in Path("mlruns").rglob("*") if path.suffix in (".pkl", ".pickle", ".joblib")]
    first, saved = pd.read_csv("table.csv")["energy"][0], pd.read_csv("out/forecast.csv")
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("moved")))
    joulecast.ok("compare")
    model = mlflow.pyfunc.load_model(f"models:/demand/{version}")
    again = model.predict(pd.read_csv("out/history.csv")[["series", "year", "value"]])
    assert list(again) == list(saved)
    assert again["forecast"].tolist() == pytest.approx(saved["forecast"].tolist())
    newer = model.predict(long("energy", {2024: 230})).query("series == 'energy'")
    assert newer["year"].tolist() == [2025, 2026]
    assert newer["forecast"].tolist() == pytest.approx([230 + step * (230 - first) / 24 for step in (1, 2)])
    with pytest.raises(InputError, match="energy"):
        model.predict(long("enrgy", {2024: 230}))


def test_a_model_follows_the_drivers_values(joulecast):
    model = mlflow.pyfunc.load_model(logged(joulecast, "target=energy", "forecaster=auto", "horizon=2030"))
    last = pd.read_csv("table.csv")["gdp"].iloc[-1]
    ends = {}
    for gdp in (400, 500):
        table = (
            model.predict(long("gdp", {2030: gdp})).query("scenario == 'file'").set_index(["series", "year"])
        )
        assert last < table.loc[("gdp", 2024), "forecast"] < table.loc[("gdp", 2030), "forecast"] == gdp
        ends[gdp] = table.loc[("energy", 2030), "forecast"]
    assert ends[500] - ends[400] == pytest.approx(0.4 * 100, rel=0.3)  # the slope that made the table


def test_a_model_brings_its_plugin_and_holds_no_news_back(joulecast):
    uri = logged(joulecast, "--plugin", "my_models.py", "forecaster=mine", "forecast_from=2020")
    Path("my_models.py").unlink()
    del FORECASTERS["mine"]
    model = mlflow.pyfunc.load_model(uri)
    assert model.predict(pd.DataFrame())["year"].min() == 2021
    table = model.predict(long("energy", {2024: 230, 2025: 240})).query("series == 'energy'")
    assert table["forecast"].tolist() == pytest.approx([245, 247.5])


def test_drivers_keep_an_earlier_origin_and_news_drop_only_the_scenarios_that_they_overtake(joulecast):
    scenarios = "scenarios={soon:{gdp:{values:{2022:380}}},far:{gdp:{values:{2030:480}}}}"
    model = mlflow.pyfunc.load_model(
        logged(joulecast, "target=energy", "forecast_from=2020", "horizon=2030", scenarios)
    )
    assumed = model.predict(long("gdp", {2030: 500}))
    assert (set(assumed["origin"]), set(assumed["scenario"])) == ({2020}, {"file", "trend", "soon", "far"})
    with pytest.warns(UserWarning, match="soon"):
        newer = model.predict(long("energy", {2024: 230})).query("series == 'energy'")
    assert (set(newer["origin"]), set(newer["scenario"])) == ({2024}, {"trend", "far"})


def test_a_frames_units_are_converted_or_refused(joulecast):
    model = mlflow.pyfunc.load_model(logged(joulecast, "data.series={energy:{unit:Mt}}"))
    plain, in_kt = long("energy", {2024: 230}), long("energy", {2024: 230_000}).assign(unit="kt")
    pd.testing.assert_frame_equal(model.predict(in_kt), model.predict(plain))
    with pytest.raises(InputError, match=r"energy.*GW"):
        model.predict(plain.assign(unit="GW"))
    with pytest.raises(InputError, match="value"):  # the signature drops a column that is named for a series
        model.predict(pd.DataFrame({"year": [2024], "energy": [230.0]}))


def test_a_model_has_a_signature_and_brings_its_own_code(joulecast):
    folder = Path(mlflow.artifacts.download_artifacts(logged(joulecast), dst_path="copy")).absolute()
    signature = mlflow.models.Model.load(folder).signature
    assert {"series", "year", "value", "unit"} <= set(signature.inputs.input_names())
    assert set(signature.outputs.input_names()) <= set(pd.read_csv("out/forecast.csv"))
    pins = dict(line.split("==") for line in (folder / "requirements.txt").read_text().splitlines())
    assert ({"pint", "cmaes", "mlflow"} <= pins.keys(), "joulecast" in pins) == (True, False)
    script = (
        "import os, sys;"
        "sys.path[:] = [p for p in sys.path if 'site-packages' in p or not os.path.isdir(p + '/joulecast')];"
        "import mlflow, pandas;"
        "print(len(mlflow.pyfunc.load_model(sys.argv[1]).predict(pandas.DataFrame())))"
    )  # as on a machine without this checkout
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "4\n"
    recorded = json.loads(Path("out/provenance.json").read_text())["versions"]
    assert (recorded["pint"], recorded["cmaes"]) == (pins["pint"], pins["cmaes"])
