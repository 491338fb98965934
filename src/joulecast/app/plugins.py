"""A researcher's own models, from Python files that only the command line can name."""

import hashlib
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from joulecast.core.errors import InputError


@dataclass(frozen=True)
class Plugin:
    """A user's Python file. It carries its source, so that every worker runs the code that was hashed."""

    path: Path
    source: bytes
    typed: str  # the path, as on the command line

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source).hexdigest()

    def load(self) -> None:
        from joulecast.core.seeding import seeded

        module = ModuleType(f"joulecast_plugin_{self.digest[:12]}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module  # dataclasses look their module up
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))  # for the modules beside it
        try:
            with seeded(0):  # what it draws on import must be the same in every worker
                exec(compile(self.source, self.path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
            where = f", line {lines[-1]}" if lines else ""
            raise InputError(f"The plugin {self.path.name}{where} failed: {cause(error)}") from None


def load_files(paths: Sequence[str]) -> tuple[Plugin, ...]:
    plugins = []
    for typed in paths:
        path = Path(typed).expanduser()
        try:
            plugins.append(Plugin(path.absolute(), path.read_bytes(), typed))
        except OSError as error:
            raise InputError(f"Cannot read the plugin {path}: {error.strerror}. Check the path.") from None
        plugins[-1].load()
    return tuple(plugins)


def as_options(plugins: Sequence[Plugin]) -> list[str]:
    return [word for plugin in plugins for word in ("--plugin", plugin.typed)]


def cause(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
