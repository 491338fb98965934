"""Putting files in a folder so that it is complete or absent, and nothing of the user's is lost."""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from joulecast.core import words
from joulecast.core.errors import InputError

MANIFEST = ".joulecast.json"  # each file that joulecast wrote, with its SHA-256
# Names that results are all but sure to need, so a clash with one is refused before the work is done.
USUAL = ("config.yaml", "metrics.json", "forecast.csv", "ranking.csv", "report.html", "results.xlsx")


def check_destination(folder: str | Path) -> None:
    """Refuse a folder that results cannot be saved in without harm."""
    folder = Path(folder).expanduser()
    with _explained(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"'{nearest}' is a file, so it cannot hold results. Name a folder.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"You may not write in '{nearest}'. Name another folder for the results.")
        if nearest == folder:
            _check_contents(folder)


def written(folder: str | Path) -> list[str]:
    """The files in a result folder that joulecast wrote, as relative paths."""
    return list(_manifest(Path(folder)))


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    """Write everything in a hidden folder first. Only renames, which need no space, follow."""
    check_destination(folder)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files = {MANIFEST: json.dumps(digests, indent=1).encode(), **files}
    folder = folder.resolve()
    exists = folder.exists()
    with _explained(folder), _scratch(folder if exists else folder.parent) as scratch:
        for name, content in files.items():
            path = scratch / "new" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        if exists:
            _exchange(folder, scratch, list(files))
        else:
            (scratch / "new").rename(folder)


def write_file(content: bytes, path: Path) -> None:
    with _explained(path), _scratch(path.parent) as scratch:
        (scratch / path.name).write_bytes(content)
        (scratch / path.name).replace(path)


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
    home = folder.resolve()
    return {name: digest for name, digest in listed.items() if home in (home / name).resolve().parents}


def _exchange(folder: Path, scratch: Path, new: list[str]) -> None:
    """Swap the old results for the new, or put the old back. Whatever else the folder holds stays put."""
    old = [name for name in (*written(folder), MANIFEST) if (folder / name).exists()]
    taken = [name for name in new if name not in old and os.path.lexists(folder / name)]
    homes = {parent.as_posix() for name in new for parent in Path(name).parents}
    _refuse_to_replace(folder, taken + sorted(name for name in homes if (folder / name).is_file()))
    moves = [(folder / name, scratch / "old" / name) for name in old]
    moves += [(scratch / "new" / name, folder / name) for name in new]
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise
    for emptied in {(folder / name).parent for name in old} - {folder}:
        with suppress(OSError):  # it still holds something
            emptied.rmdir()


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    scratch = parent / f".joulecast-unfinished-{uuid.uuid4().hex[:8]}"
    try:
        scratch.mkdir(parents=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full. Free some space"
        elif isinstance(error, PermissionError):
            cause = "it is read-only, or one of its files is open in another program. Close that"
        else:
            cause = f"{error.strerror or error}. Try again"
        raise InputError(f"Nothing was saved in '{path}': {cause}, or save elsewhere.") from error
