"""Tracking that never stops the work, and reading that fails in a few lines."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from joulecast.app.tracking import location
from joulecast.core.errors import InputError

if TYPE_CHECKING:
    from joulecast.app.tracking.store import Store

T = TypeVar("T")


class Tracker:
    """Opens the store when it is first needed. After one failure it gives up, and keeps the cause."""

    def __init__(self) -> None:
        self.trouble = ""
        self._store: Store | None = None

    def attempt(self, action: Callable[[Store], T]) -> T | None:
        if self.trouble:
            return None
        try:
            from joulecast.app.tracking.store import Store

            self._store = self._store or Store()
            return action(self._store)
        except Exception as error:  # from MLflow, the database, the disk or the network
            self.trouble = _cause(error)
            return None


def import_mlflow() -> None:
    """Imports MLflow, which takes over a second, ahead of its use. It opens and changes nothing."""
    import_module("joulecast.app.tracking.store")
    if location.database():
        import_module("mlflow.store.tracking.sqlalchemy_store")


def report_trouble(trouble: str, comfort: str) -> None:
    if trouble:
        print(f"joulecast: Not tracked in {location.place()}: {trouble}\n{comfort}", file=sys.stderr)


@contextmanager
def reading() -> Iterator[Store]:
    """Opens the store for a command that only reads it, and so must not create one."""
    file = location.database()
    if file and not file.exists():
        raise InputError(
            f"There are no runs in {location.place()} yet. Use `joulecast run` first, go to the folder where "
            "you did, or set MLFLOW_TRACKING_URI."
        )
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    from joulecast.app.tracking.store import Store

    store = None
    try:
        yield (store := Store(only_reading=True))
    except Exception as error:
        if store and not isinstance(error, MlflowException | SQLAlchemyError):
            raise
        raise InputError(f"Cannot read the runs in {location.place()}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    import requests

    text = location.hidden(str(error).strip().partition("\n")[0]) or type(error).__name__
    if isinstance(error.__cause__ or error.__context__, requests.ConnectionError | requests.Timeout):
        return "the server does not answer. Start it, or check MLFLOW_TRACKING_URI."
    return text[:300]
