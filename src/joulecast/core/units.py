"""The factors between units.

A unit is text. It is looked into only where two different ones meet, and then it is converted or refused.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from joulecast.core.errors import InputError
from joulecast.core.unit_labels import GASES, parse

_SUFFIXES = ("EJ", "PJ", "TJ", "TWh", "GWh", "Mtoe", "ktoe", "Mtce", "Mt", "kt", "bcm", "tcm", "GW", "MW")
_AMOUNT = re.compile(
    r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?<=\d)(?:[eE][-+]?\d+)?)\s*([^\d\s.,].*|(?<=\s)1.+|)"
)
_REPORT = "warming potential"
_OTHER_BASIS = {
    "calorific value": "Gross and net differ by fuel, and toe and tce are net. Derive a series with your "
    "factor, as in {formula: 0.9 * gas, unit: TJ NCV}.",
    _REPORT: "A mix of gases cannot be restated. If one is a single gas, give it a 'unit' such as "
    "'Mt CO2e AR4 of CH4', and set 'warming_potential' under data.",
}
_DEFLATE = "Derive a series that deflates one of them, and state its 'unit'."


class Incompatible(InputError):
    """Two known units that measure different things."""


class UnknownUnit(InputError):
    """A label that is no known unit, or that could be either of two."""


def required_factor(unit: str, to: str, warming_potential: str | None = None) -> float:
    """Returns the factor from `unit` to `to`. Raises an InputError with the cure if there is none.

    Equal labels give 1, and so does a missing one.
    """
    same = "".join(unit.split()) == "".join(to.split())
    return 1.0 if not (unit and to) or same else ratio({unit: 1}, {to: 1}, warming_potential)


def factor(unit: str, to: str) -> float | None:
    """Returns the factor from `unit` to `to`, or None if either is missing or unknown. Unlike units raise."""
    try:
        return required_factor(unit, to) if bool(unit) == bool(to) else None
    except UnknownUnit:
        return None


def factor_or_nan(unit: str, to: str) -> float:
    """Returns the factor from `unit` to `to`, or NaN if there is none for any reason."""
    try:
        return factor(unit, to) or math.nan
    except Incompatible:
        return math.nan


def split_amount(written: str) -> tuple[float, str]:
    """Splits `-1.8 t` into -1.8 and `t`."""
    if not (match := _AMOUNT.fullmatch(written.strip().replace("−", "-"))):
        raise InputError(f"Cannot read '{written}'. Write a number and then its unit, as in 2 MWh.")
    return float(match[1].replace(",", "")), match[2]


def weight_factor(unit: str, driver: str, to: str, warming_potential: str | None = None) -> float:
    """Returns the factor that turns a weight in `unit` into `to` for each unit of `driver`.

    A weight without a `per` is for each thing that the driver counts, so MWh with `million cars` is 1 TWh.
    With any other driver it is for each unit as labelled.
    """
    if not unit:
        return 1.0
    if not to:
        raise InputError(f"A weight in {unit} needs a unit on the series that it adds to. State its 'unit'.")
    amount, each = [*re.split(r"\s*(?:/|\bper\b)\s*(?!year|yr|a\b|\s)", unit, maxsplit=1), ""][:2]
    if parse(driver).is_count and (not each or parse(each).is_count):
        things = 10.0 ** (parse(driver).exponent - parse(each).exponent)
        return float(f"{required_factor(amount, to, warming_potential) * things:.14g}")
    if not each:
        return required_factor(unit, to, warming_potential)
    if not driver:
        raise InputError(f"A weight in {unit} needs a unit on its driver. State the driver's 'unit'.")
    return ratio(Counter([unit, driver]), {to: 1}, warming_potential)


def ratio(units: Mapping[str, float], to: Mapping[str, float], warming_potential: str | None = None) -> float:
    """Returns the factor between two products of units, each unit with its power. Shared labels cancel."""
    powers = {unit: power for unit in {**units, **to} if (power := units.get(unit, 0) - to.get(unit, 0))}
    pair = f"{_written(units)} and {_written(to)}"
    known, gases, unknown = (_net(powers, part) for part in ("known", "gases", "unknown"))
    _refuse_unknown(powers, unknown, bool(known), pair)
    if not powers:
        return 1.0
    quantity = _registry().Quantity(10.0 ** sum(parse(unit).exponent * n for unit, n in powers.items()))
    for name, power in known.items():
        quantity = quantity * _registry().Quantity(1.0, name) ** power
    if not quantity.dimensionless:
        raise Incompatible(
            f"{pair} measure different things. Correct a 'unit', or derive a series with your own factor."
        )
    if set(gases) - {"co2"} and sum(gases.values()):
        raise Incompatible(f"Of {pair}, one names no gas. Give it a 'unit' such as Mt CO2, Mt C or Mt CH4.")
    times = quantity.m_as("")
    stated: list[tuple[str, str]] = []
    for label, power in powers.items():
        bases, gas = parse(label).bases, parse(label).equivalent_of
        if gas and warming_potential and _REPORT in bases:
            times *= (_in_co2(gas, warming_potential) / _in_co2(gas, bases[_REPORT])) ** power
            bases = bases | {_REPORT: warming_potential}
        stated += bases.items()
    if warming_potential and set(gases) - {"co2", "carbon"}:
        stated.append((_REPORT, warming_potential))
    report = _one_basis(stated, pair).get(_REPORT)
    times *= math.prod(_in_co2(gas, report) ** power for gas, power in gases.items())
    if math.isnan(times):
        raise Incompatible(
            f"{pair} are different gases. Set 'warming_potential' under data to AR4, AR5 or AR6."
        )
    return float(f"{times:.14g}")  # 1000, not 999.9999999999999


def in_co2_equivalents(labels: Iterable[str], label: str, warming_potential: str) -> str:
    """Returns the unit of a sum of `labels`: `label`, in CO2 equivalent if the sum mixes gases."""
    parsed = list(map(parse, labels))
    gases = {gas for unit in parsed for gas in unit.gases}
    weighed = (len(gases) > 1 and gases & {"ch4", "n2o"}) or any(unit.equivalent_of for unit in parsed)
    if not weighed or not parse(label).gases:
        return label
    bare = re.sub(r" ?\(?AR\d\)?| of (?=CH|N[2₂]O)", " ", label)
    start, *ends = re.split(
        "(?i)" + "|".join(gas.pattern.removeprefix("(?i)") for gas in GASES.values()), bare
    )
    return f"{start.rstrip()} CO2e {warming_potential}{ends[-1].rstrip()}"


def in_name(series: str) -> str:
    """Returns the unit that ends a series' name: `Mt` for `co2_mt`, and nothing for `co2_per_twh`."""
    *before, last = series.casefold().split("_")
    if not before or {"per", "price", "cost"} & set(before):
        return ""
    if not parse(before[-1]).unknown:
        return ""
    return "MT" if series.endswith("MT") else next((u for u in _SUFFIXES if u.casefold() == last), "")


