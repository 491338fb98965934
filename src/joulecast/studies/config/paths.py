"""The files that settings name, found from the folder of whatever named them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

VARIANTS = "variants"  # in `sweep`: named sets of changes


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def anchored(changes: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Makes every path in the settings absolute, and puts `data` in its long form."""
    result = dict(changes)
    data = result.get("data")
    if isinstance(data, str) and not Path(data).suffix and not (folder / data).is_file():
        result["data"] = {"name": data}
    elif isinstance(data, str | os.PathLike | list | tuple):
        result["data"] = {"files": _absolute(data, folder)}
    elif isinstance(data, dict) and "files" in data:
        result["data"] = data | {"files": _absolute(data["files"], folder)}
    if "data.files" in result:
        result["data.files"] = _absolute(result["data.files"], folder)
    if isinstance(sweep := result.get("sweep"), dict):
        result["sweep"] = {key: _anchored_axis(key, values, folder) for key, values in sweep.items()}
    return result


def _anchored_axis(key: str, values: Any, folder: Path) -> Any:
    if key == VARIANTS and isinstance(values, dict):
        return {name: anchored(v, folder) if isinstance(v, dict) else v for name, v in values.items()}
    return [anchored({key: value}, folder)[key] for value in values] if isinstance(values, list) else values


def _absolute(files: Any, folder: Path) -> Any:
    if isinstance(files, str | os.PathLike):
        return [os.path.normpath(folder.absolute() / os.path.expanduser(files))]  # noqa: PTH111
    if isinstance(files, dict) and isinstance(files.get("path"), str | os.PathLike):
        return [files | {"path": _absolute(files["path"], folder)[0]}]
    if isinstance(files, list | tuple):
        return [path for file in files for path in _absolute(file, folder)]
    return [files]  # the check of the study says what is wrong with it
