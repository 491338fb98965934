import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

FORMAT_1 = Path(__file__).with_name("format_1")


def test_a_run_repeats_after_its_files_are_gone(joulecast):
    joulecast.ok("run", "study.yaml", "--target", "energy", "forecaster=svr", "seed=5", "-o", "first")
    (first,) = joulecast.runs()
    for name in ("table.csv", "study.yaml"):
        Path(name).unlink()
    assert "The numbers match" in joulecast.ok("rerun", first.info.run_id, "--output", "second")
    assert Path("first/forecast.csv").read_bytes() == Path("second/forecast.csv").read_bytes()
    assert joulecast.runs()[1].data.tags["joulecast.rerun_of"] == first.info.run_id
    assert "1 run ranked" in joulecast.ok("compare")


@pytest.mark.parametrize(
    "words",
    [
        "experiment=china_consumption tuner.evaluations=30",
        "experiment=china_security forecaster=drift compare_with=[]",
        "experiment=tuner_functions tuner.evaluations=60 contest={runs:2,functions:[f1],tuners:[woa]}",
    ],
)
def test_the_shipped_kinds_of_study_repeat(joulecast, words):
    joulecast.ok("run", *words.split(), "-o", "out")
    assert "The numbers match" in joulecast.ok("rerun", "out", "-o", "out")
    assert "1 run" in joulecast.ok("compare")


def test_stored_code_is_never_run_and_a_changed_plugin_is_named(joulecast):
    process = joulecast.start("run", "study.yaml", "--plugin", "my_models.py", "forecaster=mine", "-o", "out")
    assert process.communicate()[1] == ""
    status, _, err = joulecast("rerun", "out")
    assert status == 2
    assert "my_models.py" in err
    assert "--plugin" in err
    assert "numbers match" in joulecast.ok("rerun", "out", "--plugin", "my_models.py")
    Path("my_models.py").write_text(Path("my_models.py").read_text().replace("=0.5", "=0.9"))
    status, out, _ = joulecast("rerun", "out", "--plugin", "my_models.py")
    assert status == 1
    for expected in ("plugin my_models.py", "Forecasts that changed", "The numbers differ", "forecast.csv"):
        assert expected in out


def test_only_a_finished_run_can_be_repeated(joulecast):
    joulecast("run", "-m", "study.yaml", "--plugin", "my_models.py", "forecaster=broken")
    assert "no luck" in joulecast("rerun", joulecast.runs("FAILED")[0].info.run_id).err
    assert "is a sweep" in joulecast("rerun", joulecast.runs("FAILED", sweeps=True)[0].info.run_id).err


def test_a_later_format_is_refused(joulecast):
    shutil.copytree(FORMAT_1 / "artifacts", "later")
    Path("later/provenance.json").write_text('{"format": 99}')
    assert "later joulecast" in joulecast("rerun", "later").err


@pytest.mark.parametrize("record", sorted(FORMAT_1.parent.glob("format_*")), ids=lambda path: path.name)
def test_a_record_of_each_format_is_still_compared_and_repeated(joulecast, record):
    """The record is replayed with MLflow's own calls. Never regenerate it: add one for each new format."""
    stored, client = json.loads((record / "run.json").read_text()), joulecast.client
    experiment = client.create_experiment("study", Path("mlruns/artifacts").absolute().as_uri())
    run_id = client.create_run(experiment, tags=stored["tags"]).info.run_id
    for key, value in stored["params"].items():
        client.log_param(run_id, key, value)
    for key, value in stored["metrics"].items():
        client.log_metric(run_id, key, value)
    client.log_artifacts(run_id, str(record / "artifacts"))
    client.set_terminated(run_id)
    joulecast.ok("run", str(record / "artifacts" / "config.yaml"), "data.files=table.csv", "forecaster=naive")
    joulecast.ok("compare", "-o", "ranked.csv")
    ranked = pd.read_csv("ranked.csv")
    assert (ranked["group"].tolist(), ranked["run_ids"][0]) == ([1, 1], run_id)
    assert "The numbers " in joulecast("rerun", run_id, "-o", "again").out  # bands may improve; drift cannot
    assert joulecast.metrics("again")["mape"] == pytest.approx(stored["metrics"]["mape"])


