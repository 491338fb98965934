"""The data that a run started from."""

from joulecast.core.panel import Panel
from joulecast.core.result import Result, Table
from joulecast.data.kinds import CURE, kinds_note, series_table


def data_section(panel: Panel) -> Result:
    frame = panel.to_long()
    frame["unit"] = frame["series"].map({name: panel.unit(name) for name in panel.series_names})
    tables = {
        "series": Table(series_table(panel), "What each series is taken to be", notes=(CURE,)),
        "history": Table(frame, "The data, with derived series and filled gaps", amounts=("value",)),
    }
    return Result(tables=tables, data_notes=kinds_note(panel))
