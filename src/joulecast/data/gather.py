"""Reading, joining and choosing."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from joulecast.core.panel import NO_ENTITY
from joulecast.core.shipped import EXAMPLES
from joulecast.data.read import read


@dataclass(frozen=True)
class Gathered:
    table: pd.DataFrame
    origin: str
    notes: tuple[str, ...]


def gather(spec, formulas):
    paths = [Path(file.path) for file in spec.files] or [EXAMPLES / spec.example]
    table = pd.concat([read(path) for path in paths], ignore_index=True).assign(unit="")
    table["entity"] = table["entity"].replace(NO_ENTITY, spec.entity or (*spec.entities, NO_ENTITY)[0])
    if spec.series:
        parts = [
            table[table.series == (s.name or k)].assign(series=k, unit=s.unit or "")
            for k, s in spec.series.items()
        ]
        table = pd.concat(parts, ignore_index=True)
    table = table[table.year.between(spec.years.first or 0, spec.years.last or 9999)]
    return Gathered(table, paths[0].name, ())
