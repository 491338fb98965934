"""Names for runs, and for groups of them, from the settings that tell them apart."""

from collections.abc import Mapping, Sequence

from joulecast.app.tracking.record import LONGEST_VALUE, short
from joulecast.core.words import listing

Params = Mapping[str, str]
# Where several parameters change together, the earliest here names the change.
FIRST_KEYS = ("variant", "experiment", "data", "target", "index", "forecaster", "tuner", "split")
LAST_KEYS = ("forecaster.drivers_as", "seed", "plugins", "version")  # the first follows the kernel


def distinguishing_keys(runs: Sequence[Params]) -> list[str]:
    """Returns the fewest parameters that tell these runs apart, without any that follows from another."""
    keys = {key for params in runs for key in params}
    middle = sorted(keys - {*FIRST_KEYS, *LAST_KEYS}, key=lambda key: (key.count("."), key))
    chosen, groups = [], [0] * len(runs)
    for key in (*FIRST_KEYS, *middle, *LAST_KEYS):
        finer: dict[tuple[int, str | None], int] = {}
        split = [
            finer.setdefault((group, run.get(key)), len(finer))
            for group, run in zip(groups, runs, strict=True)
        ]
        if len(finer) > max(groups, default=0) + 1:
            chosen.append(key)
        groups = split
    return chosen


def label(params: Params, keys: Sequence[str]) -> str:
    """Returns a name such as `svr pso seed=1`. An option goes by its value alone, to keep names short."""
    pairs = [(key, params[key]) for key in keys if key in params]
    return " ".join(text if key in FIRST_KEYS and text != "none" else f"{key}={text}" for key, text in pairs)


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 3]}..."


def abridged(runs: Sequence[Params]) -> list[dict[str, str]]:
    """Replaces each long value by how it differs from those of the other runs."""
    long_keys = {key for run in runs for key, text in run.items() if len(text) > LONGEST_VALUE}
    names = {key: _abridged([run[key] for run in runs if key in run]) for key in long_keys}
    return [{key: names[key][text] if key in names else text for key, text in run.items()} for run in runs]


def _abridged(texts: Sequence[str]) -> dict[str, str]:
    """Gives each long value a short name of its own, such as `with co2` or `without co2`."""
    # Up to format 2, a long value was stored cut short.
    stored_as = {short(text): text for text in set(texts) if len(text) > LONGEST_VALUE}
    whole = sorted(set(texts) - stored_as.keys())
    items = {text: dict.fromkeys(item.strip("{}[]") for item in text.split(", ")) for text in whole}
    every = list(dict.fromkeys(item for held in items.values() for item in held))
    varying = [item for item in every if not all(item in held for held in items.values())]
    names: dict[str, str] = {}
    for text, held in items.items():
        has = [item for item in varying if item in held]
        lacks = [item for item in varying if item not in held]
        fewer = (
            f"with {listing(has)}" if has and not 0 < len(lacks) < len(has) else f"without {listing(lacks)}"
        )
        name = cut(fewer if varying and len(fewer) < len(text) else text)
        names[text] = f"{name} ({len(names) + 1})" if name in names.values() else name
    return names | {old: names[text] for old, text in stored_as.items()}
