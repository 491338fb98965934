import os
import re
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

import mlflow
import pandas as pd
import pytest
import yaml
from mlflow.exceptions import MlflowException

from joulecast.app import single
from joulecast.app.tracking import location
from joulecast.app.tracking.record import command_line

KILLED_IN_A_MIGRATION = """
import os, sqlalchemy
from joulecast.app.tracking.store import Store

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if "ALTER TABLE" in statement:
        os.kill(os.getpid(), 9)

Store()
"""
# Forked after the imports, so that they all reach the store at the same moment.
EIGHT_AT_ONCE = """
import multiprocessing, sys
from joulecast.app import cli, single
from joulecast.app.tracking import store
import mlflow.store.tracking.sqlalchemy_store

def run(seed):
    sys.exit(cli.main(["run", "study.yaml", f"seed={seed}", "--formats", "none"]))

processes = [multiprocessing.get_context("fork").Process(target=run, args=[seed]) for seed in range(8)]
for process in processes:
    process.start()
print([process.join() or process.exitcode for process in processes])
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fetch(url):
    with suppress(OSError):
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read().decode()
    return ""


def test_eight_processes_start_on_an_empty_store(joulecast):
    shutil.rmtree("mlruns")
    done = subprocess.run([sys.executable, "-c", EIGHT_AT_ONCE], capture_output=True, text=True, check=True)
    assert (done.stderr, done.stdout.splitlines()[-1]) == ("", str([0] * 8))
    assert len(joulecast.runs()) == len(list(Path("results").iterdir())) == 8


def test_a_kill_during_creation_leaves_the_store_usable(joulecast):
    shutil.rmtree("mlruns")
    assert (
        subprocess.run([sys.executable, "-c", KILLED_IN_A_MIGRATION], check=False).returncode
        == -signal.SIGKILL
    )
    assert "Tracked as run" in joulecast.ok("run", "study.yaml")
    assert len(joulecast.runs()) == 1


def test_moving_the_folder_keeps_the_artifacts(joulecast, monkeypatch):
    joulecast.start("run", "-m", "study.yaml").communicate()  # MLflow remembers paths within a process
    old, new = Path.cwd(), Path.cwd().with_name("新 folder?%20#")
    old.rename(new)
    monkeypatch.chdir(new)
    assert "numbers match" in joulecast.ok("rerun", joulecast.runs()[0].info.run_id)
    assert "1 already done" in joulecast.ok("run", "-m", "study.yaml")
    assert all(joulecast.client.list_artifacts(run.info.run_id) for run in joulecast.runs())
    assert [path.name for path in new.parent.iterdir()] == [new.name]


def test_an_experiment_deleted_in_the_ui_starts_afresh(joulecast):
    joulecast.ok("run", "study.yaml")
    joulecast.client.delete_experiment(joulecast.runs()[0].info.experiment_id)
    assert "Tracked as run" in joulecast.ok("run", "study.yaml")
    assert len(joulecast.runs()) == 1


def test_a_damaged_store_loses_no_results(joulecast):
    Path("mlruns/mlflow.db").write_text("not a database" * 100)
    status, _, err = joulecast("run", "study.yaml", "-o", "out")
    assert (status, joulecast("compare").status) == (0, 2)
    assert "not a database" in err
    assert "safe in out" in err


def test_results_survive_a_server_that_is_down_and_are_tracked_later(joulecast, monkeypatch):
    sweep = ["run", "-m", "study.yaml", "seed=0,1", "-o", "many"]
    with monkeypatch.context() as patch, socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # ours, and not listening
        patch.setenv("MLFLOW_TRACKING_URI", f"http://ann:secret@127.0.0.1:{reserved.getsockname()[1]}")
        patch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        single, swept, compared = (
            joulecast("run", "study.yaml", "-o", "one"),
            joulecast(*sweep),
            joulecast("compare"),
        )
    assert (single.status, swept.status, compared.status) == (0, 0, 2)
    assert "does not answer" in single.err
    assert "safe in one" in single.err
    assert "safe in many" in swept.err
    assert "2 runs ranked" in swept.out
    assert "secret" not in str([single, swept, compared])
    assert joulecast.metrics("one")["mape"] > 0
    assert "2 already done, 0 to run" in joulecast.ok(*sweep)
    assert len(joulecast.runs()) == 2


def test_a_server_that_never_answers_is_given_up_at_the_first_knock(joulecast, monkeypatch):
    monkeypatch.setattr("joulecast.app.tracking.store.KNOCK", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "does not answer" in joulecast("run", "study.yaml").err
        silent.setblocking(False)
        requests = []
        with suppress(BlockingIOError):
            while True:
                with silent.accept()[0] as connection:
                    requests.append(connection.recv(11))
    assert set(requests) <= {b"GET /health"}


def test_ctrl_c_leaves_no_run_running_and_no_empty_folder(joulecast, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("joulecast.app.tracking.store.Store.attach", interrupted)
    assert joulecast("run", "study.yaml").status == 130
    assert [len(joulecast.runs(status)) for status in ("RUNNING", "KILLED")] == [0, 1]
    monkeypatch.setattr("joulecast.app.job.Job.save", interrupted)
    assert joulecast("run", "study.yaml").status == 130
    assert len(list(Path("results").iterdir())) == 1


SLOW_STORE = """\
import pathlib, time
from joulecast.app.tracking.store import Store
Store.attach = lambda *_: (pathlib.Path("attaching").touch(), time.sleep(600))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker has the plugin's slow store")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_the_worker_tracks_leaves_no_run_running(joulecast, stop):
    Path("slow_store.py").write_text(SLOW_STORE)
    run = joulecast.start("run", "study.yaml", "--plugin", "slow_store.py", "--output", "out")
    joulecast.wait_until(Path("attaching").exists)
    os.killpg(run.pid, stop)
    assert run.communicate()[1] == "joulecast: Stopped.\n"
    assert run.returncode == 128 + stop
    assert [len(joulecast.runs(status)) for status in ("RUNNING", "KILLED")] == [0, 1]
    assert Path("out", "forecast.csv").exists()


