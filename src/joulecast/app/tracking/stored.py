"""The files of an earlier run, from the store or from its result folder."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from joulecast.app.tracking.record import INPUT, NOTES
from joulecast.app.tracking.tracker import reading
from joulecast.core.errors import InputError
from joulecast.data.stored import table_from_csv
from joulecast.report.destination import recover, write_files, written
from joulecast.studies.config.saved import CONFIG, FORMAT, PROVENANCE, read_config

NAMES = ("entity", "series", "scenario", "target", "indicator", "grade", "model")  # text, even if 007 or NA


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    label: str
    run_id: str = ""

    @classmethod
    def fetch(cls, reference: str, scratch: Path) -> StoredRun:
        """Opens the run that `reference` names: by its id, the start of that, or its result folder."""
        if (folder := Path(reference).expanduser()).is_dir():
            recover(folder)
            if (folder / NOTES).is_dir() and not (folder / PROVENANCE).exists():
                raise InputError(f"{reference} holds a sweep. Name one job's folder in it.")
            return cls(folder, reference)._checked()
        with reading() as store:
            record, status = store.find(reference)
            if "sweep" in record.tags:
                raise InputError(f"{reference} is a sweep. `joulecast compare {reference}` lists its runs.")
            if status != "FINISHED":
                raise InputError(
                    f"Run {reference} did not finish, so it has no results. {record.error}".strip()
                )
            folder = store.download(record.run_id, "", scratch)
        return cls(folder, f"run {record.run_id[:8]}", record.run_id)._checked()

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return self._json(PROVENANCE)

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        return self._json("metrics.json")

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_config(self.folder / CONFIG)

    def input(self) -> pd.DataFrame | None:
        path = self.folder / INPUT
        return table_from_csv(path.read_bytes().decode()) if path.exists() else None

    def table_names(self) -> list[str]:
        """Lists the run's result tables, leaving out its input, the IAMC export and any file of the
        user's."""
        return sorted(
            name.removesuffix(".csv")
            for name in self._own_files()
            if name.endswith(".csv") and name not in (INPUT, "iamc.csv")
        )

    def copied_to(self, folder: Path) -> StoredRun:
        write_files({name: (self.folder / name).read_bytes() for name in self._own_files()}, folder)
        return replace(self, folder=folder)

    def _own_files(self) -> list[str]:
        """Lists joulecast's files at the top of the folder. One from the store has no manifest, and only
        those."""
        names = written(self.folder) or [path.name for path in self.folder.iterdir()]
        return [name for name in names if "/" not in name and (self.folder / name).is_file()]

    def table(self, name: str) -> pd.DataFrame | None:
        path = self.folder / f"{name}.csv"
        return read_table(path) if path.exists() else None

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise InputError(
                f"{self.label} has no readable {name}, so it is not a whole joulecast run."
            ) from None

    def _checked(self) -> StoredRun:
        if (found := self.provenance.get("format")) not in range(1, FORMAT + 1):
            raise InputError(
                f"{self.label} is in format {found}, from a later joulecast. Upgrade to read it."
            )
        return self


def read_table(path: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(path, dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=[""])
    except pd.errors.EmptyDataError:
        return pd.DataFrame()
    except ValueError:
        raise InputError(
            f"{path.name} is no longer as joulecast wrote it. Use the run's id instead."
        ) from None
