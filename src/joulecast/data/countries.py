"""Which country a name or a code stands for, by Unicode's CLDR table."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from babel import Locale
from babel.core import get_global

# Where two languages have the same name for different countries, the first wins.
_LATIN = ("en", "de", "fr", "es", "pt", "it", "nl")
_OTHER_SCRIPTS = ("zh", "ja", "ko", "ru")
_NO_COUNTRY = re.compile(r"\d+|E[AUZ]|UN|QO|X[AB]|ZZ")
_GONE = {"DDR", "YMD", "FXX"}  # parts of the countries that the table gives for them
_SHORT = {"&": "and", "saint": "st", "democratic": "dem", "republic": "rep"}
_FORMS_OF_STATE = {"rep", "islamic", "arab", "bolivarian", "plurinational", "state", "kingdom", "united"}


@lru_cache(maxsize=4096)
def country_of(label: str) -> str:
    """Returns `DE` for Germany, Deutschland, DE and DEU, and "" for a label that is no country.

    Codes count only in capitals, since `NO` is Norway and `no` is not.
    """
    if label in _codes() or len(label) > 100:
        return _codes().get(label, "")
    words = _words(label)
    languages = _OTHER_SCRIPTS if re.search("[\u0400-\u04ff\u3040-\ud7af]", label) else _LATIN
    forms = (words, words - _FORMS_OF_STATE)
    return next((code for form in forms for each in languages if (code := _names(each).get(form))), "")


def english_name(code: str) -> str:
    return str(Locale("en").territories.get(code, code))


def _words(name: str) -> frozenset[str]:
    """Returns a name's words, without their accents, punctuation or order."""
    plain = re.sub("[.'’\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return frozenset(_SHORT.get(word, word) for word in re.findall(r"\w+|&", plain)) - {"the", "of"}


@cache
def _codes() -> dict[str, str]:
    codes = {code: code for code in _names("en").values() if len(code) == 2}
    for alias, (code, *successors) in get_global("territory_aliases").items():
        if len(alias) == 3 and alias.isalpha() and not successors and code in codes and alias not in _GONE:
            codes[alias] = code
    return codes | {label: code for code, label in _labels_of_offices() if label.isupper()}


@cache
def _names(language: str) -> dict[frozenset[str], str]:
    """Maps each country's name in one language to its code. Each language takes a while to load."""
    named = [pair for pair in Locale(language).territories.items() if not _NO_COUNTRY.fullmatch(pair[0])]
    if language in (_LATIN[0], _OTHER_SCRIPTS[0]):
        named += [(code, label) for code, label in _labels_of_offices() if not label.isupper()]
    return {_words(name): code for code, name in named}


def _labels_of_offices() -> list[tuple[str, str]]:
    """Returns the codes and labels in countries.txt, which statistical offices use and CLDR lacks."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()[1:]
    parts = (line.partition(": ") for line in lines)
    return [(code, label) for code, _, labels in parts for label in labels.split("; ")]
