"""A contest on the test functions."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.settings import Choice
from joulecast.core.words import listing
from joulecast.studies.contest.lineup import line_up
from joulecast.studies.contest.runs import BenchmarkProblem, run_tuners
from joulecast.studies.contest.scores import Scores
from joulecast.studies.contest.spec import ContestSpec
from joulecast.tuners.functions import FUNCTIONS


@dataclass(frozen=True, eq=False)
class FunctionContest:
    spec: ContestSpec
    scores: Scores  # its suites are the forms of the functions


def function_contest(contest: ContestSpec, tuner: Choice, seed: int) -> FunctionContest:
    lineup = line_up(contest, tuner)
    return FunctionContest(contest, Scores(run_tuners(_problems(contest, seed), lineup, contest), lineup))


def _problems(contest: ContestSpec, seed: int) -> list[BenchmarkProblem]:
    # A function's seed does not depend on which others are run.
    seeds, size = np.random.SeedSequence(seed).generate_state(len(FUNCTIONS)).tolist(), contest.dimensions
    problems = [
        BenchmarkProblem(
            form,
            name,
            partial(function.objective, size, form != "plain", function_seed, rotated=form == "rotated"),
            function.box(size),
            function_seed,
            function.minimum(size),
        )
        for form in dict.fromkeys(contest.forms)
        for (name, function), function_seed in zip(FUNCTIONS.items(), seeds, strict=True)
        if name in contest.functions and (form == "plain" or function.shiftable)
    ]
    if not problems:
        cure = "Add plain to contest.forms, or another function."
        raise InputError(f"{listing(contest.functions)} has no shifted form. {cure}")
    return problems
