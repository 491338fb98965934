"""A file or frame as a long frame."""

import pandas as pd

from joulecast.core.panel import LONG_COLUMNS, NO_ENTITY


def read(source, **options):
    frame = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    frame = frame.rename(columns=lambda c: c.lower() if c.lower() in LONG_COLUMNS else c)
    if "entity" not in frame:
        frame = frame.assign(entity=NO_ENTITY)
    if "value" not in frame:
        frame = frame.melt(["entity", "year"], var_name="series")
    return frame[LONG_COLUMNS].dropna().reset_index(drop=True)
