"""The error that users see."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from joulecast.core.words import listing


@dataclass(frozen=True)
class Question:
    """A choice that a file leaves open. Setting `option` under `data` to one of `choices` makes it."""

    option: str
    choices: tuple[str | int, ...]


class InputError(ValueError):
    """A problem in the user's data or settings. The message names the fault and its cure.

    `key` is the study's key that is at fault, such as `horizon` or `data.years`. It starts the message.
    `question` is set if a choice would cure it, so that an app can ask.
    """

    def __init__(self, message: str, *, key: str = "", question: Question | None = None) -> None:
        super().__init__(f"{key}: {message}" if key else message)
        self.key = key
        self.question = question

    def blaming(self, key: str) -> Self:
        """Sets the key of an error whose message names it already."""
        self.key = key
        return self


@contextmanager
def about(key: str) -> Iterator[None]:
    """Puts a key or a file's name before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), key=key, question=error.question) from None


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """Returns the error for a name that is not among `choices`, with the nearest one offered."""
    by_folded = {choice.casefold(): choice for choice in choices}
    wanted = str(name).casefold()
    near = difflib.get_close_matches(wanted, by_folded, n=1) or [c for c in by_folded if wanted in c][:1]
    hint = f" Did you mean '{by_folded[near[0]]}'?" if near else ""
    valid = f" Choose from: {listing(by_folded.values(), most=20, last=', ')}." if by_folded else ""
    return InputError(f"Unknown {kind} '{name}'.{hint}{valid}")
