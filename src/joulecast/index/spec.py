"""An indicator, as a study file declares it."""

from __future__ import annotations

from typing import Any, Literal

import yaml
from pydantic import model_validator

from joulecast.core.errors import InputError
from joulecast.core.settings import Spec

Direction = Literal["higher", "lower", "closest"]


class Indicator(Spec):
    """An indicator's entry: `higher`, `{better: lower, dimension: Air}` or `{better: closest, to: 100}`."""

    better: Direction
    """Which way is better. `so2: lower` is short for `so2: {better: lower}`."""
    to: float | None = None
    """The ideal value, for `closest`."""
    dimension: str = ""
    """Indicators of one dimension get a sub-index."""
    label: str = ""
    """Its name in sentences and figures."""
    goalposts: tuple[float, float] | None = None
    """`[lowest, highest]`, a fixed scale. A value beyond them scores as the nearer one."""
    weight: float | None = None
    """Its weight under `index=manual`."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, written: Any) -> Any:
        written = {"better": written} if isinstance(written, str) else written
        if written is None or (isinstance(written, dict) and "better" not in written):
            raise InputError(
                "Say which way is better: 'better: higher', 'lower', or 'closest' with 'to: 100'."
            )
        return written

    @model_validator(mode="after")
    def _consistent(self) -> Indicator:
        if (self.better == "closest") != (self.to is not None):
            raise InputError("'better: closest' and 'to' go together, as in {better: closest, to: 100}.")
        if self.goalposts and self.goalposts[0] >= self.goalposts[1]:
            raise InputError("Write goalposts as [lowest, highest]; 'better' says which end is the good one.")
        if self.goalposts and self.to is not None and not self.goalposts[0] <= self.to <= self.goalposts[1]:
            raise InputError(f"The ideal value {self.to:g} lies outside the goalposts. Widen them.")
        return self

    @property
    def direction(self) -> str:
        return f"closest to {self.to:g}" if self.better == "closest" else self.better


def as_written(settings: dict[str, Any]) -> str:
    """Writes settings as one line of YAML that can be pasted, whatever the names hold."""
    line = yaml.safe_dump(settings, default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**9)
    return line.strip()
