import json
import math
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from joulecast.core.result import METRICS
from joulecast.studies import run as studies_run


def config_of(joulecast, *words):
    return yaml.safe_load(joulecast.ok("run", "--dry-run", *words))


def test_a_run_is_saved_and_tracked(joulecast):
    out = joulecast.ok("run", "study.yaml", "--output", "out", "--formats", "figures")
    (run,) = joulecast.runs()
    assert run.info.run_id in out
    assert run.data.params.items() >= {"forecaster": "drift", "horizon": "2", "data": "table.csv"}.items()
    for key, value in joulecast.metrics("out").items():
        assert math.isnan(run.data.metrics[key]) if value is None else run.data.metrics[key] == value
    assert {*METRICS, "evaluations", "skill"} <= set(run.data.metrics)
    assert [m.step for m in joulecast.client.get_metric_history(run.info.run_id, "mape_by_horizon")] == [1, 2]
    assert (
        run.inputs.dataset_inputs[0].dataset.digest
        == json.loads(Path("out/provenance.json").read_text())["data"]
    )
    stored = Path(joulecast.client.download_artifacts(run.info.run_id, ""))
    files = [{p.relative_to(top) for p in top.rglob("[!.]*")} for top in (Path("out"), stored)]
    assert files[0] == files[1]
    assert {path.suffix for path in files[0]} == {
        "",
        ".csv",
        ".json",
        ".yaml",
        ".txt",
        ".png",
        ".svg",
        ".pdf",
    }


def test_a_brief_run_prints_the_answer_and_the_folder_and_is_tracked(joulecast):
    whole = joulecast.ok("run", "study.yaml", "--output", "out").splitlines()
    brief = joulecast.ok("run", "study.yaml", "--output", "out", "--brief").splitlines()
    assert brief[:2] == whole[:2]
    assert "80% range" in brief[0]
    assert brief[-1].startswith("Results: out")
    assert len(brief) <= 6 < len(whole)
    assert len(joulecast.runs()) == 2
    assert joulecast("run", "-m", "study.yaml", "seed=1,2", "--brief").status == 2


@pytest.mark.parametrize(
    "words",
    [
        ["policy_targets=[{name:Cap,series:energy,at_most:220,in:2025}]"],
        ["index=equal", "indicators={gdp:higher,energy:lower}"],
        ["--target", "energy"],
    ],
)
def test_the_answer_and_its_range_are_printed_once_and_before_the_backtests(
    joulecast, monkeypatch, capsys, words
):
    before, backtests = [], studies_run.backtests
    monkeypatch.setattr(
        studies_run, "backtests", lambda *a: before.append(capsys.readouterr().out) or backtests(*a)
    )
    after = joulecast.ok("run", "study.yaml", "title=Mine", *words).splitlines()
    title, *answer = before[0].splitlines()
    assert title == "Mine"
    assert any("with an 80% range of" in line for line in answer)
    assert not {title, *answer} & set(after)


def test_the_forecast_is_the_drift_line(joulecast):
    joulecast.ok("run", "horizon=2026", "--series", "gdp", "table.csv", "--output", "out", "forecaster=drift")
    gdp = pd.read_csv("table.csv")["gdp"].to_numpy()
    expected = [gdp[-1] + step * (gdp[-1] - gdp[0]) / 23 for step in (1, 2, 3)]
    assert pd.read_csv("out/forecast.csv")["forecast"].tolist() == pytest.approx(expected)


def test_a_single_run_always_runs_and_leaves_no_stray_folders(joulecast):
    for _ in range(2):
        assert joulecast("run", "study.yaml")[::2] == (0, "")
    assert len(joulecast.runs()) == len(list(Path("results").iterdir())) == 2
    assert {path.name for path in Path().iterdir() if path.is_dir()} == {"mlruns", "results"}


def test_the_saved_config_runs_as_a_study(joulecast):
    joulecast.ok("run", "study.yaml", "--target", "energy", "forecaster=svr", "seed=3", "--output", "a")
    joulecast.ok("run", "a/config.yaml", "--output", "b")
    for name in ("config.yaml", "forecast.csv", "metrics.json"):
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes()
    assert "seed" not in config_of(joulecast, "a/config.yaml", "seed=4")["forecaster"]


def test_the_command_line_wins_in_any_order(joulecast):
    Path("study.yaml").write_text("data: table.csv\nforecaster: {name: svr, kernel: rbf, C: 5}\nseed: 1")
    assert (
        config_of(joulecast, "study.yaml", "forecaster.C=2")["forecaster"].items()
        >= {"kernel": "rbf", "C": 2}.items()
    )
    for words in (["forecaster=svr", "forecaster.C=2"], ["forecaster.C=2", "forecaster=svr"]):
        assert (
            config_of(joulecast, *words, "study.yaml")["forecaster"].items()
            >= {"kernel": "linear", "C": 2}.items()
        )
    assert config_of(joulecast, "study.yaml", "~seed")["seed"] == 0
    assert config_of(joulecast, "study.yaml", "+seed=7")["seed"] == 7