def _net(powers: Mapping[str, float], part: str) -> dict[str, float]:
    """Returns the power of each name in one `part` of the labels, without those that cancel."""
    net: dict[str, float] = {}
    for label, power in powers.items():
        for name, times in getattr(parse(label), part).items():
            net[name] = net.get(name, 0) + times * power
    return {name: power for name, power in net.items() if power}


def _refuse_unknown(labels: Iterable[str], unknown: Mapping[str, float], measured: bool, pair: str) -> None:
    for label in labels:
        unit = parse(label)
        if unit.clarification:
            raise UnknownUnit(f"'{label}' is ambiguous. State its 'unit' with {unit.clarification}.")
        says_nothing = measured and not unit.known and not unit.unknown and unit.exponent > 0  # `Millions`
        if says_nothing or not set(unknown).isdisjoint(unit.unknown):
            raise UnknownUnit(
                f"Cannot convert between {pair}: '{label}' is not a unit that joulecast knows. State its "
                "'unit' as in TWh, PJ, ktoe, 10^4 tce, Mt or bcm, or give both the same 'unit' if they agree."
            )


def _one_basis(stated: list[tuple[str, str]], pair: str) -> dict[str, str]:
    """Returns the basis of each kind, such as constant prices, and refuses two that differ."""
    bases = dict(stated)
    for kind, basis in stated:
        if basis != bases[kind]:
            cure = _OTHER_BASIS.get(kind, _DEFLATE)
            raise Incompatible(f"{pair} differ in their {kind}: {basis} and {bases[kind]}. {cure}")
    return bases


def _written(units: Mapping[str, float]) -> str:
    above = " × ".join(unit for unit, power in units.items() if power > 0) or "a plain number"
    return " per ".join([above, *(unit for unit, power in units.items() if power < 0)])


@cache
def _in_co2(gas: str, report: str | None) -> float:
    """Returns the tonnes of CO2 that a tonne of `gas` counts as; NaN if that needs a `report`."""
    return float(_registry().Quantity(1.0, gas).to("co2", *[report] * bool(report)).magnitude)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines())
