"""The commented study file that `joulecast init` writes."""

from __future__ import annotations

import keyword
import math
import os
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from joulecast.core.capacity import capacity_pairs
from joulecast.core.panel import NO_ENTITY, Panel
from joulecast.core.words import listing
from joulecast.data.functions import FUNCTIONS
from joulecast.data.kinds import with_kinds
from joulecast.data.load import Dataset
from joulecast.data.names import split_bracket
from joulecast.data.spec import DataSpec
from joulecast.data.starter_mix import PowerMix, find_power_mix
from joulecast.data.totals import find_totals

_LITTLE_WORDS = {"of", "the", "and", "in", "for", "from", "by", "to", "a", "und", "der", "de"}
_TAKEN = {*FUNCTIONS, *keyword.kwlist, "index", "year"}
_LONGEST_NAME = 28
_MOST_INDICATORS = 12  # offered in a comment
_MOST_BESIDE_A_MIX = 24

_STUDY = """\
# A joulecast study. Run it with: joulecast run {study}
data:
  files: {files}  # relative to this file
{settings}
  series:  # short name: the name in the file. Delete those that you do not need, here and below
{series}
{derived}

{kinds}{parts}{questions}

# For an index, uncomment these lines and say of each indicator which is better: higher or lower.
# index: entropy
# indicators:
{indicators}
# These years fix the index's scale and weights, so that past scores stay as they are when data are added.
reference_years: {{from: {start}, to: {end}}}
"""
_DERIVED = """\
  # derived:  # arithmetic and {functions}
  #   my_series: {example}"""
_QUESTIONS = """\
horizon: 5  # years ahead, or a last year

# To forecast one series from the others:
# target: {first}

# scenarios:
#   lower: {{{first}: {{below_trend: 10%, in: {later}}}}}
# policy_targets:
#   - {{name: A cut, series: {first}, falls_by: 10%, from: {end}, in: {later}}}"""


def starter_study(spec: DataSpec, dataset: Dataset, destination: Path) -> tuple[str, list[str]]:
    """Returns the study's text, and notes for its user."""
    totals = find_totals(dataset.panel, dataset.panel.series_names)
    panel, table = with_kinds(dataset.panel, None, totals), dataset.observed
    short = {name: each for each, name in short_names(table["series"].unique()).items()}
    mix = find_power_mix(panel, [name for name in short if name in panel.series_names], totals)
    used = _used(list(short), panel, mix)
    totals = {
        total: parts
        for total, parts in totals.items()
        if {total, *parts} <= {*used} and not (mix and {total, *parts} & {*mix.parts})
    }
    notes = [
        f"{total} is the sum of {listing(parts, 12)} in every year: see 'parts' in the study."
        for total, parts in totals.items()
    ]
    parts = {short[total]: [short[part] for part in members] for total, members in totals.items()}
    kinds = {short[name]: panel.kind(name).words for name in used if panel.kind(name).words != ["amount"]}

    years = table[table["series"].isin(used)].groupby("series")["year"].agg(["min", "max"])
    start, end = years["min"].max(), years["max"].min()  # the years that every series covers
    if end - start < 4:
        start, end = years["min"].min(), years["max"].max()
    first, second, *_ = *(short[name] for name in used), 1000
    derived = _DERIVED.format(functions=", ".join(FUNCTIONS), example=f"{first} / {second}")
    questions = _QUESTIONS.format(first=first, end=end, later=years["max"].max() + 5)
    assumed: dict[str, str] = {}
    if mix:
        total = short[mix.total] if mix.total else _unused("power", short.values())
        parts[total] = [short[name] for name in mix.parts]
        derived, questions = _about_mix(mix, short, total)
        notes.append(
            f"{total} is the sum of {listing(parts[total], 12)}: see 'parts' in the study, and the example "
            "scenarios and target."
        )
        if mix.unit_is_assumed:
            assumed = dict.fromkeys([*mix.parts, mix.total or ""], mix.unit)
            notes.append(
                f"The table gives the power mix no unit. If it is not {mix.unit}, correct the study."
            )
    text = _STUDY.format(
        study=_comment(destination.name),
        files=_yaml([_relative(file.path, destination.parent) for file in spec.files]),
        settings="\n".join(f"  {line}" for line in _settings(spec, dataset)),
        series="\n".join(
            f"    {'# ' * (name not in used)}{_series_line(each, name, panel.unit(name), assumed.get(name))}"
            for name, each in short.items()
        ),
        derived=derived,
        kinds=_block(
            "kinds:  # as guessed: a source, a measure, or one of each. Correct any that is wrong", kinds
        ),
        parts=_block("parts:  # these add up in every year, and so will their forecasts", parts),
        questions=questions,
        indicators="\n".join(f"#   {short[name]}: {{better: }}" for name in used[:_MOST_INDICATORS]),
        start=start,
        end=end,
    )
    return text, notes


