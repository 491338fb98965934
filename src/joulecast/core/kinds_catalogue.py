"""Looks up the words of a name in the catalogue, kinds.toml."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from joulecast.core.kinds import SOURCES

CATALOGUE = Path(__file__).with_name("kinds.toml")
# Chinese, Japanese and Korean leave no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}%/=&+°$€£]|[^\W_{_UNSPACED}]+")
# "Emissions excluding land use change" are no balance, but "power excluding hydro, per head" is an average.
_EXCLUDABLE = {"no_source", "balance", "net", "trade", "change", "amount"}

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class _Catalogue:
    phrases: dict[Phrase, set[str]]  # the headings under which each stands
    longest: dict[str, int]  # by first word
    stems: list[tuple[str, str]]  # a part of a compound word, with a space where that must end; its heading


@lru_cache(maxsize=16384)
def headings_in(text: str) -> frozenset[str]:
    """Returns the catalogue's headings that `text` has words of. A source ruled out gives "excluded"."""
    found: set[str] = set()
    excluding = negated = False
    for headings in _look_up(_words(text)):
        if (excluding or negated) and not headings.isdisjoint(SOURCES):
            headings = {"excluded"}
        elif excluding:
            headings = headings - _EXCLUDABLE
        found |= headings
        excluding, negated = excluding or "excluding" in headings, "non" in headings
    return frozenset(found)


def _look_up(words: Phrase) -> Iterator[set[str]]:
    """Yields the headings of each phrase in turn. The longest wins: "greenhouse gas" is not gas."""
    catalogue, at = _catalogue(), 0
    plain = tuple(map(_unaccented, words))
    while at < len(words):
        for end in range(min(at + catalogue.longest.get(plain[at], 0), len(words)), at, -1):
            if headings := catalogue.phrases.get(words[at:end]) or catalogue.phrases.get(plain[at:end]):
                yield headings
                at = end
                break
        else:
            forms = f" {plain[at]} {plain[at]}s "
            yield {heading for stem, heading in catalogue.stems if stem in forms}
            at += 1


def _words(text: str) -> Phrase:
    """Splits a name into plain words: `netImports` and `Net-import` are `net import`; a year is `yyyy`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", text)).casefold()
    words = _WORD.findall(re.sub(r"(?<!\d)(19|20)\d\d(?!\d)", " yyyy ", text))
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words)


def _unaccented(word: str) -> str:
    return word if word.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


@cache
def _catalogue() -> _Catalogue:
    written, plain = defaultdict[Phrase, set[str]](set), defaultdict[Phrase, set[str]](set)
    stems = []
    for heading, languages in tomllib.loads(CATALOGUE.read_text(encoding="utf-8")).items():
        for entry in (entry.strip() for entries in languages.values() for entry in entries.split(",")):
            if "*" in entry:
                stems.append((re.sub(r" \*|\* ", "", f" {_unaccented(entry.casefold())} "), heading))
            elif phrase := _words(entry):
                written[phrase].add(heading)
                plain[tuple(map(_unaccented, phrase))].add(heading)
    longest = {phrase[0]: len(phrase) for phrase in sorted(plain, key=len)}
    return _Catalogue({**plain, **written}, longest, stems)  # "carbón" is coal, and "carbon" is not
