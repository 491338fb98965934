import os
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

KILLED_IN_A_MIGRATION = """
import os, sqlalchemy
from joulecast.app.store import Store

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if "ALTER TABLE" in statement:
        os.kill(os.getpid(), 9)

Store()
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
    processes = [joulecast.start("run", "study.yaml", f"seed={seed}") for seed in range(8)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 8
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
    monkeypatch.setattr("joulecast.app.store.KNOCK", 0.05)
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
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("joulecast.app.store.Store.attach", interrupted)
    assert joulecast("run", "study.yaml").status == 130
    assert [len(joulecast.runs(status)) for status in ("RUNNING", "KILLED")] == [0, 1]
    monkeypatch.setattr("joulecast.app.job.Job.save", interrupted)
    assert joulecast("run", "study.yaml").status == 130
    assert len(list(Path("results").iterdir())) == 1


def test_a_shared_server_takes_sweeps_comparisons_and_reruns(joulecast, monkeypatch):
    port = free_port()
    shutil.copytree("mlruns", "server")
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", "sqlite:///mlflow.db"]
    server = subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port), "--workers", "1"],
        cwd="server",
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    joulecast.processes.append(server)
    shutil.rmtree("mlruns")
    joulecast.wait_until(lambda: fetch(f"http://127.0.0.1:{port}/health"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    assert joulecast("run", "-m", "study.yaml", "forecaster=naive,drift")[::2] == (0, "")
    shutil.rmtree("results")
    assert "The leader, drift" in joulecast.ok("compare", "study")
    assert "numbers match" in joulecast.ok("rerun", joulecast.runs()[0].info.run_id[:8])
    assert f"open http://127.0.0.1:{port}" in joulecast.ok("ui")
    assert not Path("mlruns").exists()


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
    check = "import joulecast.app.store, mlflow.telemetry.utils as u; print(u.is_telemetry_disabled())"
    bare = {key: os.environ[key] for key in ("PATH", "HOME", "PYTHONPATH") if key in os.environ}
    assert subprocess.check_output([sys.executable, "-c", check], env=bare, text=True) == "True\n"