def test_fewer_formats_and_the_users_own_files_are_no_difference(joulecast):
    joulecast.ok("run", "study.yaml", "-o", "out", "--formats", "iamc")
    Path("out/mine.csv").write_text("year,value\n2020,1")
    Path("out/broken.csv").write_bytes(b"a\n1,2,3\n\xff")
    for reference in ("out", joulecast.runs()[0].info.run_id):
        assert "numbers match" in joulecast.ok("rerun", reference, "--formats", "none")


@pytest.mark.parametrize("from_python", [False, True])
def test_derived_indicators_of_format_1_are_still_forecast_themselves(joulecast, from_python):
    """The folder is as 0.1.0 wrote it, less some tables."""
    shutil.copytree(FORMAT_1 / "index", "old")
    if from_python:
        Path("old/provenance.json").unlink()
    else:
        joulecast("rerun", "old", "-o", "again")
    Path("copy.yaml").write_bytes(Path("old/config.yaml").read_bytes())
    joulecast.ok("run", "old/config.yaml", "-o", "study")
    joulecast.ok("run", "copy.yaml", "-o", "format_2")
    joulecast.ok("run", "format_2/config.yaml", "-o", "format_2_again")

    def intensity(folder):
        return pd.read_csv(f"{folder}/forecast.csv").query("series == 'intensity'")["forecast"].tolist()

    assert (
        intensity("study")
        == intensity("study" if from_python else "again")
        == pytest.approx(intensity("old"))
    )
    assert intensity("format_2") == intensity("format_2_again") != pytest.approx(intensity("old"))


def test_a_table_that_has_gained_a_column_since_is_still_compared(joulecast):
    Path("s.yaml").write_text(
        "extends: study.yaml\npolicy_targets: [{name: Cap, series: gdp, at_most: 400, in: 2025}]"
    )
    joulecast.ok("run", "s.yaml", "-o", "old")
    pd.read_csv("old/targets.csv").drop(columns="year").assign(probability=2).to_csv(
        "old/targets.csv", index=False
    )
    status, out, _ = joulecast("rerun", "old")
    assert (status, "Odds that changed" in out) == (1, True)


def test_without_an_index_format_1_worked_its_derived_series_out(joulecast):
    shutil.copytree(FORMAT_1 / "index", "old")
    config = yaml.safe_load(Path("old/config.yaml").read_text())
    Path("old/config.yaml").write_text(yaml.safe_dump(config | {"index": {"name": "none"}}))
    assert "itself" not in joulecast.ok("run", "old/config.yaml", "--cfg", "job")


def test_a_plugin_with_random_weights_varies_with_the_seed_and_repeats(joulecast):
    Path("net.py").write_text(
        "import numpy as np, joulecast\n"
        "START = np.random.normal()\n"
        "joulecast.register('net', lambda values, h: values[-1] + START + np.random.normal(size=h))"
    )
    joulecast.ok("run", "-m", "study.yaml", "--plugin", "net.py", "forecaster=net", "seed=0,1,2", "-o", "out")
    assert pd.read_csv("out/ranking.csv")["mape_sd"].item() > 0.01
    assert "numbers match" in joulecast.ok("rerun", joulecast.runs()[1].info.run_id, "--plugin", "net.py")


@pytest.mark.parametrize("from_python", [False, True])
def test_the_svr_of_format_2_is_still_on_levels(joulecast, from_python):
    shutil.copytree(FORMAT_1.with_name("format_2") / "artifacts", "old")
    svr = {"forecaster": {"name": "svr", "drivers_as": None}, "compare_with": ["svr", "grey"]}
    config = yaml.safe_load(Path("old/config.yaml").read_text())
    Path("old/config.yaml").write_text(yaml.safe_dump(config | svr))
    if from_python:
        Path("old/provenance.json").unlink()
    read = yaml.safe_load(joulecast.ok("run", "old/config.yaml", "--cfg", "job"))
    assert [read["forecaster"]["drivers_as"], read["compare_with"][0]["drivers_as"]] == ["levels"] * 2
    assert "drivers_as: anchored" in joulecast.ok("run", "study.yaml", "forecaster=svr", "--cfg", "job")