@pytest.fixture(scope="module")
def address(tmp_path_factory, empty_store):
    """That of a real MLflow server on loopback."""
    port, home = free_port(), tmp_path_factory.mktemp("server")
    shutil.copy(empty_store / "mlflow.db", home)
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", "sqlite:///mlflow.db"]
    process = subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port), "--workers", "1"],
        cwd=home,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    yield f"http://127.0.0.1:{port}"
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture
def server(joulecast, monkeypatch, address):
    """The project tracks its runs there, and leaves none behind."""
    shutil.rmtree("mlruns")
    joulecast.wait_until(lambda: fetch(f"{address}/health"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
    yield address
    for experiment in joulecast.client.search_experiments(filter_string="name != 'Default'"):
        joulecast.client.delete_experiment(experiment.experiment_id)


def test_a_shared_server_takes_sweeps_comparisons_and_reruns(joulecast, server):
    for options in ("drift,grey", "naive,drift"):
        assert joulecast("run", "-m", "study.yaml", f"forecaster={options}", "--log-model")[::2] == (0, "")
    drift = [run for run in joulecast.runs() if run.info.run_name == "drift"]
    model = mlflow.pyfunc.load_model(f"runs:/{drift[-1].info.run_id}/model")
    assert len(model.predict(pd.DataFrame())) == 4
    shutil.rmtree("results")
    assert "3 runs ranked" in joulecast.ok("compare", "study")
    assert "numbers match" in joulecast.ok("rerun", joulecast.runs()[0].info.run_id[:8])
    assert f"open {server}" in joulecast.ok("ui")
    assert not Path("mlruns").exists()
    assert "unit" in model.metadata.get_input_schema().input_names()


def test_a_server_gets_each_tuners_convergence_and_the_sweep_overlays_them(joulecast, server):
    tuned = ["target=energy", "forecaster=svr", "tuner=iwoa,optuna", "tuner.evaluations=31", "split=holdout"]
    joulecast.ok("run", "-m", "study.yaml", *tuned, "-o", "out")
    overlay = pd.read_csv("out/report/search.csv", index_col="evaluation")
    assert set(overlay) == {"iwoa", "optuna"}
    for run in joulecast.runs():
        points = joulecast.client.get_metric_history(run.info.run_id, "best_validation_error")
        curve = {point.step: point.value for point in points}
        assert curve == pytest.approx(overlay[run.info.run_name].to_dict())
        assert len({point.timestamp for point in points}) == 31  # or the UI draws one upright line
        assert sorted(curve) == list(range(1, 32))
        assert run.data.params["final_fit.C"] != run.data.params["backtest_from_2016.C"]
        assert "search.csv" in {each.path for each in joulecast.client.list_artifacts(run.info.run_id)}


def test_a_repeated_sweep_keeps_the_users_note_and_its_report(joulecast, server):
    def note():
        return joulecast.client.get_run(parent).data.tags["mlflow.note.content"]

    Path("broken.py").write_text(
        "import pathlib, joulecast\n"
        "def flaky(values, horizon):\n"
        "    pathlib.Path('mended').read_text()\n"
        "    return [values[-1]] * horizon\n"
        "joulecast.register('flaky', flaky)"
    )
    sweep = ["run", "-m", "study.yaml", "--plugin", "broken.py", "forecaster=drift,flaky", "-o", "out"]
    assert joulecast(*sweep, "--formats", "latex").status == 1
    parent = joulecast.runs("FAILED", sweeps=True)[0].info.run_id
    assert note().startswith("**Failed:** flaky: FileNotFoundError")
    joulecast.client.set_tag(parent, "mlflow.note.content", f"For table 3.\n\n{note()}\n\nAsk the editor.")
    Path("mended").touch()
    joulecast.ok(*sweep)
    assert re.fullmatch(r"For table 3\.\n\nThe leader is drift.*\n\nAsk the editor\.", note(), re.DOTALL)
    assert "flaky" in Path("out/report/latex/ranking.tex").read_text()
    joulecast.client.set_tag(parent, "mlflow.note.content", "All mine.")
    joulecast.ok(*sweep)
    assert note() == "All mine."


def test_mlflows_variables_choose_the_experiment(joulecast, server, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "paper")
    for _ in range(2):
        out = joulecast.ok("run", "-m", "study.yaml", "forecaster=drift,naive")
    assert "0 to run" in out
    monkeypatch.delenv("MLFLOW_EXPERIMENT_NAME")
    paper = joulecast.client.get_experiment_by_name("paper").experiment_id
    monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", paper)
    joulecast.ok("run", "study.yaml", "forecaster=grey")
    assert [run.info.experiment_id for run in joulecast.runs()] == [paper] * 3
    assert all("3 runs ranked" in joulecast.ok("compare", name) for name in ("paper", "study"))


def test_the_ui_serves_this_store_and_stops_cleanly(joulecast):
    joulecast.ok("run", "study.yaml")
    port = free_port()
    ui = joulecast.start("ui", "--port", str(port))
    url = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get-by-name?experiment_name=study"
    joulecast.wait_until(lambda: ui.poll() is not None or fetch(url))
    assert "mlruns/artifacts" in fetch(url)
    assert "in use" in joulecast("ui", "--port", str(port)).err
    ui.terminate()
    ui.communicate(timeout=120)
    assert ui.returncode == 0
    joulecast.wait_until(lambda: not fetch(url))


def test_mlflow_finds_its_telemetry_off():
    """MLflow turns it off by itself under pytest and in CI, so those signs are hidden from it."""
    check = (
        "import joulecast.app.tracking.store, mlflow.telemetry.utils as u; print(u.is_telemetry_disabled())"
    )
    bare = {key: os.environ[key] for key in ("PATH", "HOME", "PYTHONPATH") if key in os.environ}
    assert subprocess.check_output([sys.executable, "-c", check], env=bare, text=True) == "True\n"


def test_plain_mlflow_finds_the_runs_and_a_users_own_database_is_left_alone(joulecast):
    Path("mlflow.db").write_bytes(b"mine")
    joulecast.ok("run", "study.yaml")
    assert Path("mlflow.db").read_bytes() == b"mine"
    Path("mlflow.db").unlink()
    joulecast.ok("run", "study.yaml")
    assert len(mlflow.search_runs(experiment_names=["study"])) == 2
    assert not Path("mlflow.db").readlink().is_absolute()


def test_naming_the_link_names_the_store(joulecast, monkeypatch):
    joulecast.ok("run", "study.yaml")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///mlflow.db")
    assert location.database() == Path("mlruns/mlflow.db").absolute()


def test_a_run_is_tracked_with_its_own_files_when_another_takes_its_folder(joulecast, monkeypatch):
    def overtaken(*_):
        monkeypatch.setattr(single, "show", lambda *_: None)
        joulecast.ok("run", "study.yaml", "seed=2", "-o", "out")

    monkeypatch.setattr(single, "show", overtaken)
    joulecast.ok("run", "study.yaml", "seed=1", "-o", "out")
    stored = [joulecast.client.download_artifacts(run.info.run_id, "config.yaml") for run in joulecast.runs()]
    seeds = [str(yaml.safe_load(Path(file).read_text())["seed"]) for file in stored]
    assert seeds == [run.data.params["seed"] for run in joulecast.runs()] == ["1", "2"]


def test_losing_the_race_to_register_a_dataset_loses_no_run(joulecast, monkeypatch):
    real = mlflow.MlflowClient.log_inputs

    def beaten(*_):
        monkeypatch.setattr(mlflow.MlflowClient, "log_inputs", real)
        raise MlflowException("UNIQUE constraint failed: datasets.experiment_id")

    monkeypatch.setattr(mlflow.MlflowClient, "log_inputs", beaten)
    joulecast.ok("run", "study.yaml")
    assert len(joulecast.runs()[0].inputs.dataset_inputs) == 1


def test_large_files_that_restate_others_stay_out_of_the_store(joulecast, monkeypatch):
    monkeypatch.setattr("joulecast.app.tracking.store.LARGE", 10)
    joulecast.ok("run", "study.yaml", "--formats", "workbook,iamc", "-o", "out")
    (run,) = joulecast.runs()
    stored = {each.path for each in joulecast.client.list_artifacts(run.info.run_id)}
    assert {path.name for path in Path("out").glob("[!.]*")} - stored == {
        "results.xlsx",
        "iamc.csv",
        "history.csv",
    }
    assert "numbers match" in joulecast.ok("rerun", run.info.run_id)


def command(*words, through=(), **environment):
    done = subprocess.run(
        [*through, sys.executable, "-m", "joulecast", *words],
        capture_output=True,
        env=os.environ | environment,
    )
    return done.returncode, done.stdout.decode("cp1252"), done.stderr.decode("cp1252")


@pytest.mark.skipif(not shutil.which("setpriv"), reason="permissions must bind root too")
def test_a_read_only_project_is_compared_even_after_a_move_and_a_run_in_it_is_refused(joulecast, monkeypatch):
    pd.read_csv("table.csv").to_csv("能源.csv", index=False)
    joulecast.ok("run", "-m", "能源.csv", "forecaster=naive,drift")
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("archive")))
    subprocess.run(["chmod", "-R", "a-w", "."], check=True)
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    compared = command("compare", through=bound, PYTHONIOENCODING="cp1252")
    refused = command("run", "study.yaml", through=bound)
    subprocess.run(["chmod", "-R", "u+w", "."], check=True)
    assert (compared[0], "The leader, drift" in compared[1]) == (0, True), compared
    assert (refused[0], len(refused[2].splitlines())) == (2, 1), refused


