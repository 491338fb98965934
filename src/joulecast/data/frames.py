"""pandas frames as Panels."""

import pandas as pd

from joulecast.core.panel import Panel
from joulecast.data.gaps import GapRules
from joulecast.data.read import read


def to_panel(frame: pd.DataFrame) -> Panel:
    return GapRules().panel(read(frame), {})[0]
