"""Which of the improved whale algorithm's three changes matters."""

from collections.abc import Mapping

import pandas as pd

from joulecast.core.charts import Bars
from joulecast.core.result import Result, Table
from joulecast.core.words import listing
from joulecast.studies.contest.ablation import CLEAR_SHARE
from joulecast.studies.contest.ablation import effects as effects_of
from joulecast.studies.contest.lineup import UNCHANGED
from joulecast.studies.contest.scores import Scores
from joulecast.tuners.whale import SWITCHES

VERBS = {
    "helps": ("helps", "help"),
    "harms": ("does harm", "do harm"),
    "mixed": ("cuts both ways", "cut both ways"),
}


def ablation_section(scores: Scores, suite_names: Mapping[str, str]) -> Result:
    """`suite_names` holds the words for each suite, such as "12 shifted functions"."""
    effects = effects_of(scores)
    labelled = effects.assign(
        change=[_words(*pair) for pair in zip(effects["switch"], effects["form"], strict=True)]
    )
    verdicts = [_verdict(labelled[labelled["suite"] == suite], where) for suite, where in suite_names.items()]
    notes = (
        "Each change is tested against the same variant with that switch off, on every problem and under all "
        "nine settings of the other two switches. Better, tied and worse count those tests.",
    )
    return Result(
        title="Which of IWOA's three changes matters",
        answer=(*verdicts, *_against_woa(scores, suite_names)),
        tables={"effects": Table(effects, "What each change does", notes=notes, headline=True)},
        charts=(
            Bars(
                name="effects",
                title="Places gained by each change",
                caption="The mean rank with the switch off, less the mean rank with it on.",
                y_label="Places gained",
                frame=labelled.pivot_table("places_gained", "change", "suite", sort=False),
            ),
        ),
        method=(
            f"A variant's name gives the forms of its {listing(map(_words, SWITCHES))}, in that order; "
            f"{UNCHANGED} is WOA.",
            f"A change helps if it gains places, wins at least {CLEAR_SHARE:.0%} of its tests and loses "
            "fewer. The reverse is harm. Any other change with that many wins or losses cuts both ways.",
        ),
    )


def _verdict(effects: pd.DataFrame, where: str) -> str:
    effect = effects.set_index("change").sort_values("places_gained", key=abs, ascending=False)["effect"]
    clauses = [
        f"the {listing(names, last=' and the ')} {verbs[len(names) > 1]}"
        for kind, verbs in VERBS.items()
        if len(names := effect.index[effect == kind])
    ]
    if (effect == "none").any():
        clauses.append(f"no {'other ' * bool(clauses)}change makes a clear difference")
    return f"On {where}, {'; '.join(clauses)}."


def _against_woa(scores: Scores, suite_names: Mapping[str, str]) -> tuple[str, ...]:
    challenger = scores.lineup.challenger
    if challenger == UNCHANGED:
        return ()
    records = [
        "better on {better} and worse on {worse} of {of}".format(
            **scores.record(suite).loc[UNCHANGED], of=where
        )
        for suite, where in suite_names.items()
    ]
    return (f"Against WOA, {challenger} is {', and '.join(records)}.",)


def _words(switch: str, form: str = "") -> str:
    return f"{form} {switch.replace('_', ' ')}".strip()
