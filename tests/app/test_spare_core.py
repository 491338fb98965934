import os
import signal
import time

import psutil
import pytest

from joulecast.app import spare_core
from joulecast.app.spare_core import SpareCore


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(spare_core, "_cores", lambda: 2)


def squared(number):
    time.sleep(0.01)
    return number**2, os.getpid()


def fatal_to_a_worker(pair):
    number, leader = pair
    return number if os.getpid() == leader else os._exit(1)


def test_results_keep_their_order_whoever_works_them_out():
    with SpareCore() as core:
        squares, workers = zip(*core.map(squared, range(30)), strict=True)
    assert squares == tuple(number * number for number in range(30))
    assert len(set(workers)) == 2


def test_a_worker_that_dies_loses_nothing():
    with SpareCore() as core:
        assert list(core.map(fatal_to_a_worker, [(n, os.getpid()) for n in range(9)])) == list(range(9))


def test_without_a_second_core_all_is_done_here(monkeypatch):
    monkeypatch.setattr(spare_core, "_cores", lambda: 1)
    with SpareCore() as core:
        assert list(core.map(squared, [2, 3])) == [(4, os.getpid()), (9, os.getpid())]
        assert core.call(os.getpid) == os.getpid()


def test_a_refusal_stops_the_worker_in_the_middle_of_its_work():
    with pytest.raises(ValueError, match="refused"), SpareCore() as core:
        worker = core.call(os.getpid)
        core.start(time.sleep, 3600)
        raise ValueError("refused")
    assert not psutil.pid_exists(worker)


class StopsItsSender:
    def __reduce__(self):
        signal.raise_signal(signal.SIGTERM)
        return str, ("whole",)


def test_a_worker_that_is_stopped_as_it_sends_a_result_sends_it_whole_and_starts_no_more():
    with SpareCore() as core:
        sent = core.start(StopsItsSender)
        assert core.call(os.getpid) == os.getpid()
        assert sent.result() == "whole"


def test_a_real_fault_is_raised():
    with SpareCore() as core, pytest.raises(ValueError, match="one"):
        list(core.map(int, ["one", *"23456"]))
