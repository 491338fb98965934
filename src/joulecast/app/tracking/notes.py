"""What a run or a sweep says of itself: in its folder, and on its page in the MLflow UI."""

import re
from collections.abc import Callable, Sequence

from joulecast.app.tracking.record import Record
from joulecast.core import words
from joulecast.core.result import Result

SUMMARY = "summary.txt"
LONGEST_TAG = 4900  # characters; MLflow's limit is 5,000 on some databases
LONGEST_PARAGRAPH = 1500


def summary(result: Result) -> str:
    cautions = [f"Caution: {caution}" for caution in result.cautions]
    parts = ([result.title], result.answer, cautions, result.details)
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def cautions_tag(cautions: Sequence[str]) -> str:
    return "\n".join(_fitting([" ".join(caution.split()) for caution in cautions]))


def cautions_of(record: Record) -> list[str]:
    return record.tags.get("cautions", "").splitlines()


def of_run(result: Result) -> str:
    """Returns a run's description in Markdown. The cautions come first, since the page folds a long one."""
    answer = _inert(" ".join(result.answer))[:LONGEST_PARAGRAPH]
    return "\n\n".join([*_fitting(_cautions(result.cautions), len(answer)), answer])


def of_failure(cause: str) -> str:
    return _inert(cause)[:LONGEST_TAG]


def of_sweep(
    leaders: Sequence[Record],
    verdicts: Sequence[Sequence[str]],
    failures: Sequence[str],
    page_of: Callable[[Record], str],
) -> str:
    """Returns a sweep's description in Markdown. `verdicts` holds the ranking's sentences on each leader."""
    lines = [f"**Failed:** {_inert(failure)[:300]}" for failure in failures]
    for leader, verdict in zip(leaders, verdicts, strict=False):
        lines += [
            _inert(" ".join(verdict)),
            f"**First in the list: [{_inert(leader.name)}]({page_of(leader)}).**",
        ]
        lines += _cautions(cautions_of(leader))
    return "\n\n".join(_fitting(lines))


def _cautions(cautions: Sequence[str]) -> list[str]:
    return [f"**Caution:** {_inert(caution)}" for caution in cautions]


def _fitting(lines: Sequence[str], taken: int = 0) -> list[str]:
    """Returns as many lines as fit in a tag, and a last one that counts the rest."""
    for at, line in enumerate(lines):
        taken += len(line) + 2
        if taken > LONGEST_TAG - 100:
            return [*lines[:at], f"{SUMMARY} has {words.count(len(lines) - at, 'more caution')}."]
    return list(lines)


def _inert(text: str) -> str:
    """Escapes Markdown, since the UI renders a description and this text holds users' names."""
    plain = " ".join(text.split())[:LONGEST_PARAGRAPH]
    return re.sub(r"[\\`*_\[\]<>!#|~&]", lambda match: f"&#{ord(match[0])};", plain)
