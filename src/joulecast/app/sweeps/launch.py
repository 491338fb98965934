"""Jobs handed to one of Hydra's launchers, and followed until each has an outcome."""

import os
import shutil
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from hydra.types import HydraContext
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from joulecast.app.job import Job, now
from joulecast.app.sweeps.worker import Batches, Workplace
from joulecast.core.errors import InputError, unknown
from joulecast.core.processes import end_with
from joulecast.core.progress import steps
from joulecast.report.progress import progress_bar
from joulecast.studies.config.composition import hydra_config

LAUNCHERS = ("basic", "joblib", "submitit_local", "submitit_slurm")
BATCHES_PER_WORKER = 4  # enough to even out slow jobs
LARGEST_ARRAY = 1000  # SLURM's usual limit
POLL = 0.1  # seconds


class Launcher:
    def __init__(self, overrides: Sequence[str]) -> None:
        """Checks `hydra/launcher=...` and its settings."""
        names = [
            word.partition("=")[2] for word in overrides if word.lstrip("+").startswith("hydra/launcher=")
        ]
        self.name, self.overrides = names[-1] if names else "basic", overrides
        if self.name not in LAUNCHERS:
            raise unknown("launcher", self.name, LAUNCHERS)
        if self.name.startswith("submitit") and not find_spec("submitit"):
            raise InputError(f"{self.name} needs the cluster extra: pip install '.[cluster]' in the project.")
        if self.name == "submitit_slurm" and not shutil.which("sbatch"):
            raise InputError("SLURM's sbatch is not on this machine. Run from a login node, or use joblib.")
        self.most_batches = LARGEST_ARRAY if self.name == "submitit_slurm" else os.cpu_count() or 1
        self.settings = _settings(overrides) if overrides else {}
        if self.name == "joblib":
            workers = self.settings["n_jobs"]
            self.most_batches = BATCHES_PER_WORKER * (workers if workers > 0 else self.most_batches)

    def run(self, jobs: Sequence[Job], workplace: Workplace, on_end: Callable[[Job], None]) -> None:
        """Calls `on_end` once for each job, as soon as its outcome is in the workplace."""
        if self.name == "basic":
            with progress_bar():
                for job in steps(jobs, "Sweeping"):
                    workplace.execute(job)
                    on_end(job)
            return
        finished = threading.Event()
        watcher = threading.Thread(target=_watch, args=(jobs, workplace, on_end, finished))
        watcher.start()
        try:
            self._launch_with_retries(jobs, workplace)
        finally:
            finished.set()
            watcher.join()

    def _launch_with_retries(self, jobs: Sequence[Job], workplace: Workplace) -> None:
        """A worker that dies takes joblib's others with it, so the jobs in flight are retried one by one."""
        try:
            self._launch(jobs, workplace)
        except Exception as error:
            left = [job for job in jobs if not workplace.has_ended(job)]
            suspects = [job for job in left if workplace.has_begun(job)]
            reason = str(error).strip().partition("\n")[0][:300]
            if len(left) == len(jobs) and not suspects:
                raise InputError(f"{self.name} could not start the jobs: {reason}") from None
            for job in suspects:
                if self.name == "joblib" and len(jobs) > 1:
                    self._launch_with_retries([job], workplace)
                else:
                    death = f"Its process died. Was it out of memory or time? {reason}"
                    workplace.save_outcome(job, job.failed(RuntimeError(death), now()))
            if waiting := [job for job in left if job not in suspects]:
                self._launch_with_retries(waiting, workplace)

    def _launch(self, jobs: Sequence[Job], workplace: Workplace) -> None:
        count = min(len(jobs), self.most_batches)
        sweep_process = os.getpid() if self.name == "submitit_local" else None
        task = Batches(workplace, [jobs[at::count] for at in range(count)], sweep_process)
        logs = workplace.root / "logs" / time.strftime("%Y%m%d-%H%M%S")
        with hydra_config(self.overrides) as config, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="joblib")  # about the tasks that Ctrl-C cancels
            context = HydraContext(GlobalHydra.instance().config_loader(), Callback())  # type: ignore[arg-type]
            launcher: Any = Plugins.instance().instantiate_launcher(
                hydra_context=context, task_function=task, config=config
            )
            if self.name == "joblib":
                launcher.joblib |= {"initializer": end_with, "initargs": (os.getpid(),)}
            else:  # set here, so that Hydra never parses the path
                launcher.params["submitit_folder"] = str(logs / "%j")
            try:
                for returned in launcher.launch([[f"+batch={at}"] for at in range(count)], 0):
                    returned.return_value  # noqa: B018 - raises what the batch raised
            except Exception:
                self._wait_for_the_rest(logs)
                raise

    def _wait_for_the_rest(self, logs: Path) -> None:
        """Hydra's submitit launcher gives up at the first batch that dies, while the others still run."""
        for folder in logs.glob("[0-9]*"):
            if self.name == "submitit_local":  # a job's id is that of its process, a child of this one
                with suppress(ChildProcessError):
                    os.waitpid(int(folder.name), 0)
            else:
                from submitit import SlurmJob

                job: Any = SlurmJob(logs / "%j", folder.name)
                if job.paths.submitted_pickle.exists():
                    job.wait()


def _settings(overrides: Sequence[str]) -> Any:
    try:
        with hydra_config(overrides) as config:
            return OmegaConf.to_container(config.hydra.launcher, resolve=True)
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(
            f"{str(error).splitlines()[0].rstrip('.')}. Name a launcher and its own settings, "
            "as in hydra/launcher=joblib hydra.launcher.n_jobs=4."
        ) from None


def _watch(
    jobs: Sequence[Job], workplace: Workplace, on_end: Callable[[Job], None], finished: threading.Event
) -> None:
    waiting, ready = list(jobs), list[Job]()
    with progress_bar():
        for _ in steps(jobs, "Sweeping"):
            while not ready:
                last_look = finished.wait(POLL)
                ready = [job for job in waiting if workplace.has_ended(job)]
                if last_look and not ready:
                    return
            waiting.remove(job := ready.pop(0))
            on_end(job)