def _used(names: list[str], panel: Panel, mix: PowerMix | None) -> list[str]:
    """Returns the series that are not commented out: only the power mix, if a wide table has one."""
    if mix is None:
        return names
    if len(names) <= _MOST_BESIDE_A_MIX:
        return [name for name in names if name not in mix.subtotals]
    capacities = [name for name, generation in capacity_pairs(panel).items() if generation in mix.parts]
    return [name for name in names if name in (*mix.parts, mix.total, *capacities)]


def _about_mix(mix: PowerMix, short: Mapping[str, str], total: str) -> tuple[str, str]:
    """Returns the text of the study's derived series, and that of its questions."""
    share, co2 = (_unused(name, short.values()) for name in ("renewable_share", "power_co2"))
    derived = mix.derived(short, total, share, co2)
    heading = "derived:  # the CO2 factors are typical ones: put in your own if you have them"
    questions = f"horizon: {mix.goal_year + 5}  # years ahead, or a last year\n\n"
    questions += _block("scenarios:  # examples: change them, and add your own", mix.scenarios(short))
    if share in derived:
        questions += f"policy_targets:  # an example, and nobody's policy\n  - {_yaml(mix.target(share))}"
    return textwrap.indent(_block(heading, derived), "  ").rstrip(), questions.rstrip()


def _unused(name: str, taken: Collection[str]) -> str:
    return _unused(f"{name}_total" if name == "power" else f"{name}_", taken) if name in taken else name


def _block(heading: str, entries: Mapping[str, Any]) -> str:
    lines = [f"  {_yaml(name)}: {_yaml(value)}" for name, value in entries.items()]
    return "\n".join([heading, *lines, "\n"]) if lines else ""


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Maps a name that can stand in a formula to each of `names`: `gdp` to `GDP (current US$)`."""
    forms = {name: _forms(name) for name in names}
    users = Counter(form for options in forms.values() for form in set(options))
    shorts: dict[str, str] = {}
    for name, options in forms.items():
        base = short = next((form for form in options if users[form] == 1), options[0])
        while short in shorts:
            short = f"{base}_{len(shorts) + 1}" if short == base else f"{short}_"
        shorts[short] = name
    return shorts


def _forms(name: str) -> list[str]:
    """Returns ever longer identifiers for a name."""
    if name.isidentifier() and name == unicodedata.normalize("NFKC", name) and name not in _TAKEN:
        return [name]
    main, whole = _words(split_bracket(name)[0]), _words(name)
    fitting = max((n for n in range(1, len(main) + 1) if len("_".join(main[:n])) <= _LONGEST_NAME), default=1)
    choices = [main[:fitting], *(whole[:n] for n in range(fitting + 1, len(whole) + 1))]
    forms = ["_".join(words) or "series" for words in choices]
    return [
        f"{form}_value" if form in _TAKEN else form if form.isidentifier() else f"x{form}" for form in forms
    ]


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name).lower().replace("%", " pct ")
    words = "".join(char if f"x{char}".isidentifier() else " " for char in plain).split()
    return [word for word in words if word not in _LITTLE_WORDS] or words


def _settings(spec: DataSpec, dataset: Dataset) -> list[str]:
    """Returns lines for the options that were given, and comments for the main ones that were not."""
    given = spec.model_dump(mode="json", exclude_defaults=True, exclude={"files", "only", "years"})
    lines = [f"{key}: {_yaml(value)}" for key, value in given.items()]
    entities = dataset.panel.entities
    if entities == (NO_ENTITY,):
        lines.append("# entity: China  # whose figures these are")
    elif len(entities) > 1 and not spec.entities:
        lines.append(
            f"# entities: {_yaml(entities[:1])}  # all, if left out: {_comment(listing(entities, most=4))}"
        )
    first = spec.years.first or dataset.table["year"].min()
    if spec.years.last:
        return [*lines, f"years: {{from: {first}, to: {spec.years.last}}}"]
    return [*lines, f"years: {{from: {first}}}  # no end, so that next year's figures count too"]


def _series_line(short: str, name: str, unit: str, assumed: str | None) -> str:
    if assumed:
        return f"{_yaml(short)}: {_yaml({'name': name, 'unit': assumed})}  # the unit is assumed"
    return f"{_yaml(short)}: {_yaml(name)}" + (f"  # {_comment(unit)}" if unit and unit not in name else "")


def _relative(path: str, folder: Path) -> str:
    try:
        relative = Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return Path(path).resolve().as_posix()
    return f"./{relative}" if relative.startswith("~") else relative


def _yaml(value: Any) -> str:
    """Writes a value on one line, with quotes round every text that could be read as something else."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_yaml(key)}: {_yaml(item)}' for key, item in value.items())}}}"
    if isinstance(value, str) and value.isidentifier() and yaml.safe_load(value) == value:
        return value
    if isinstance(value, str):
        return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
    return str(value).lower()


def _comment(text: str) -> str:
    return re.sub(r"\s", " ", "".join(char if char.isprintable() else " " for char in text))
