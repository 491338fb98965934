"""Worker processes that end with the process that started them."""

import os
import signal
import threading
import time
from contextlib import suppress
from functools import cache

import psutil


@cache
def end_with(leader: int) -> None:
    """Makes this worker leave Ctrl-C to the process `leader`, and end with it even if that is killed.

    Give it to a pool as its initializer. Sent as a task, it would never reach an idle worker, nor one whose
    leader is killed at once.
    """

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):  # not os.getppid, which never changes on Windows
            process = psutil.Process(leader)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
