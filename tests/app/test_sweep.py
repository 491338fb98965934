import hashlib
import html
import os
import re
import shlex
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from mlflow.utils.file_utils import local_file_uri_to_path

from joulecast.app import job
from joulecast.app.cli import main
from joulecast.studies.config.options import Library

PLUGIN = ("--plugin", "my_models.py")
JOBLIB = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")


def planned(joulecast, *words):
    return joulecast.ok("run", "--dry-run", *words).splitlines()[:-1]


def test_jobs_are_grouped_named_and_ranked(joulecast):
    out = joulecast.ok("run", "-m", "study.yaml", "forecaster=naive,drift", "seed=range(2)", "-o", "out")
    (parent,), runs = joulecast.runs(sweeps=True), joulecast.runs()
    assert parent.data.metrics == {}
    assert {run.data.tags["mlflow.parentRunId"] for run in runs} == {parent.info.run_id}
    assert {run.info.run_name for run in runs} == {f"{f} seed={s}" for f in ("naive", "drift") for s in "01"}
    assert out.index("drift") < out.index("naive")
    assert pd.read_csv("out/ranking.csv")[["forecaster", "seeds"]].values.tolist() == [
        ["drift", 2],
        ["naive", 2],
    ]


def children(joulecast, parent):
    return [run for run in joulecast.runs() if run.data.tags["mlflow.parentRunId"] == parent.info.run_id]


def artifacts(joulecast, run):
    return {each.path for each in joulecast.client.list_artifacts(run.info.run_id)}


def test_the_leader_gets_its_report_and_the_sweeps_page_names_it_with_its_cautions(joulecast):
    assert main(["run", "-m", "study.yaml", "forecaster=naive,drift", "horizon=40", "-o", "out"]) == 0
    (parent,), runs = joulecast.runs(sweeps=True), {run.info.run_name: run for run in joulecast.runs()}
    assert len(children(joulecast, parent)) == 2
    assert sorted(path.parent.name[:5] for path in Path("out").rglob("report.html")) == ["drift", "repor"]
    assert len(list(Path("out").glob("naive*/figures/*.png"))) == 1
    assert [name for name, run in runs.items() if "report.html" in artifacts(joulecast, run)] == ["drift"]
    assert parent.data.tags["joulecast.leader_run"] == runs["drift"].info.run_id
    for name, run in runs.items():
        (summary,) = Path("out").glob(f"{name}*/summary.txt")
        cautions = re.findall("^Caution: (.*)", summary.read_text(), re.MULTILINE)
        assert run.data.tags["joulecast.cautions"].splitlines() == cautions != []
        pages = (run, parent) if name == "drift" else (run,)
        assert all(cautions[0] in html.unescape(page.data.tags["mlflow.note.content"]) for page in pages)


def test_more_formats_go_to_the_runs_that_a_sweep_has(joulecast):
    for formats in ("none", "workbook", "workbook"):
        out = joulecast.ok("run", "-m", "study.yaml", "seed=0,1", "-o", "out", "--formats", formats)
    assert "0 to run" in out
    assert len(list(Path("out").rglob("results.xlsx"))) == 2 + 1  # and the sweep's own
    assert ["results.xlsx" in artifacts(joulecast, run) for run in joulecast.runs()] == [True, True]


def test_a_widened_sweep_has_all_its_runs_and_outlives_the_old_one(joulecast):
    joulecast.ok("run", "-m", "study.yaml", "forecaster=naive,drift")
    (old,), first = (
        joulecast.runs(sweeps=True),
        {run.data.params["forecaster"]: run for run in joulecast.runs()},
    )
    assert "2 already done, 1 to run" in joulecast.ok(
        "run", "-m", "study.yaml", "forecaster=naive,drift,grey"
    )
    for run in (old, *first.values()):
        joulecast.client.delete_run(run.info.run_id)
        shutil.rmtree(local_file_uri_to_path(run.info.artifact_uri))
    (new,) = joulecast.runs(sweeps=True)
    runs = {run.info.run_name: run for run in children(joulecast, new)}
    assert set(runs) == {"naive", "drift", "grey"}
    assert (runs["drift"].data.params, repr(runs["drift"].data.metrics)) == (
        first["drift"].data.params,
        repr(first["drift"].data.metrics),
    )
    assert len(joulecast.client.get_metric_history(runs["drift"].info.run_id, "mape_by_horizon")) == 2
    assert "3 runs ranked" in joulecast.ok("compare", new.info.run_id)
    assert "numbers match" in joulecast.ok("rerun", runs["drift"].info.run_id)