def test_drivers_do_not_swallow_the_file_or_an_override(joulecast):
    config = config_of(joulecast, "--target", "energy", "--drivers", "gdp", "table.csv", "horizon=3")
    assert (config["drivers"], config["horizon"]) == (["gdp"], 3)


@pytest.mark.parametrize("name", ["能源消费总量", "${oc.env:HOME}", "a, b [t]=1 'x'", "NO", "???", "2E1"])
def test_users_names_and_paths_stay_text(joulecast, name):
    file = Path("数据 (1), ${x}", "a=b.csv")
    file.parent.mkdir()
    pd.read_csv("table.csv").rename(columns={"energy": name}).to_csv(file, index=False)
    joulecast.ok(
        "run", str(file), "--target", name, "forecaster=naive", "driver_forecaster=naive", "-o", "out"
    )
    assert yaml.safe_load(Path("out/config.yaml").read_text())["target"] == name
    assert joulecast.runs()[0].data.params["target"] == name
    assert "numbers match" in joulecast.ok("rerun", "out")
    assert config_of(joulecast, "out/config.yaml")["target"] == name


def test_an_override_takes_any_script_and_the_hint_for_other_signs_works(joulecast):
    def config(*words):
        return yaml.safe_load(joulecast.ok("run", "study.yaml", "target=energy", *words, "--cfg", "job"))

    assert config("drivers=[能源消费, é]")["drivers"] == ["能源消费", "é"]
    assert config("elasticities.人口=0.5")["elasticities"] == {"人口": 0.5}
    (hint,) = re.findall(r'".*"', joulecast("run", "study.yaml", "drivers=[能源 (吨), gdp]").err)
    assert config(*shlex.split(hint))["drivers"] == ["能源 (吨)", "gdp"]


def test_the_config_hides_the_home_folder_and_still_runs(joulecast, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd().parent))
    joulecast.ok("run", "study.yaml", "-o", "a")
    assert (
        yaml.safe_load(Path("a/config.yaml").read_text())["data"]["files"][0]["path"] == "~/project/table.csv"
    )
    joulecast.ok("run", "a/config.yaml")


@pytest.mark.parametrize(
    ("written", "typed", "expected"),
    [
        ("target: energy\ndrivers: [gpd]", "", "s.yaml: drivers: .*Did you mean 'gdp'"),
        ("target: energy\ndrivers: [gpd]\nsweep: {seed: [0, 1]}", "", "s.yaml: drivers: "),
        ("horizon: 2010", "seed=1", "s.yaml: horizon: 2010"),
        ("data.series: {a: nope}", "", "s.yaml: data: .*'nope'"),
        ("sweep: {forecaster: [arma]}", "", "s.yaml: Unknown forecaster"),
        ("sweep: {seed: 3}", "", "s.yaml: sweep.seed: give a list"),
        ("", "horizon=2010", "horizon: 2010"),
        ("", "--target nope", "target: "),
        ("", "forecaster=arma", "Unknown forecaster"),
    ],
)
def test_a_fault_names_the_study_file_unless_it_was_typed(joulecast, written, typed, expected):
    Path("s.yaml").write_text(f"data: table.csv\n{written}")
    status, _, err = joulecast("run", "s.yaml", *typed.split())
    assert status == 2
    assert re.match(f"joulecast: {expected}", err), err
    assert not Path("results").exists()


