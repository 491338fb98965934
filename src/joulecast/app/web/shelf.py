"""The stored work: a folder for each study, with its document, copies of its files, and its runs.

A document holds `title`, `study` (the keys of a study file), `view` (what the page shows), `guessed` (whether
the study's structure follows from its data), `origin` (a digest of what it began as) and `revision`.
"""

import json
import re
import secrets
import shutil
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joulecast.core.errors import InputError
from joulecast.data.finder.cells.workbooks import within

Document = dict[str, Any]
DOCUMENT, FILES, RUNS = "document.json", "files", "runs"
_NAME = re.compile(r"[0-9a-f]{12}")
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]|^[.~ -]+|[. ]+$')
LONGEST_FILE_NAME = 200  # bytes


@dataclass(frozen=True)
class Shelf:
    root: Path

    def new(self) -> str:
        self.root.mkdir(mode=0o700, exist_ok=True)
        name = secrets.token_hex(6)
        (self.root / name / FILES).mkdir(parents=True)
        return name

    def folder(self, name: str) -> Path:
        if not (_NAME.fullmatch(name) and (self.root / name).is_dir()):
            raise InputError("This study is no longer here. Choose another, or start a new one.")
        return self.root / name

    def read(self, name: str) -> Document:
        try:
            return json.loads((self.folder(name) / DOCUMENT).read_bytes())
        except (OSError, ValueError):
            raise InputError("This study cannot be opened. Start it again from its files.") from None

    def save(self, name: str, document: Document) -> dict[str, Any]:
        """Stores a document and says where. If another tab has saved since it was read, it becomes a copy."""
        folder, revision = self.folder(name), document.get("revision", 0)
        stored = self.read(name) if (folder / DOCUMENT).exists() else None
        if stored and all(stored.get(key) == document.get(key) for key in ("study", "title")):
            revision = stored["revision"] - 1  # nothing that another tab has read has changed
        elif stored and stored["revision"] != revision:
            name, document = self.new(), document | {"title": f"{document['title']} (copy)"}
            shutil.copytree(folder / FILES, self.folder(name) / FILES, dirs_exist_ok=True)
        with _replacing(self.folder(name) / DOCUMENT) as draft:
            draft.write_text(json.dumps(document | {"revision": revision + 1}), "utf-8")
        return {"name": name, "revision": revision + 1, "title": document["title"]}

    def listed(self) -> list[dict[str, Any]]:
        """Lists the stored studies, the latest first."""
        found = []
        for file in self.root.glob(f"*/{DOCUMENT}"):
            with suppress(InputError):
                document = self.read(name := file.parent.name)
                about = {key: document.get(key, "") for key in ("title", "origin")}
                found.append({"name": name, "changed": file.stat().st_mtime, **about})
        return sorted(found, key=lambda each: -each["changed"])

    def remove(self, name: str) -> None:
        shutil.rmtree(self.folder(name))

    async def receive(self, name: str, file: str, content: AsyncIterable[bytes]) -> str:
        """Stores an upload, and returns the name that it got."""
        path, size = self.folder(name) / FILES / file_name(file), 0
        with _replacing(path) as draft, draft.open("wb") as stored:
            async for chunk in content:
                within(size := size + len(chunk), "bytes", path.name)
                stored.write(chunk)
        return path.name


def file_name(written: str) -> str:
    """Returns the last part of a path, without what a file system or a command would misread."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", written)[-1]).encode(errors="replace")
    return name[-LONGEST_FILE_NAME:].decode(errors="ignore") or "data"


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yields a file to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{secrets.token_hex(6)}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
