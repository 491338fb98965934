"""The `contest` section of a study."""

from typing import Literal

from pydantic import Field

from joulecast.core.settings import Choice, Spec


class ContestSpec(Spec):
    on: Literal["functions", "forecaster"] = Field("functions", alias="task")
    tuners: tuple[Choice, ...] = ()

    @property
    def needs_data(self) -> bool:
        return self.on == "forecaster"