@pytest.mark.parametrize("words", ["--formats workbook", "-m --formats workbook"])
def test_a_limit_on_the_size_of_files_is_named(joulecast, words):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        status, _, err = joulecast("run", "study.yaml", *words.split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (status, "ulimit" in err) == (2, True), err
    assert not list(Path().rglob("forecast.csv"))


def test_a_narrow_code_page_stops_no_output(joulecast):
    status, out, _ = command("run", "study.yaml", "title=能源", "--cfg", "job", PYTHONIOENCODING="cp1252")
    assert (status, "\\u80fd\\u6e90" in out) == (0, True)


def test_the_command_is_quoted_for_windows():
    words = ["run", r"C:\my data\a.csv", "seed=1,2", "dir (1)\\", 'a"b', "", r"b\c.csv", "forecaster=svr"]
    expected = r'run "C:\my data\a.csv" "seed=1,2" "dir (1)\\" "a\"b" "" b\c.csv forecaster=svr'
    assert command_line(words, windows=True) == expected


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 39), reason="earlier ones resolve a link otherwise")
def test_plain_mlflow_starts_afresh_once_the_store_is_deleted(joulecast, empty_store):
    Path("mlflow.db").symlink_to("mlruns/mlflow.db")  # as earlier releases made it
    joulecast.ok("run", "study.yaml")
    shutil.rmtree("mlruns")
    script = "import mlflow; mlflow.start_run(); print(len(mlflow.search_runs(search_all_experiments=True)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=90) == "1\n"
    shutil.copytree(empty_store, "mlruns", dirs_exist_ok=True)
    assert "another database" in joulecast("run", "study.yaml").err
    with closing(sqlite3.connect("mlflow.db")) as hers:
        assert hers.execute("SELECT experiment_id FROM runs").fetchall() == [(0,)]


def test_the_empty_database_of_an_earlier_mlflow_ui_hides_no_runs(joulecast, empty_store):
    shutil.copy(empty_store / "mlflow.db", "mlflow.db")
    assert "restart it" in joulecast("run", "study.yaml").err
    assert Path("mlflow.db").samefile("mlruns/mlflow.db")
    assert joulecast("run", "study.yaml").err == ""
