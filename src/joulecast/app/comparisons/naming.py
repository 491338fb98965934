"""Names for runs, and for groups of them, from the settings that tell them apart."""

from collections.abc import Mapping, Sequence

from joulecast.app.tracking.record import LONGEST_VALUE, short
from joulecast.core.words import listing

Params = Mapping[str, str]
# Where several parameters change together, the earliest here names the change.
TELLING_FIRST = ("variant", "experiment", "data", "target", "index", "forecaster", "tuner", "split")
TELLING_LAST = ("forecaster.drivers_as", "seed", "plugins", "version")  # the first follows the kernel


def telling_keys(runs: Sequence[Params]) -> list[str]:
    """The fewest parameters that tell these runs apart. A setting that follows its option is left out."""
    keys = {key for params in runs for key in params}
    middle = sorted(keys - {*TELLING_FIRST, *TELLING_LAST}, key=lambda key: (key.count("."), key))
    telling, kinds = [], [0] * len(runs)
    for key in (*TELLING_FIRST, *middle, *TELLING_LAST):
        finer: dict[tuple[int, str | None], int] = {}
        split = [
            finer.setdefault((kind, run.get(key)), len(finer)) for kind, run in zip(kinds, runs, strict=True)
        ]
        if len(finer) > max(kinds, default=0) + 1:
            telling.append(key)
        kinds = split
    return telling


def label(params: Params, keys: Sequence[str]) -> str:
    """`svr pso seed=1`. An option goes by its name alone, since the UI's column of names is narrow."""
    pairs = [(key, params[key]) for key in keys if key in params]
    return " ".join(
        text if key in TELLING_FIRST and text != "none" else f"{key}={text}" for key, text in pairs
    )


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 3]}..."


def abridged(runs: Sequence[Params]) -> list[dict[str, str]]:
    """The parameters with each long value replaced by how it differs from those of the other runs."""
    long_keys = {key for run in runs for key, text in run.items() if len(text) > LONGEST_VALUE}
    names = {key: _abridged([run[key] for run in runs if key in run]) for key in long_keys}
    return [{key: names[key][text] if key in names else text for key, text in run.items()} for run in runs]


def _abridged(texts: Sequence[str]) -> dict[str, str]:
    """`with co2` or `without co2`. Different values keep different names."""
    # Up to format 2, a long value was stored cut short.
    stored_as = {short(text): text for text in set(texts) if len(text) > LONGEST_VALUE}
    whole = sorted(set(texts) - stored_as.keys())
    items = {text: dict.fromkeys(item.strip("{}[]") for item in text.split(", ")) for text in whole}
    every = list(dict.fromkeys(item for own in items.values() for item in own))
    varying = [item for item in every if not all(item in own for own in items.values())]
    names: dict[str, str] = {}
    for text, own in items.items():
        has, lacks = [item for item in varying if item in own], [item for item in varying if item not in own]
        fewer = (
            f"with {listing(has)}" if has and not 0 < len(lacks) < len(has) else f"without {listing(lacks)}"
        )
        name = cut(fewer if varying and len(fewer) < len(text) else text)
        names[text] = f"{name} ({len(names) + 1})" if name in names.values() else name
    return names | {old: names[text] for old, text in stored_as.items()}