def test_a_scenario_may_have_any_name(joulecast):
    Path("s.yaml").write_text("data: table.csv\ntarget: energy\nscenarios: {低碳 (1.5): {gdp: {growth: 1%}}}")
    assert config_of(joulecast, "s.yaml", "scenario=低碳 (1.5)")["scenario"] == "低碳 (1.5)"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("run experiment=china", "china_consumption, china_outlook"),
        ("run study.yaml forecaster=arma", "Did you mean 'arima'.*auto, naive"),
        ("run study.yaml data=mars", "china_energy, china_security"),
        ("run study.yaml index=x", "entropy"),
        ("run study.yaml forcaster=arima", "Did you mean 'forecaster'"),
        ("run study.yaml forecaster=svr forecaster.kernal=rbf", "Did you mean 'kernel'"),
        ("run study.yaml horizon=soon", "^joulecast: horizon: .*soon"),
        ("run study.yaml horizon.x=1", "no part 'x'"),
        ("run study.yaml seed=1,2", "Add -m"),
        ("run study.yaml seed=[1", "Cannot read the override"),
        ("run study.yaml -m seed=interval(0,1)", "range"),
        ("run study.yaml -m seed=range(99999999999)", "100,000"),
        ("run study.yaml -m seed=range(1000) horizon=range(1,1000)", "limit is 100,000"),
        ("run study.yaml -m forecaster=drift,nope", "Unknown forecaster"),
        ("run study.yaml -m seed=1,2 hydra/launcher=nope", "joblib"),
        ("run study.yaml -m hydra/launcher=joblib hydra.launcher.nope=1", "nope"),
        ("run study.yaml -m hydra/launcher=joblib hydra.launcher.n_jobs=${nope}", "n_jobs=4"),
        ("run study.yaml -m hydra.launcher.n_jobs=2 --dry-run", "hydra/launcher=joblib"),
        ("run study.yaml ~sed", "Did you mean 'seed'"),
        ("run study.yaml experiment=", "Unknown experiment"),
        ("run table", "experiment or file"),
        ("rerun a b", "'b' is one argument too many"),
        ("compare mlruns", "is a folder"),
        ("compare -o ranking.doc", "csv.*xlsx.*tex"),
        ("compare -o table.csv", "exists and is left"),
        ("run study.yaml hydra.launcher._target_=os.system", "cannot be set"),
        ("run study.yaml hydra/launcher=submitit_slurm", "Add -m"),
        ("run study.yaml --target nope", "energy"),
        ("run study.yaml split=holdout split.last_year=1800", "last_year"),
        ("run study.yaml --ouput x", "Did you mean '--output'"),
        ("run study.yaml --formats pdf", "workbook"),
        ("run study.yaml --output table.csv", "is a file"),
        ("run study.yaml --plugin nope.py", "Cannot read the plugin"),
        ("run study.yaml experiment=china_security", "both studies"),
        ("run tuner_functions --log-model", "no model"),
        ("run nope.yaml", "nope.yaml"),
        ("run nope.csv", "nope.csv"),
        ("run", "no data"),
        ("rerun", "RUN_ID"),
        ("rerun 0123456789", "no run"),
        ("compare", "no finished run"),
        ("fly", "run, inspect"),
    ],
)
def test_bad_input_gets_a_few_lines_and_records_nothing(joulecast, words, expected):
    status, _, err = joulecast(*words.split())
    assert status == 2
    assert re.search(expected, err, re.DOTALL), err
    assert len(err.splitlines()) <= 4
    assert not Path("results").exists()
    assert [each.name for each in joulecast.client.search_experiments()] == ["Default"]


def test_a_crash_is_recorded_as_failed(joulecast):
    with pytest.raises(RuntimeError, match="no luck"):
        joulecast("run", "study.yaml", "--plugin", "my_models.py", "forecaster=broken")
    assert joulecast.runs("FAILED")[0].data.tags["joulecast.error"] == "RuntimeError: no luck"


def test_a_model_that_exits_does_not_pass_for_success(joulecast):
    with pytest.raises(RuntimeError, match="ended the program"):
        joulecast("run", "study.yaml", "--plugin", "my_models.py", "forecaster=leaving")
    assert len(joulecast.runs("FAILED")) == 1


@pytest.mark.parametrize(
    ("line", "cause"), [("math.sqrt(-1)", "ValueError"), ("sys.exit('bye')", "SystemExit")]
)
def test_a_broken_plugin_is_named_with_its_line(joulecast, line, cause):
    Path("bad.py").write_text(f"import math, sys\n{line}\n")
    status, _, err = joulecast("run", "study.yaml", "--plugin", "bad.py")
    assert status == 2
    assert f"bad.py, line 2 failed: {cause}" in err


@pytest.mark.parametrize(
    "words", [["--help"], ["run", "--help"], ["compare", "-h"], ["rerun", "-h"], ["ui", "-h"]]
)
def test_help_imports_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "joulecast", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "usage: joulecast" in done.stdout
    assert not re.search(r"\| +(numpy|pandas|pydantic|hydra|mlflow|rich)$", done.stderr, re.MULTILINE)


def test_a_tuned_run_logs_the_values_that_it_used_and_both_errors(joulecast):
    tuned = ["study.yaml", "target=energy", "forecaster=svr", "tuner=random", "tuner.evaluations=8"]
    tuned += ["split.origins=2", "score_with=observed_drivers"]
    assert "2 runs ranked" in joulecast.ok("run", "-m", *tuned, "seed=0,1", "-o", "out")
    for run in joulecast.runs():
        (folder,) = Path("out").glob(f"seed_{run.data.params['seed']}*")
        fitted = json.loads((folder / "fitted.json").read_text())
        (used,) = [each for each in fitted["series"] if each["series"] == "energy"]
        assert float(run.data.params["final_fit.C"]) == used["C"] != 1
        assert run.data.params["forecaster.C"] == "tuned"
        for each in fitted["backtests"]:
            assert float(run.data.params[f"backtest_from_{each['origin']}.C"]) == each["C"]
        assert [each["origin"] for each in fitted["backtests"]] == sorted(
            set(pd.read_csv(folder / "backtest.csv")["origin"])
        )
        assert all(each["C"] != 1 for each in fitted["backtests"])
        errors = pd.read_csv(folder / "accuracy.csv")["mape"][:2].tolist()
        logged = [run.data.metrics[f"mape_{basis}"] for basis in ("given_drivers", "true_forecast")]
        assert logged == pytest.approx(errors)
    joulecast.ok("compare", "-o", "ranked.csv")
    assert pd.read_csv("ranked.csv")["seeds"].tolist() == [2]  # the tuned values do not split the seeds
