"""Runs ranked against those that were scored on the same data and years, with seeds pooled."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from joulecast.app.comparisons.league import FileOf, League
from joulecast.app.comparisons.league_report import SHOWN, TOP, cautions, league_section, marked, win
from joulecast.app.tracking.record import Record, telling_keys
from joulecast.core.errors import unknown
from joulecast.core.result import Result, Table
from joulecast.report.terminal import print_table

APART = "The groups were scored on different data or years, so they are ranked apart."
MOST_DRAWN = 6  # groups


class Ranking:
    def __init__(
        self,
        records: Iterable[Record],
        metric: str | None = None,
        file_of: FileOf = lambda record, name: None,
    ) -> None:
        """`records` come newest first, and only the newest of identical runs counts."""
        groups: dict[tuple[str, str], dict[frozenset, Record]] = {}
        for record in records:
            alike = groups.setdefault((record.tags.get("data", ""), record.tags["cases"]), {})
            alike.setdefault(frozenset(record.params.items()), record)
        everyone = [record for alike in groups.values() for record in alike.values()]
        if metric and metric not in (known := {key: 0 for record in everyone for key in record.metrics}):
            raise unknown("metric", metric, known)
        self.leagues = [League.of(list(alike.values()), metric, file_of) for alike in groups.values()]
        # Each line must be recognisable among the other tables' lines too.
        self.keys = telling_keys([{**record.params, "seed": ""} for record in everyone])

    def report(self, title: str = "", top: int = TOP) -> Result:
        several, result = len(self.leagues) > 1, Result(title=title)
        for place, league in enumerate(self.leagues, 1):
            apart, ending = (f"Group {place} of {len(self.leagues)}. ", f"_{place}") if several else ("", "")
            part = league_section(league, self._keys_of(league), top, apart)
            charts = [
                replace(each, name=each.name + ending, title=apart + each.title) for each in part.charts
            ]
            tables = {name + ending: table for name, table in part.tables.items()}
            result = result.then(
                replace(part, tables=tables, charts=tuple(charts if place <= MOST_DRAWN else ()))
            )
        return result.then(Result(cautions=(APART,) * several))

    def tables(self, top: int = TOP) -> list[Table]:
        found = list(self.report(top=top).tables.values())
        if len(self.leagues) > 1:
            found[-1] = replace(found[-1], notes=(*found[-1].notes, APART))
        return found

    def leaders(self) -> list[Record]:
        """The best run of each group's best setup."""
        return [league.leader for league in self.leagues]

    def verdicts(self) -> list[list[str]]:
        """For each leader, what it won and what to bear in mind."""
        return [[win(league), *cautions(league)] for league in self.leagues]

    def export(self) -> pd.DataFrame:
        """Every line of every group, with all its metrics."""
        frames = [
            league.frame(self._all_keys()).assign(
                group=place,
                ranked_by=league.metric,
                scored_on=league.scored,
                run_ids=[" ".join(run.run_id for run in runs) for runs in league.setups],
            )
            for place, league in enumerate(self.leagues, 1)
        ]
        return pd.concat(frames, ignore_index=True)

    def brief(self) -> Table:
        """Every line, in as few columns as a page holds."""
        frame, several = self.export(), len(self.leagues) > 1
        keys = self._all_keys()
        metrics = [key for league in self.leagues for key in (league.metric, f"{league.metric}_sd")]
        columns = dict.fromkeys([*(["group"] if several else []), "rank", *keys, "seeds", *metrics, *SHOWN])
        notes = [
            f"{f'Group {place}: ' if several else ''}Ranked by {league.metric}, on {league.scored}."
            for place, league in enumerate(self.leagues, 1)
        ]
        warnings = dict.fromkeys(note for league in self.leagues for note in cautions(league))
        shown = frame.filter(columns).dropna(axis=1, how="all")
        return marked(Table(shown, "Runs, best first", notes=(*notes, *warnings)), self.leagues)

    def _all_keys(self) -> list[str]:
        return list(dict.fromkeys(key for league in self.leagues for key in self._keys_of(league)))

    def _keys_of(self, league: League) -> list[str]:
        if len(self.leagues) == 1:
            return league.factors or ["experiment", "forecaster"]
        shared = [
            key for key in self.keys if key in ("variant", "experiment", "index", "forecaster", "split")
        ]
        shared = [key for key in shared if any(key in runs[0].params for runs in league.setups)]
        return list(dict.fromkeys([*shared, *league.factors])) or ["experiment", "forecaster"]


def show_tables(tables: Sequence[Table]) -> None:
    for table in tables:
        print()
        print_table(table)
