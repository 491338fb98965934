import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from joulecast.app import spare_cores
from joulecast.app.spare_cores import SpareCores


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(spare_cores, "_cores", lambda: 2)


def squared(number):
    time.sleep(0.01)
    return number**2, os.getpid()


def fatal_to_a_worker(pair):
    number, leader = pair
    return number if os.getpid() == leader else os._exit(1)


def test_results_keep_their_order_whoever_works_them_out():
    waited = []
    with SpareCores(meanwhile=lambda: waited.append(True)) as cores:
        squares, workers = zip(*cores.map(squared, range(30)), strict=True)
    assert squares == tuple(number * number for number in range(30))
    assert len(set(workers)) == 2
    assert waited == [True]


def test_a_worker_that_dies_loses_nothing():
    with SpareCores(meanwhile=lambda: time.sleep(0.1)) as cores:
        assert list(cores.map(fatal_to_a_worker, [(n, os.getpid()) for n in range(9)])) == list(range(9))


def test_a_real_fault_is_raised():
    with SpareCores(meanwhile=list) as cores, pytest.raises(ValueError, match="one"):
        list(cores.map(int, ["one", *"23456"]))


def test_workers_end_with_a_run_that_is_killed():
    script = """
import time
from joulecast.app import spare_cores
spare_cores._cores = lambda: 2
with spare_cores.SpareCores(list) as cores:
    results = cores.map(time.sleep, [60] * 6)
    print(flush=True)
    list(results)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        assert psutil.Process(run.pid).children()
        run.send_signal(signal.SIGKILL)
        assert run.communicate(timeout=30)[0] == b""  # the pipe closes once no worker holds it
