"""YAML as plain data: nothing is run, looked up or guessed.

Only `true`, `false`, `null` and decimal numbers are typed, so Norway's `NO`, `010` and `${HOME}` stay text.
Keys are always text.
"""

import re
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import yaml

from joulecast.core.errors import InputError

MOST_BYTES = 2_000_000
MOST_VALUES = 200_000  # with every alias written out
MOST_DEPTH = 30

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INFINITIES = {".inf": float("inf"), "-.inf": float("-inf")}
_WHOLE = r"(0|[1-9][0-9]{0,30}(_[0-9]{3})*)"
_INTEGER = re.compile(rf"[-+]?{_WHOLE}")
_DECIMAL = re.compile(rf"[-+]?({_WHOLE}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_UNTAGGED = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")}


def read_yaml(path: Path) -> dict[str, Any]:
    """Reads the mapping in a file. Errors name the file and the line."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"it is over {MOST_BYTES:,} bytes. Keep data in a table, and name that in 'data'."
            )
        content = parse_yaml(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of 'key: value'. `joulecast init FILE` writes a study.")
    return content


def parse_yaml(text: str | bytes) -> Any:
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cure = "Indent with spaces, close each bracket, and quote names that hold : , # % or brackets."
        raise InputError(f"{line}not valid YAML ({error.problem}). {cure}") from None
    except yaml.YAMLError:
        raise InputError("it is not plain text in UTF-8. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"it is nested more than {MOST_DEPTH} levels deep. Flatten it.") from None
    return _value(root, 0, count()) if root else None


def to_yaml(value: Any) -> str:
    """Writes text that both this reader and any other read back as `value`."""
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """PyYAML would leave a code such as 2E1 bare, and here that is a number."""
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if _typed(data) == data else "'")

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def _fault(node: yaml.Node, message: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {message}")


def _value(node: yaml.Node, depth: int, visits: count) -> Any:
    if depth > MOST_DEPTH or next(visits) > MOST_VALUES:
        limits = f"{MOST_VALUES:,} values or {MOST_DEPTH} levels"
        raise _fault(node, f"more than {limits}, with aliases written out. Use fewer aliases.")
    if node.tag not in _UNTAGGED:
        raise _fault(node, f"the tag {node.tag} is not allowed, since a study holds no code. Remove it.")
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _typed(node.value)
    _refuse_split_numbers(node)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, depth + 1, visits) for item in node.value]
    mapping: dict[str, Any] = {}
    for key, item in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _fault(key, "a key must be a name. Put it in quotes.")
        if key.value in mapping:
            raise _fault(key, f"'{key.value}' is given twice. Keep one.")
        if key.value == "_target_":
            raise _fault(key, "'_target_' is not allowed. Give a model's name, and its code with --plugin.")
        mapping[key.value] = _value(item, depth + 1, visits)
    return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping


def _typed(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text)
    return (_WORDS | _INFINITIES).get(text.lower(), text)


def _refuse_split_numbers(node: yaml.Node) -> None:
    """Inside brackets a comma ends a value, so `6,000` would be 6 and `1,5%` would be 1."""
    is_list = isinstance(node, yaml.SequenceNode)
    parts = node.value if is_list else [part for pair in node.value for part in pair]
    gaps = [after.start_mark.index - before.end_mark.index for before, after in pairwise(parts)]
    # In a list written without spaces, `[100,200]` is two numbers.
    rest = r"[0-9]" if not is_list or max(gaps, default=0) > 1 else r"0[0-9]"
    for at, (before, after) in enumerate(pairwise(parts)):
        if not is_list and (at % 2 == 0 or parts[at + 2].value != ""):  # a stray piece is a key with no value
            continue
        plain = all(isinstance(each, yaml.ScalarNode) and not each.style for each in (before, after))
        if plain and gaps[at] == 1 and _DECIMAL.fullmatch(before.value) and re.match(rest, after.value):
            cure = "Write numbers as 6000 or 1.5, and put a space after each comma between values."
            raise _fault(before, f"the comma splits '{before.value},{after.value}' in two. {cure}")
