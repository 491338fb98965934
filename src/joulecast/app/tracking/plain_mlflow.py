"""Plain `mlflow` commands open ./mlflow.db, so that becomes a link to the store."""

import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

DEFAULT = Path("mlflow.db")
# A straight link would dangle once the store's folder is deleted, and MLflow retries such a path for minutes.
# So the link goes down through DETOUR, which leads two folders deep, and up two again, to ALIAS. Without the
# store, SQLite reads the same path as ./ALIAS, and MLflow starts a new database there.
DETOUR, DEEP, ALIAS = ".link", Path(".linked", "store"), ".mlflow.db"
HOLDINGS = ("runs", "logged_models", "registered_models", "trace_info")


def link_to(store: Path) -> None:
    """Links ./mlflow.db to `store`, a relative path one folder down. A database in use is left alone."""
    with suppress(OSError):  # this Windows account may not make links
        (store.parent / DEEP).mkdir(parents=True, exist_ok=True)
        detour, alias = store.with_name(DETOUR), store.with_name(ALIAS)
        if not (detour.is_symlink() and alias.is_symlink()):  # a copy of the folder may have followed them
            if detour.is_dir() and not detour.is_symlink():
                detour.rmdir()
            for link, target in ((detour, DEEP), (alias, store.name)):
                link.unlink(missing_ok=True)
                link.symlink_to(target, target_is_directory=link == detour)
        _link(store)
    if DEFAULT.exists() and not DEFAULT.samefile(store):
        print(
            f"joulecast: Plain `mlflow ui` shows ./{DEFAULT}, which is another database. For these runs, use "
            f"`joulecast ui`, or set MLFLOW_TRACKING_URI=sqlite:///{DEFAULT} to track them there.",
            file=sys.stderr,
        )


def _link(store: Path) -> None:
    route = store.parent / DETOUR / ".." / ".." / ALIAS
    if DEFAULT.is_symlink() and DEFAULT.readlink() in (store, route) and Path(ALIAS).is_file():
        Path(ALIAS).replace(DEFAULT)  # MLflow made it while the store was gone
    if DEFAULT.is_symlink() and DEFAULT.readlink() == store:  # as earlier releases made it
        DEFAULT.unlink()
    elif not DEFAULT.is_symlink() and DEFAULT.is_file() and _is_unused(DEFAULT):
        aside = DEFAULT.replace(store.with_name("unused.db"))
        print(
            f"joulecast: ./{DEFAULT} held no runs, so it is now {aside}, and a link to the store has taken "
            "its place. If `mlflow ui` is running, restart it.",
            file=sys.stderr,
        )
    if not DEFAULT.is_symlink():
        DEFAULT.symlink_to(route)


def _is_unused(database: Path) -> bool:
    """Tells whether the database is as `mlflow ui` creates it, with nothing but the default experiment."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(database)) as connection:
        tables = ("experiments", *HOLDINGS)
        return sum(connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables) <= 1
    return False
