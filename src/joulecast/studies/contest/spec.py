"""The `contest` section of a study: who takes part, and on what."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from joulecast.core.errors import unknown
from joulecast.core.settings import Choice, Spec
from joulecast.tuners.functions import FUNCTIONS, STANDARD


def _known(name: str) -> str:
    if name not in FUNCTIONS:
        raise unknown("test function", name, FUNCTIONS)
    return name


class ContestSpec(Spec):
    """The study's `tuner` always takes part, the verdict is about it, and its budget is everyone's."""

    task: Literal["functions", "forecaster"] = "functions"
    """Minimise test functions, or tune and backtest the study's forecaster."""
    tuners: tuple[Choice, ...] = Field(
        ("iwoa", "iwoa_printed", "woa", "pso", "gwo", "bat", "random"), min_length=1
    )
    """Names, or mappings with settings."""
    ablation: bool = False
    """All 27 settings of IWOA's three switches, in place of `tuners`."""
    runs: int = Field(30, ge=2, le=1000)
    """Independent runs of each tuner on each problem."""
    functions: tuple[Annotated[str, AfterValidator(_known)], ...] = Field(STANDARD, min_length=1)
    """`f1` to `f13` of Yao, Liu and Lin (1999), or a plugin's."""
    forms: tuple[Literal["shifted", "plain", "rotated"], ...] = Field(("shifted", "plain"), min_length=1)
    """`shifted` moves the minimum off the centre, and `rotated` also turns the axes. `f8` is plain only."""
    dimensions: int = Field(30, ge=2, le=500)
    """The test functions' number of coordinates."""
    workers: Annotated[int, Field(ge=1, le=256)] | Literal["all"] = 1
    """Processes, or `all`. The results do not depend on it."""

    @property
    def needs_data(self) -> bool:
        return self.task == "forecaster"
