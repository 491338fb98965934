"""No worker outlives a run that is killed. The run's pipe closes only once no worker holds it."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

SPARE_CORE_AT_WORK = """
import os
from joulecast.app import spare_core
spare_core._cores = lambda: 2
with spare_core.SpareCore() as core:
    assert core.call(os.getpid) != os.getpid()
    core.call(exec, f"import os, time; os.kill({os.getpid()}, 9); time.sleep(600)")
"""
SPARE_CORE_BEFORE_ITS_FIRST_TASK = """
import multiprocessing, os, signal
from joulecast.app import spare_core
spare_core._cores = lambda: 2
multiprocessing.set_start_method("fork")
os.register_at_fork(after_in_parent=lambda: os.kill(os.getpid(), signal.SIGKILL))
spare_core.SpareCore().__enter__()
"""
CONTEST = """
import os, signal, time, types
from joulecast.studies.contest.runs import in_parallel
run = os.getpid()
in_parallel([lambda: os.kill(run, signal.SIGKILL) or time.sleep(600)], types.SimpleNamespace(workers=2), "")
"""


@pytest.mark.parametrize(
    "script", [SPARE_CORE_AT_WORK, SPARE_CORE_BEFORE_ITS_FIRST_TASK, CONTEST], ids=["busy", "new", "contest"]
)
def test_workers_end_with_a_run_that_is_killed(script):
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, process_group=0) as run:
        try:
            assert run.communicate(timeout=60)[0] == b""
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode == -signal.SIGKILL
