"""Messages for people who have no study file and no command line before them."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from joulecast.core.errors import InputError

_ANY_KEY = (
    r"(?:data|scenarios|policy_targets|indicators|kinds|parts|links|corrections|horizon|index|lever|from)"
)
# What a message opens with: `data.years: `, or `scenarios.My plan.coal.growth: `.
_PLACE = re.compile(
    rf"^(?:{_ANY_KEY}(?:\.[^:\n]*)?|[a-z]+(?:[_.][a-z]+)+(?<!csv)(?<!xlsx)(?<!xls)(?<!yaml)): "
)
# A flag, a command, a key with a value or in quotes, or a key of several words.
_TYPED = re.compile(
    r"(?<![\w-])--[a-z]|`|[{}]|\bdata\.[a-z]|\b[a-z_]+=\S"
    r"|'[a-z_]+: |'(?:reaches|adds|growth|through|between|in|then|parts|lever|entity)'|_[a-z]+\.csv says"
    r"|\b(?:replaced_by|switches_to|convert_to|longest_gap|fill_ends|reference_years|give_or_take|same_entity)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`'-])")


def plain(text: str, labels: Mapping[str, str] | None = None) -> str:
    """Drops a message's leading keys and its sentences on what to type. `labels` replace series' names."""
    lines = []
    for line in re.sub(r" \(--[a-z-]+[^)]*\)", "", text).splitlines():
        while place := _PLACE.match(line):
            line = line[place.end() :]
        first, *rest = _SENTENCE_END.split(line)
        lines.append(" ".join([_without_aside(first), *(each for each in rest if not _TYPED.search(each))]))
    said = "\n".join(lines)
    if labels:
        said = re.sub(r"\w*[_\d]\w*|^\w+(?=: )", lambda name: labels.get(name[0], name[0]), said)
    return said[:1].upper() + said[1:] if said.partition(" ")[0].isalpha() else said


def plain_error(error: InputError, labels: Mapping[str, str] | None = None) -> dict[str, Any]:
    text = str(error)
    if re.match(_ANY_KEY, error.key):  # a name in it may hold a colon
        text = text.removeprefix(f"{error.key}: ")
    return {"message": plain(text, labels), "question": error.question and asdict(error.question)}


def _without_aside(sentence: str) -> str:
    """Cuts a first sentence, which names the fault, before any clause on what to type."""
    if not (typed := _TYPED.search(sentence)):
        return sentence
    fault = re.match(r"(.*)[;,:] ", sentence[: typed.start()])
    return f"{fault[1]}." if fault else sentence
