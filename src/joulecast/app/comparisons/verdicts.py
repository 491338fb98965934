"""What a ranking shows, and what it does not, in sentences."""

from collections.abc import Iterator

from joulecast.app.comparisons.league import OF_INDEX, TRUE, League, mixes_skills
from joulecast.core import words
from joulecast.core.grouping import grouped
from joulecast.core.result import METRICS

STANDINGS = {
    "better": "It is clearly better than {}.",
    "worse": "On the errors of all seeds together, it is worse than {}.",
    "tied": "It cannot be told from {}.",
    "untested": "There are too few origins to tell it from {}.",
}


def verdict(league: League) -> str:
    """Returns one paragraph, so that no group's sentence is taken for a repeat of another's."""
    outcomes = grouped((test.outcome, league.name(at)) for at, test in league.tests.items())
    standing = [
        form.format(words.listing(outcomes[key], 4)) for key, form in STANDINGS.items() if key in outcomes
    ]
    untested = [] if league.joint_first[1:] and not league.tests else not_tested(league)
    return " ".join([*_first_place(league, bool(outcomes.keys() - {"better"})), *standing, *untested])


def _first_place(league: League, contested: bool) -> Iterator[str]:
    firsts, metric = [league.name(at) for at in league.joint_first], league.metric
    runs, seeds = words.count(sum(map(len, league.setups)), "run"), len(league.setups[0])
    score = words.amount(league.scale * league.scores[metric][0], unit(metric), 3)
    measure = f"{metric} ({score}{f', as a mean of {seeds} seeds' * (seeds > 1)}), on {league.scored_on}."
    if not firsts:
        yield f"There is no leader: no run has a {metric}, on {league.scored_on}."
    elif len(league.setups) == 1:
        yield f"There is only {firsts[0]} to rank by {measure}"
    elif firsts[1:]:
        yield f"There is no leader. Of {runs}, {words.listing(firsts, 4)} tie by {measure}"
    else:
        yield f"{firsts[0]} is ahead, but not clearly." if contested else f"The leader is {firsts[0]}."
        yield f"It is first of {runs} by {measure}"
    if "skill" in league.scores and league.scores["skill"].max() < 0:
        yield "Every run does worse than the naive forecast."


def not_tested(league: League) -> list[str]:
    return [
        f"{league.name(0)} was not tested against {words.listing(map(league.name, setups), 4)}: {reason}."
        for reason, setups in grouped((why, at) for at, why in league.untested.items()).items()
    ]


def cautions(league: League) -> Iterator[str]:
    one_each, scores = [runs[0] for runs in league.setups], league.scores
    indices_differ = any(key.partition(".")[0] in ("index", "indicators") for key in league.factors)
    of_index = league.metric.startswith(OF_INDEX)
    if len({run.tags.get("truth") for run in one_each}) > 1 or (indices_differ and of_index):
        yield (
            "These runs forecast differently built series, such as different indices, so their errors do "
            "not compare. Skill does: it is the share by which a run's error is below naive's."
        )
    elif indices_differ and f"{OF_INDEX}skill" in scores:
        yield (
            "These errors are the target's, which the index does not change. To rank the index "
            f"forecasts, use `joulecast compare --metric {OF_INDEX}skill`."
        )
    if mixes_skills(one_each):
        yield "Runs of joulecast 0.1 measured skill in another way. Rerun them to compare it."
    if league.saw_drivers and not league.metric.endswith(TRUE):
        yield (
            "With score_with=observed_drivers, the errors of a model that uses drivers are conditional "
            "on their observed values, and flatter it against a true forecast."
        )
    for metric in [key for key in (league.metric, *METRICS) if key in METRICS and key + TRUE in scores][:1]:
        if (true := scores[metric + TRUE]).min() < true[0] and metric != "r2":
            yield (
                f"On true forecasts, {league.name(true.idxmin())} has the lowest {metric}: "
                f"{words.number(true.min(), 3)}, against the leader's {words.number(true[0], 3)}."
            )


def unit(metric: str) -> str:
    return "%" if any(part in metric for part in ("skill", "mape", "band")) else ""