def test_jobs_that_cannot_differ_run_once(joulecast):
    names = planned(joulecast, "-m", "study.yaml", "forecaster=arima,svr", "tuner=iwoa,woa,pso,gwo,bat")
    assert len(names) == 6
    assert sum("arima" in name for name in names) == 1


def test_a_setting_goes_to_the_options_that_have_it(joulecast):
    names = planned(joulecast, "-m", "study.yaml", "forecaster=drift,svr", "forecaster.kernel=linear,rbf")
    assert names == ["drift", *(f"svr forecaster.kernel={k}" for k in ("linear", "rbf"))]
    assert joulecast("run", "-m", "study.yaml", "forecaster=drift,naive", "forecaster.kernel=rbf").status == 2


def test_a_study_sweeps_itself_and_the_command_line_still_wins(joulecast):
    Path("ablation.yaml").write_text(
        "extends: study.yaml\n"
        "sweep:\n"
        "  variants: {plain: {}, 核: {forecaster: svr, forecaster.kernel: rbf}}\n"
        "  seed: range(2)\n"
    )
    assert planned(joulecast, "ablation.yaml") == ["plain seed=0", "plain seed=1", "核 seed=0", "核 seed=1"]
    assert planned(joulecast, "ablation.yaml", "seed=5") == ["plain", "核"]
    assert planned(joulecast, "ablation.yaml", "forecaster=naive") == ["seed=0", "seed=1"]
    assert "kernel: rbf" in joulecast.ok("run", "--dry-run", "ablation.yaml", "variant=核", "seed=0")


def test_a_study_fixes_what_the_one_it_extends_would_sweep(joulecast):
    Path("a.yaml").write_text("extends: study.yaml\nsweep: {forecaster: [naive, drift], seed: [0, 1]}")
    Path("b.yaml").write_text("extends: a.yaml\nforecaster: grey")
    assert planned(joulecast, "b.yaml") == ["seed=0", "seed=1"]
    assert "name: grey" in joulecast.ok("run", "--dry-run", "b.yaml", "seed=0")


@pytest.mark.parametrize("sweep", [[], ["-m"]])
def test_the_recorded_command_repeats_the_run(joulecast, sweep):
    Path("my code").mkdir()
    Path("my_models.py").rename("my code/a.py")
    joulecast.ok("run", *sweep, "study.yaml", "--plugin", "my code/a.py", "forecaster=mine", "-o", "a b")
    joulecast.ok(*shlex.split(joulecast.runs()[0].data.tags["joulecast.command"])[1:])
    first, second = joulecast.runs()
    assert (first.data.params, first.data.metrics["mape"]) == (
        second.data.params,
        second.data.metrics["mape"],
    )


def test_glob_covers_a_group(joulecast):
    names = planned(joulecast, "-m", "study.yaml", "forecaster=svr", "tuner=glob(*woa)")
    assert names == ["iwoa", "woa"]


@pytest.mark.parametrize("experiment", Library().experiments)
def test_every_shipped_experiment_plans(joulecast, experiment):
    assert planned(joulecast, "-m", f"experiment={experiment}")


def test_screening_changes_the_svr_in_its_ablation(joulecast):
    joulecast.ok("run", "experiment=svr_ablation", "variant=with_co2", "tuner=none", "-o", "out")
    assert pd.read_csv("out/ranking.csv")["rank"].tolist() == [1, 2]


def test_a_plugin_is_swept_against_ours_with_the_same_results_on_any_launcher(joulecast, monkeypatch):
    sweep = [
        "run",
        "-m",
        "study.yaml",
        *PLUGIN,
        "forecaster=drift,mine",
        "tuner=random,corners",
        "tuner.evaluations=8",
    ]
    launchers = {"one": (), "several": JOBLIB, "submitit": ("hydra/launcher=submitit_local",)}
    files = {}
    for name, launcher in launchers.items():
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path(f'{name}.db').absolute()}")
        Path(f"{name}.db").write_bytes(Path("mlruns/mlflow.db").read_bytes())
        joulecast.ok(*sweep, *launcher, "-o", name)
        files[name] = {path.relative_to(name): path.read_bytes() for path in Path(name).glob("[dm]*/*")}
        digests = [run.data.tags["joulecast.plugin.0"] for run in joulecast.runs()]
        assert digests == [hashlib.sha256(Path("my_models.py").read_bytes()).hexdigest()] * 3
    assert files["one"] == files["several"] == files["submitit"] != {}


