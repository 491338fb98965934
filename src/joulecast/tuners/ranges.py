"""Range: the values that a tuner may try for one setting."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from pydantic_core import core_schema

from joulecast.core.errors import InputError, unknown

Spacing = Literal["linear", "log", "integer"]


@dataclass(frozen=True)
class Range:
    """Both ends are included, and equal ends fix the setting. In a study: `[0.001, 200, log]`."""

    low: float
    high: float
    scale: Spacing = "linear"

    def __post_init__(self) -> None:
        ends = f"({self.low!r}, {self.high!r})"
        if self.scale not in get_args(Spacing):
            raise unknown("scale", self.scale, get_args(Spacing))
        numeric = isinstance(self.low, Real) and isinstance(self.high, Real)
        if not numeric or not math.isfinite(self.high - self.low):
            raise InputError(f"The bounds {ends} cannot be searched. Give two finite numbers.")
        if self.low > self.high:
            raise InputError(f"The bounds {ends} are reversed. Give the lower one first.")
        if self.scale == "log" and self.low <= 0:
            raise InputError(f"The log range {ends} must lie above 0. Raise its lower end or make it linear.")
        if self.scale == "integer" and (self.low % 1 or self.high % 1):
            raise InputError(f"The integer range {ends} needs whole numbers at both ends.")

    @classmethod
    def of(cls, written: Any) -> Range:
        """Reads `[low, high]`, `[low, high, scale]` or a mapping with those keys."""
        if isinstance(written, Range):
            return written
        try:
            if isinstance(written, Mapping):
                return cls(**{**written, "low": float(written["low"]), "high": float(written["high"])})
            if isinstance(written, Sequence | np.ndarray) and not isinstance(written, str):
                low, high, *scale = written
                return cls(float(low), float(high), *scale)  # YAML reads 1e-3 as text
        except InputError:
            raise
        except (KeyError, TypeError, ValueError):
            pass
        raise InputError(f"{written!r:.60} is not a range. Write [low, high] or [low, high, scale].")

    @property
    def box(self) -> tuple[float, float]:
        """Returns the coordinates to search. Every whole number, even at an end, gets an equal share."""
        if self.scale == "log":
            return math.log10(self.low), math.log10(self.high)
        margin = 0.5 if self.scale == "integer" else 0.0
        return self.low - margin, self.high + margin

    def decode(self, coordinates: np.ndarray | float) -> np.ndarray:
        """Returns the setting's values at coordinates in `box`, in an array of the same shape."""
        at = np.asarray(coordinates, float)
        if self.scale == "integer":
            return np.rint(at).clip(self.low, self.high).astype(int)
        return (10.0**at if self.scale == "log" else at).clip(self.low, self.high)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        as_list = core_schema.plain_serializer_function_ser_schema(lambda each: list(astuple(each)))
        return core_schema.no_info_plain_validator_function(cls.of, serialization=as_list)
