"""The verdict, tables and chart that every contest has."""

import re

import pandas as pd

from joulecast.core.charts import Bars
from joulecast.core.result import Emphasis, Result, Table
from joulecast.core.words import count, listing, p_value
from joulecast.evaluation.ranks import LEVEL
from joulecast.report.sections.emphasis import best_in_columns
from joulecast.studies.contest.lineup import UNTUNED, settings_of
from joulecast.studies.contest.runs import curves_frame
from joulecast.studies.contest.scores import PROBLEM, Scores

VERBS = {"better": "beats", "tied": "cannot be told from", "worse": "loses to"}


def named(label: str) -> str:
    """`none` is a tuner's name in tables, but would read as "nobody" in a sentence."""
    return "the untuned model" if label == UNTUNED else label


def verdict(scores: Scores, suite: str, where: str) -> str:
    """Says who leads, and whom the challenger beats. `where` opens the sentence."""
    ranking, challenger = scores.rankings[suite], scores.lineup.challenger
    opening = f"{where} at {count(scores.lineup.evaluations, 'evaluation')}"
    test = f"(Friedman test, {p_value(ranking.p)})"
    if ranking.p >= LEVEL:
        return f"{opening}, the tuners cannot be told apart {test}."
    places = ranking.mean_ranks.rank(method="min").astype(int)
    leaders = list(places.index[places == 1])
    lead = f"{listing(map(named, leaders))} {'ranks' if len(leaders) == 1 else 'rank'} first of {len(places)}"
    if challenger not in leaders:
        lead += f" and {challenger} is number {places[challenger]}"
    outcomes = scores.outcomes(suite)
    clauses = [
        f"{verb} {listing(map(named, rivals), 10)}"
        for outcome, verb in VERBS.items()
        if len(rivals := outcomes.index[outcomes == outcome])
    ]
    pairs = f" Pair by pair, {challenger} {'; it '.join(clauses)}." if clauses else ""
    return f"{opening}, {lead} {test}.{pairs}"


def standing_marks(scores: Scores, standings: pd.DataFrame) -> Emphasis:
    """Marks the best and the clearly different ranks, in a table of tuners with a column for each suite."""
    outcomes = {f"{suite}_rank": scores.outcomes(suite) for suite in scores.rankings}
    clear = [
        (row, column)
        for column, against in outcomes.items()
        for row, tuner in enumerate(standings["tuner"])
        if against.get(tuner, "tied") != "tied"
    ]
    test = f"Differs from {scores.lineup.challenger} at {LEVEL:.0%}, with Holm's correction."
    return Emphasis(best_in_columns(standings, outcomes), clear, test)


def ranks_section(scores: Scores, measure: str) -> Result:
    """`measure` names the value that was minimised."""
    lineup, runs = scores.lineup, int(scores.runs["run"].max())
    weak = f"With {runs} runs, no pair of tuners can differ significantly. Raise contest.runs."
    ranks = {suite: ranking.mean_ranks for suite, ranking in scores.rankings.items()}
    curves = {problem: curves_frame(by_tuner, lineup.drawn) for problem, by_tuner in scores.searches.items()}
    return Result(
        cautions=() if scores.enough_runs else (weak,),
        tables=_tables(scores, pd.concat(curves, names=[*PROBLEM, "evaluations"]).reset_index(), measure),
        charts=(
            Bars(
                name="mean_ranks",
                title="Mean rank of each tuner",
                caption="A shorter bar is better.",
                y_label="Mean rank (1 is the best)",
                frame=pd.DataFrame(ranks).sort_values(next(iter(ranks))).rename(index=named),
            ),
        ),
        method=(
            f"Each tuner made {runs} independent runs on each problem, with a budget of "
            f"{count(lineup.evaluations, 'evaluation')} a run.",
            f"On each problem, {count(len(lineup.pairs), 'pair')} of tuners went through a two-sided "
            f"rank-sum test at {LEVEL:.0%}, with Holm's correction. One tuner beats another only if the "
            "Friedman test finds a difference, and it is better on every problem, or on so many that a sign "
            "test with Holm's correction rules out chance.",
            *([f"Values that agree to {scores.digits} digits count as equal."] if scores.digits else []),
            "Where a whale tuner's switch says repaired, the form is joulecast's and not the paper's.",
        ),
        metrics={"evaluations": float(scores.runs["evaluations"].sum())}
        | {f"mean_rank_{suite}": float(each[lineup.challenger]) for suite, each in ranks.items()},
        curves={
            "/".join(map(_metric_name, ("convergence", *problem, label))): curve.to_dict()
            for problem, frame in curves.items()
            for label, curve in frame.items()
        },
    )


def _metric_name(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text.encode("ascii", "backslashreplace").decode())


def _tables(scores: Scores, convergence: pd.DataFrame, measure: str) -> dict[str, Table]:
    overall = [(suite, each.statistic, each.p) for suite, each in scores.rankings.items()]
    settings = [(label, settings_of(tuner)) for label, tuner in scores.lineup.tuners.items()]
    return {
        "results": Table(
            scores.summary,
            f"The final {measure} over all runs, and the rank of its mean",
            notes=("Seconds are processor time for all of a tuner's runs.",),
        ),
        "friedman": Table(
            pd.DataFrame(overall, columns=["suite", "statistic", "p"]),
            "Friedman test: do the tuners differ at all?",
            notes=("Blocks are the suite's problems, or the runs if it has one problem.",),
        ),
        "pairwise": Table(
            scores.tests, "Rank-sum tests of each tuner against a rival, with Holm's correction"
        ),
        "convergence": Table(
            convergence, f"The median run's best {measure} so far, less the minimum where that is known"
        ),
        "tuners": Table(pd.DataFrame(settings, columns=["tuner", "settings"]), "Who took part"),
        "runs": Table(scores.runs, f"The final {measure} of every run"),
    }
