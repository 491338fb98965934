"""Long loops say how far they are, to a display that the caller chooses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Display = Callable[[Sequence, str], Iterable]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def steps(items: Sequence[T], label: str) -> Iterable[T]:
    """Returns `items` to loop over, with their progress shown if a display is set."""
    display = _display.get()
    return display(items, label) if display else items


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
