"""Where the runs are tracked, and the upkeep of a store on SQLite. Importing this quietens MLflow."""

import atexit
import os
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

from joulecast.app.tracking.plain_mlflow import link_to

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
_OWN = Path("mlruns", "mlflow.db")
_ARTIFACT_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _uri_of(_OWN)


def is_server() -> bool:
    return tracking_uri().startswith(("http://", "https://"))


def database() -> Path | None:
    """Returns the store's SQLite file, or None if the store is of another kind."""
    uri = tracking_uri()
    if not uri.startswith(_SQLITE):
        return None
    file = Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0])).absolute()
    is_link = file.is_symlink() and file.readlink().parts[0] == _OWN.parts[0] and file.parent == Path.cwd()
    return _OWN.absolute() if is_link or file.resolve() == _OWN.resolve() else file


def place() -> str:
    """Returns where the store is, as users are told it."""
    return hidden(os.environ.get("MLFLOW_TRACKING_URI") or f"mlruns{os.sep}")


def hidden(text: str) -> str:
    """Removes the user name and password from any address in `text`."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def artifact_root(file: Path) -> str:
    return (file.parent / "artifacts").as_uri()


def prepare(file: Path) -> None:
    """Creates the store if it is missing, and mends its paths if it has moved. Many may try at once."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{file}.lock"):
        if not file.exists() or not file.stat().st_size:
            _create(file)
        if (old := _recorded_root(file)) != artifact_root(file):
            _mend_paths(file, old, artifact_root(file))
            _root_note(file).write_text(artifact_root(file))
        if file == _OWN.absolute():
            link_to(_OWN)


def is_writable(file: Path) -> bool:
    return os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)


def readable_copy(file: Path) -> str:
    """Copies a read-only store so that its paths can be mended, and returns the temporary copy's address."""
    copy = Path(tempfile.mkdtemp(prefix="joulecast-"), file.name)
    atexit.register(shutil.rmtree, copy.parent, ignore_errors=True)
    shutil.copyfile(file, copy)
    _mend_paths(copy, _recorded_root(file), artifact_root(file))
    return _uri_of(copy)


def _uri_of(file: Path) -> str:
    return _SQLITE + quote(file.absolute().as_posix(), safe="/:")


def _create(file: Path) -> None:
    """Builds the store aside and renames it, since one that is killed during its migrations never opens."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    scratch = file.with_name(f".{file.name}.unfinished")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    draft = scratch / f"{os.getpid()}-{os.urandom(4).hex()}.db"  # MLflow keeps an engine for each name
    SqlAlchemyStore(_uri_of(draft), artifact_root(file)).engine.dispose()
    draft.replace(file)
    shutil.rmtree(scratch)


def _root_note(file: Path) -> Path:
    """MLflow stores absolute paths of artifacts. This note beside the store says where they point."""
    return file.with_name(f"{file.name}.root")


def _recorded_root(file: Path) -> str:
    return _root_note(file).read_text() if _root_note(file).exists() else ""


def _mend_paths(file: Path, old: str, new: str) -> None:
    with closing(sqlite3.connect(file, timeout=60)) as connection, connection:
        for table, column in _ARTIFACT_COLUMNS if old else ():
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                {"old": old, "new": new},
            )
