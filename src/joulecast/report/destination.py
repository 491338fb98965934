"""Putting files in a folder so that it is complete or absent, and nothing of the user's is lost."""

import errno
import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from joulecast.core import words
from joulecast.core.errors import InputError
from joulecast.studies.config.saved import MANIFEST

LOCK = ".joulecast.lock"  # there only while a command is at work in the folder
UNFINISHED = ".joulecast-unfinished"  # holds the `old` and `new` results while they are exchanged
JOURNAL = "journal.json"  # in UNFINISHED, from the first move to the last
# Names that results are all but sure to need, so a clash with one is refused before the work is done.
USUAL = ("config.yaml", "metrics.json", "forecast.csv", "ranking.csv", "report.html", "results.xlsx")


def check_destination(folder: str | Path) -> None:
    """Refuses a folder that results cannot be saved in without harm."""
    folder = Path(folder).expanduser()
    with explained(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"'{nearest}' is a file, so it cannot hold results. Name a folder.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"You may not write in '{nearest}'. Name another folder for the results.")
        if nearest == folder:
            with _held(folder):
                _check_contents(folder)


def recover(folder: Path) -> None:
    """Makes a folder whole again after a kill, or waits for a command that is replacing its results."""
    if (folder / UNFINISHED).exists():
        with explained(folder), _held(folder):
            pass


def written(folder: str | Path) -> list[str]:
    """Lists the files in a result folder that joulecast wrote, as relative paths."""
    return list(_manifest(Path(folder)))


def read_folder(folder: Path) -> dict[str, bytes]:
    """Reads the files that `write_folder` put there, and that have not been deleted since."""
    recover(folder)
    return {name: (folder / name).read_bytes() for name in written(folder) if (folder / name).is_file()}


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    """Writes everything in a hidden folder first. Only renames, which need no space, follow."""
    check_destination(folder)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files = {**files, MANIFEST: json.dumps(digests, indent=1).encode()}
    folder = folder.resolve()
    with explained(folder):
        if not folder.exists() and _created(folder, files):
            return
        with _held(folder):
            _check_contents(folder)
            try:
                _exchange(folder, files)
            finally:
                _roll_back(folder)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_file(content: bytes, path: Path) -> None:
    with explained(path), _scratch(path.parent) as scratch:
        (scratch / path.name).write_bytes(content)
        (scratch / path.name).replace(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="joulecast-") as folder:
        yield Path(folder)


def _check_contents(folder: Path) -> None:
    ours = _manifest(folder)
    present = [name for name in dict.fromkeys([*ours, *USUAL]) if (folder / name).exists()]
    _refuse_to_replace(folder, [name for name in present if _digest(folder / name) != ours.get(name)])


def _refuse_to_replace(folder: Path, names: list[str]) -> None:
    if names:
        raise InputError(
            f"Saving in '{folder}' would replace what you added or edited: {words.listing(names)}. "
            "Nothing was changed.\nRename or move that, or name another folder."
        )


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _manifest(folder: Path) -> dict[str, str]:
    try:
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    return {name: digest for name, digest in listed.items() if _is_inside(folder / name, folder)}


def _is_inside(path: Path, folder: Path) -> bool:
    return folder.resolve() in path.resolve().parents


def _created(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Creates the folder with its files. Returns False if another command was quicker."""
    with _scratch(folder.parent) as scratch:
        write_files(files, scratch)
        try:
            scratch.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
            return False
    return True


def _exchange(folder: Path, files: Mapping[str, bytes]) -> None:
    """Swaps the old results for the new. Whatever else the folder holds stays put."""
    old = [name for name in (MANIFEST, *written(folder)) if (folder / name).exists()]
    taken = [name for name in files if name not in old and os.path.lexists(folder / name)]
    homes = {parent.as_posix() for name in files for parent in Path(name).parents}
    _refuse_to_replace(folder, taken + sorted(name for name in homes if (folder / name).is_file()))
    aside = folder / UNFINISHED
    write_files(files, aside / "new")
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    write_file(json.dumps({"old": old, "new": digests}).encode(), aside / JOURNAL)
    for name in old:
        _move(folder / name, aside / "old" / name)
    for name in files:
        _move(aside / "new" / name, folder / name)
    (aside / JOURNAL).unlink()
    _remove_emptied(folder, old)


def _roll_back(folder: Path) -> None:
    """Undoes an exchange that did not end. This may itself be stopped, and begun again."""
    aside = folder / UNFINISHED
    if (aside / JOURNAL).exists():
        journal = json.loads((aside / JOURNAL).read_bytes())
        for name, digest in journal["new"].items():
            if not (aside / "new" / name).exists() and _digest(folder / name) == digest:
                _move_within(folder, folder / name, aside / "new" / name)
        for name in journal["old"]:
            if (aside / "old" / name).exists() and not os.path.lexists(folder / name):
                _move_within(folder, aside / "old" / name, folder / name)
        (aside / JOURNAL).unlink()
        _remove_emptied(folder, journal["new"])
    shutil.rmtree(aside, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def _move_within(folder: Path, source: Path, target: Path) -> None:
    """Moves a file only inside `folder`, since a journal that someone else sent may name any path."""
    if _is_inside(source, folder) and _is_inside(target, folder):
        _move(source, target)


def _remove_emptied(folder: Path, names: Iterable[str]) -> None:
    for home in {(folder / name).parent for name in names}:
        with suppress(OSError):  # it still holds something
            if _is_inside(home, folder):
                home.rmdir()


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Locks the folder for this command, and first undoes any exchange that did not end."""
    with FileLock(folder / LOCK):
        try:
            _roll_back(folder)
            yield
        finally:
            with suppress(OSError):  # on Windows, the release removes it
                (folder / LOCK).unlink()


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    scratch = parent / f"{UNFINISHED}-{uuid.uuid4().hex[:8]}"
    try:
        scratch.mkdir(parents=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns trouble with the disk while saving in `path` into an error that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full. Free some space"
        elif error.errno == errno.EFBIG:
            cause = "a file is larger than the system allows. Raise that limit (ulimit -f)"
        elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
            cause = "it is read-only, or one of its files is open in another program. Close that"
        else:
            cause = f"{error.strerror or error}. Try again"
        raise InputError(f"Nothing was saved in '{path}': {cause}, or save elsewhere.") from error
