"""Runs ranked against those that were scored on the same data and years, with seeds pooled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from joulecast.app.comparisons.league import OF_INDEX, TRUE, FileOf, League, saw_drivers
from joulecast.app.comparisons.league_report import SHOWN, TOP, league_section, league_tables, marked
from joulecast.app.comparisons.naming import abridged, distinguishing_keys, label
from joulecast.app.comparisons.verdicts import cautions, verdict
from joulecast.app.tracking.record import Record
from joulecast.core import words
from joulecast.core.errors import unknown
from joulecast.core.grouping import grouped
from joulecast.core.result import Result, Table
from joulecast.report.terminal import print_table

APART = "The groups were scored on different data or years, so they are ranked apart."
MOST_DRAWN = 6  # groups
SCORING = ("data", "target", "split", "horizon", "forecast_from")  # the settings that usually part groups


class Ranking:
    def __init__(
        self,
        records: Iterable[Record],
        metric: str | None = None,
        file_of: FileOf = lambda record, name: None,
    ) -> None:
        """`records` come newest first, and only the newest of identical runs counts."""
        records = list(records)
        ignores_drivers = bool(metric and (metric.endswith(TRUE) or metric.startswith(OF_INDEX)))
        groups: dict[tuple[str, str, bool], dict[frozenset, Record]] = {}
        for record, params in zip(records, abridged([each.params for each in records]), strict=True):
            conditional = saw_drivers(record) and not ignores_drivers
            key = record.tags.get("data", ""), record.tags["cases"], conditional
            groups.setdefault(key, {}).setdefault(frozenset(params.items()), replace(record, params=params))
        everyone = [record for alike in groups.values() for record in alike.values()]
        if metric and metric not in (known := {key: 0 for record in everyone for key in record.metrics}):
            raise unknown("metric", metric, known)
        self.leagues = [League.of(list(alike.values()), metric, file_of) for alike in groups.values()]
        self._by_cases = grouped((key[:2], league) for key, league in zip(groups, self.leagues, strict=True))
        # Each line must be recognisable among the other tables' lines too.
        self.keys = distinguishing_keys([{**record.params, "seed": ""} for record in everyone])

    @cached_property
    def headings(self) -> list[str]:
        """These open each group's sentences and captions, as in `Group 1 of 2 (horizon=3). `"""
        if len(self.leagues) == 1:
            return [""]
        names = enumerate(_group_names(self.leagues), 1)
        return [f"Group {place} of {len(self.leagues)} ({name}). " for place, name in names]

    def report(self, title: str = "", top: int = TOP) -> Result:
        result = Result(title=title, cautions=tuple(self.reasons_apart()))
        for place, (league, heading) in enumerate(zip(self.leagues, self.headings, strict=True), 1):
            part = league_section(league, self._keys_of(league), top, place <= MOST_DRAWN)
            result = result.then(_headed(part, heading, f"_{place}" * bool(heading)))
        return result

    def tables(self, top: int = TOP) -> list[Table]:
        found = [
            replace(table, caption=heading + table.caption)
            for league, heading in zip(self.leagues, self.headings, strict=True)
            for table in league_tables(league, self._keys_of(league), top).values()
        ]
        return [*found[:-1], *(replace(t, notes=(*t.notes, *self.reasons_apart())) for t in found[-1:])]

    def reasons_apart(self) -> Iterator[str]:
        if len(self._by_cases) > 1:
            yield APART
        for leagues in (leagues for leagues in self._by_cases.values() if leagues[1:]):
            runs = [run for league in leagues for setup in league.setups for run in setup]
            metric = next(
                (key for key in ("skill", "mape") if any(key + TRUE in r.metrics for r in runs)), ""
            )
            reason = "Runs that were given the drivers' observed values are ranked apart from the rest."
            if metric and (both := League.of(runs, metric + TRUE, leagues[0].file_of)).joint_first:
                firsts = words.listing(map(both.name, both.joint_first), 4)
                reason += f" On the true forecasts of all, {firsts} would come first"
                reason += f": see `joulecast compare --metric {both.metric}`."
            yield reason

    def leaders(self) -> list[Record]:
        """Returns the best run of each group's best setup."""
        return [league.leader for league in self.leagues]

    def verdicts(self) -> list[list[str]]:
        """Says for each group who came first, and what to bear in mind."""
        pairs = zip(self.headings, self.leagues, strict=True)
        return [[heading + verdict(league), *cautions(league)] for heading, league in pairs]

    def export(self) -> pd.DataFrame:
        """Returns every line of every group, with all its metrics."""
        frames = [
            league.frame(self._all_keys()).assign(
                group=place,
                ranked_by=league.metric,
                scored_on=league.scored_on,
                run_ids=[" ".join(run.run_id for run in runs) for runs in league.setups],
            )
            for place, league in enumerate(self.leagues, 1)
        ]
        return pd.concat(frames, ignore_index=True)

    def brief(self) -> Table:
        """Returns every line, in as few columns as a page holds."""
        frame, several = self.export(), len(self.leagues) > 1
        keys = self._all_keys()
        metrics = [key for league in self.leagues for key in (league.metric, f"{league.metric}_sd")]
        columns = dict.fromkeys([*(["group"] if several else []), "rank", *keys, "seeds", *metrics, *SHOWN])
        pairs = zip(self.headings, self.leagues, strict=True)
        notes = [f"{heading}Ranked by {league.metric}, on {league.scored_on}." for heading, league in pairs]
        warnings = dict.fromkeys(note for league in self.leagues for note in cautions(league))
        shown = frame.filter(columns).dropna(axis=1, how="all")
        if "evaluations" in shown and not shown["evaluations"].any():
            del shown["evaluations"]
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


def _group_names(leagues: Sequence[League]) -> list[str]:
    """Names each group by the settings that all its runs share, and that those of another do not."""
    shared = [
        dict(set.intersection(*(set(runs[0].params.items()) for runs in league.setups))) for league in leagues
    ]
    scoring = [{k: text for k, text in each.items() if k.partition(".")[0] in SCORING} for each in shared]
    bases = ["given observed drivers" if league.saw_drivers else "true forecasts" for league in leagues]
    for settings in (scoring, shared):
        keys = distinguishing_keys([params | {"seed": ""} for params in settings])
        names = [
            ", ".join(filter(None, [label(params, keys), basis * (len(set(bases)) > 1)]))
            for params, basis in zip(settings, bases, strict=True)
        ]
        if all(names) and len(set(names)) == len(names):
            return names
    # The same settings were run on a file that changed, and only its fingerprint tells.
    fingerprints = [f"data {league.leader.tags.get('data', '')[:8]}" for league in leagues]
    return [", ".join(filter(None, each)) for each in zip(names, fingerprints, strict=True)]


def _headed(part: Result, heading: str, ending: str) -> Result:
    """Puts a group's heading on every sentence, table and chart of its section."""
    return Result(
        answer=tuple(heading + each for each in part.answer),
        cautions=tuple(heading + each for each in part.cautions),
        tables={name + ending: replace(t, caption=heading + t.caption) for name, t in part.tables.items()},
        charts=tuple(
            replace(each, name=each.name + ending, title=heading + each.title) for each in part.charts
        ),
    )


def show_tables(tables: Sequence[Table]) -> None:
    for table in tables:
        print()
        print_table(table)
