"""How to read the first screen, for someone who knows no statistics."""

from joulecast.core.result import Result

RANGE = "The outcome should fall inside an 80% range four times in five."
ODDS = "Odds of 25% mean that it happens in one of every four simulated futures."


def legend(result: Result) -> str:
    return " ".join([ODDS] * bool(result.odds) + [RANGE] * bool(result.fans))
