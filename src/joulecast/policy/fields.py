"""The kinds of value that scenarios and targets are written with: percentages, rates, names and weights."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, PositiveFloat

from joulecast.core.errors import InputError
from joulecast.core.settings import checked


def fraction(percent: str) -> float:
    return float(percent.rstrip("% ")) / 100


def _signed_percent(written: Any) -> str:
    text = str(written).strip().replace("％", "%").replace("−", "-")
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+) ?%", text):
        raise InputError(f"Write a rate with its % sign and a decimal point, as in 2.5%, not {written!r}.")
    return text


def _percent(written: Any) -> str:
    if fraction(text := _signed_percent(written)) <= -1:
        raise InputError(f"{text} would take the series to zero or below. Give a rate above -100%.")
    return text


def _rates(written: Any) -> str | dict[int, str]:
    if not isinstance(written, dict) or not written:
        return _percent(written)
    if not all(str(year).isdigit() for year in written):
        raise InputError("Write one rate, or rates by year, as in {2025: 5%, 2030: 4%}.")
    return {int(year): _percent(rate) for year, rate in written.items()}


def _not_negative(percent: str) -> str:
    if fraction(percent) < 0:
        raise InputError(f"Write {percent} without its minus sign: the key gives the direction.")
    return percent


def _addition(written: Any) -> float | str:
    if isinstance(written, str) and written.strip().endswith(("%", "％")):
        return _signed_percent(written)
    try:
        return checked(FiniteFloat, written)
    except InputError:
        raise InputError(
            f"Write a number in the series' own unit, or a percentage, not {written!r}."
        ) from None


def _switches(written: Any) -> Any:
    if not isinstance(written, dict):
        raise InputError("Say how many units the other carrier gains for each one lost, as in {power: 0.3}.")
    return written


def _by_year(written: Any) -> Any:
    if not isinstance(written, dict) or not written:
        raise InputError("Write what is added from each year on, as in {2036: 9, 2038: 28} or {2027: 5%}.")
    return written


def _as_list(written: Any) -> Any:
    return [written] if isinstance(written, str | int) else [] if written is None else written


def _as_weights(written: Any) -> Any:
    return written if isinstance(written, dict) else dict.fromkeys(_as_list(written), 1.0)


Size = Annotated[str, BeforeValidator(_percent), AfterValidator(_not_negative)]
Rates = Annotated[str | dict[int, str], BeforeValidator(_rates)]
Addition = Annotated[float | str, BeforeValidator(_addition)]
Additions = Annotated[dict[int, Addition], BeforeValidator(_by_year)]
Switches = Annotated[dict[str, PositiveFloat], BeforeValidator(_switches)]
Weights = Annotated[dict[str, PositiveFloat], BeforeValidator(_as_weights)]
Names = Annotated[list[str], BeforeValidator(_as_list)]
Level = float | Annotated[dict[str, float], Field(min_length=1)]  # one for all, or one for each entity
