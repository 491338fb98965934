"""What the answer must say of the data and of limits before it is quoted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from joulecast.core.key import Key
from joulecast.core.result import MOST_IN_ANSWER, Result, findings
from joulecast.core.topics import Topic
from joulecast.core.words import count, listing
from joulecast.data.corrections import sentences
from joulecast.data.suspects import Suspect
from joulecast.report.numbers import figure
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import Names
from joulecast.studies.limits import Binding

MOST_FIXES = 2
MOST_IN_NOTES = 20


def with_suspects(
    result: Result,
    suspects: Sequence[Suspect],
    called: Callable[[Key], str] = str,
    rests_on: Callable[[Suspect], bool] = lambda suspect: not suspect.set_aside,
) -> Result:
    """Adds doubtful values to the analyst's fixes, and to the answer if it rests on one."""
    ordered = sorted(suspects, key=lambda each: (not rests_on(each), each.key.entity not in result.leading))
    most = MOST_FIXES if len(ordered) <= MOST_IN_NOTES else 1
    doubts = [each for each in ordered if rests_on(each)]
    kept = MOST_IN_ANSWER - 1 if doubts and result.fans else len(result.answer)
    return replace(
        result,
        answer=(*result.answer[:kept], *_doubt(doubts, called)),
        findings=(*findings(Topic.OUTLOOK, result.answer[kept:]), *result.findings),
        fixes=(*sentences(ordered, most, called=called), *result.fixes),
        data_notes=(*result.data_notes, *sentences(ordered[most:], MOST_IN_NOTES, called=called)),
    )


def _doubt(suspects: Sequence[Suspect], called: Callable[[Key], str]) -> Iterator[str]:
    if suspects:
        first, more = suspects[0], len(suspects) - 1
        others = f", as {'is' if more == 1 else 'are'} {count(more, 'other')}" * bool(more)
        value = f"the {first.year} figure for {called(first.key)}"
        yield f"This rests on a value that is in doubt: {value} is far from those around it{others}."


def limits_section(bindings: Sequence[Binding], focus: Focus) -> Result:
    """Says where a forecast meets a limit. For a minor member of a group, levelling off is a detail."""
    main, aside = list[Binding](), list[Binding]()
    for each in bindings:
        is_detail = each.bends and focus.is_group and each.key.entity not in focus.entities
        (aside if is_detail else main).append(each)
    floored = dict.fromkeys(each.key.series for each in bindings if each.assumed and not each.bends)
    return Result(
        answer=tuple(_sentences(main, focus.names)),
        details=tuple(_sentences(aside, focus.names)),
        fixes=(f"If {listing(floored, 3, ' or ')} can go below 0, give it between: [null, null].",)
        * bool(floored),
    )


def _sentences(bindings: Sequence[Binding], names: Names) -> Iterator[str]:
    def named(found: Sequence[Binding]) -> str:
        if len(found) > 3:
            return f"{count(len(found), 'series')}, such as {named(found[:1])}"
        return listing(
            f"{names.key(each.key)} {'near' if each.bends else 'at'} "
            f"{figure(each.limit, names.plan.history.unit(each.key.series))} from {each.year}"
            for each in found
        )

    if bent := [each for each in bindings if each.bends]:
        yield f"A share cannot pass its limit, so the forecast levels off: {named(bent)}."
    if stopped := [each for each in bindings if not each.bends]:
        yield f"The forecast reaches a limit and stays there: {named(stopped)}."