def test_a_failing_job_is_recorded_and_the_others_finish(joulecast):
    sweep = ["run", "-m", "study.yaml", *PLUGIN, "forecaster=broken,drift,naive"]
    status, out, err = joulecast(*sweep)
    assert status == 1
    assert "broken: RuntimeError: no luck" in err
    assert "2 runs ranked" in out
    (failed,) = joulecast.runs("FAILED")
    assert [each.path for each in joulecast.client.list_artifacts(failed.info.run_id)] == ["traceback.txt"]
    assert "2 already done, 1 to run" in joulecast(*sweep).out


def test_a_job_with_bad_settings_gives_status_2(joulecast):
    status, _, err = joulecast("run", "-m", "study.yaml", "split=holdout", "split.last_year=1990,2015")
    assert (status, len(joulecast.runs()), len(joulecast.runs("FAILED"))) == (2, 1, 1)
    assert "split.last_year=1990" in err


@pytest.mark.parametrize("launcher", [JOBLIB, ("hydra/launcher=submitit_local",)])
def test_a_worker_that_dies_fails_only_its_own_job(joulecast, launcher, monkeypatch):
    monkeypatch.setattr("submitit.Job._results_timeout_s", 1)  # how long it hopes for a dead job's result
    status, _, err = joulecast("run", "-m", "study.yaml", *PLUGIN, "forecaster=fatal,slow,naive", *launcher)
    assert status == 1
    assert "fatal: " in err
    assert {run.data.params["forecaster"] for run in joulecast.runs()} == {"slow", "naive"}


def test_only_what_is_missing_runs_again(joulecast, monkeypatch):
    def newly_run(*words):
        computed.clear()
        joulecast.ok("run", "-m", "study.yaml", *words)
        return len(computed)

    computed, compute = [], job.Job.compute
    monkeypatch.setattr(job.Job, "compute", lambda self: computed.append(self) or compute(self))

    assert [newly_run("seed=0,1"), newly_run("seed=0,1"), newly_run("seed=0,1,2")] == [2, 0, 1]
    assert len(list(Path("results").glob("*/seed_0*/forecast.csv"))) == 2  # each sweep's folder is whole
    assert "3 runs ranked" in joulecast.ok("compare", joulecast.runs(sweeps=True)[-1].info.run_id)
    assert newly_run("horizon=3") == 1
    Path("table.csv").write_text(Path("table.csv").read_text() + "2024,220,400\n")
    assert newly_run() == 1
    assert newly_run(*PLUGIN) == 1
    upgraded = job.versions() | {"numpy": "99"}
    monkeypatch.setattr(job, "versions", lambda: upgraded)
    assert [newly_run(), newly_run()] == [1, 0]


@pytest.mark.parametrize(
    ("stop", "status", "launcher"),
    [(signal.SIGINT, 130, JOBLIB), (signal.SIGTERM, 143, ()), (signal.SIGKILL, -9, JOBLIB)],
)
def test_a_stopped_sweep_resumes(joulecast, stop, status, launcher):
    sweep = ["run", "-m", "study.yaml", *PLUGIN, "forecaster=drift,naive,stuck", *launcher]
    Path("hold").touch()
    process = joulecast.start(*sweep)
    joulecast.wait_until(lambda: Path("worker").exists() and joulecast.finished_so_far() == 2)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal signals the whole group
    _, err = process.communicate(timeout=120)  # the pipes close only when the workers have gone too
    assert process.returncode == status
    if stop != signal.SIGKILL:
        assert err == "joulecast: Stopped. 2 of 3 jobs are done; the same command runs the rest.\n"
        assert len(joulecast.runs("KILLED", sweeps=True)) == 1
    assert "2 runs ranked" in joulecast.ok("compare")
    Path("hold").unlink()
    assert "2 already done, 1 to run" in joulecast.ok(*sweep[: len(sweep) - len(launcher)])
    assert (len(joulecast.runs()), len(joulecast.runs(sweeps=True))) == (3, 1)


def test_a_worker_that_had_no_job_ends_with_a_sweep_that_is_killed(joulecast):
    Path("hold").touch()
    process = joulecast.start("run", "-m", "study.yaml", *PLUGIN, "forecaster=stuck", *JOBLIB)
    joulecast.wait_until(Path("worker").exists)
    process.kill()
    process.communicate(timeout=60)  # the pipes close only when the workers have gone too
    assert process.returncode == -signal.SIGKILL


def test_an_edited_ranking_is_never_replaced(joulecast):
    sweep = ("run", "-m", "study.yaml", "forecaster=naive,drift", "-o", "out")
    joulecast.ok(*sweep)
    Path("out/ranking.csv").write_text("my notes")
    refused = joulecast(*sweep)
    assert (refused.status, "ranking.csv" in refused.err) == (2, True)
    assert Path("out/ranking.csv").read_text() == "my notes"
