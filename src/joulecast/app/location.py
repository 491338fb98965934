"""Where the runs are tracked, and the upkeep of a store on SQLite. Importing this quietens MLflow."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

# Workers and the UI inherit these. The first three stop MLflow from calling home.
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="true", MLFLOW_MODEL_CATALOG_URI="")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
# MLflow's own settings keep trying a server that is down for four minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")

_SQLITE = "sqlite:///"
_ARTIFACT_COLUMNS = {"experiments": "artifact_location", "runs": "artifact_uri"}


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _uri_of(Path("mlruns", "mlflow.db"))


def is_server() -> bool:
    return tracking_uri().startswith(("http://", "https://"))


def database() -> Path | None:
    """The file of the store, unless it is on a server."""
    uri = tracking_uri()
    if not uri.startswith(_SQLITE):
        return None
    return Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0])).absolute()


def place() -> str:
    """The store, for people."""
    return hidden(os.environ.get("MLFLOW_TRACKING_URI") or f"mlruns{os.sep}")


def hidden(text: str) -> str:
    """Without the password of any address in it."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def artifact_root(file: Path) -> str:
    return (file.parent / "artifacts").as_uri()


def prepare(file: Path) -> None:
    """Create the store if it is missing, and mend its paths if it has moved. Many may try at once."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{file}.lock"):
        if not file.exists() or not file.stat().st_size:
            _create(file)
        _follow_move(file)


def _uri_of(file: Path) -> str:
    return _SQLITE + quote(file.absolute().as_posix(), safe="/:")


def _create(file: Path) -> None:
    """Built aside and renamed, since a store that is killed half-way through its migrations never opens."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    scratch = file.with_name(f".{file.name}.unfinished")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    draft = scratch / f"{os.getpid()}-{os.urandom(4).hex()}.db"  # MLflow keeps an engine for each name
    SqlAlchemyStore(_uri_of(draft), artifact_root(file)).engine.dispose()
    draft.replace(file)
    shutil.rmtree(scratch)


def _follow_move(file: Path) -> None:
    """MLflow stores absolute paths of artifacts. A note beside the store says where they pointed."""
    note, new = file.with_name(f"{file.name}.root"), artifact_root(file)
    old = note.read_text() if note.exists() else ""
    if old == new:
        return
    with closing(sqlite3.connect(file, timeout=60)) as connection, connection:
        for table, column in _ARTIFACT_COLUMNS.items() if old else ():
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                {"old": old, "new": new},
            )
    note.write_text(new)
