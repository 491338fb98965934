"""The error that users see."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from joulecast.core.words import listing


class InputError(ValueError):
    """A problem in the user's data or settings. The message names the fault and its cure."""


@contextmanager
def about(key: str) -> Iterator[None]:
    """Puts a key or a file's name before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one offered."""
    by_folded = {choice.casefold(): choice for choice in choices}
    wanted = str(name).casefold()
    near = difflib.get_close_matches(wanted, by_folded, n=1) or [c for c in by_folded if wanted in c][:1]
    hint = f" Did you mean '{by_folded[near[0]]}'?" if near else ""
    valid = f" Choose from: {listing(by_folded.values(), most=20, last=', ')}." if by_folded else ""
    return InputError(f"Unknown {kind} '{name}'.{hint}{valid}")
