"""Chronos-2, a pretrained transformer that forecasts a series without being fitted to it."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Panel
from joulecast.models.base import Model
from joulecast.models.projected import REFITS, Projected


@dataclass(frozen=True)
class Chronos(Model):
    """The median of Chronos-2, a pretrained transformer, for each series alone."""

    checkpoint: str = "amazon/chronos-2"  # on the Hugging Face hub, or a folder

    min_years: ClassVar[int] = 4

    def fit(self, history: Panel) -> Projected:
        _pipeline(self.checkpoint)
        summary = ModelSummary(
            f"The median of {self.checkpoint}, zero-shot.", {"checkpoint": self.checkpoint}
        )
        return Projected(history, self._project, self.min_years, lambda values: summary, REFITS)

    def _project(self, values: np.ndarray, horizon: int) -> np.ndarray:
        # The network works in single precision, and would not keep a constant exactly.
        last, spread = values[:, -1:], np.nanstd(values - values[:, -1:], axis=1, keepdims=True)
        scaled = ((values - last) / np.where(spread > 0, spread, 1)).astype("float32")
        _, medians = _pipeline(self.checkpoint).predict_quantiles(
            [row[~np.isnan(row)] for row in scaled], prediction_length=horizon, quantile_levels=[0.5]
        )
        return last + spread * np.array([np.asarray(median, float)[0] for median in medians])


@cache
def _pipeline(checkpoint: str) -> Any:
    try:
        from chronos import Chronos2Pipeline
    except ImportError:
        raise InputError("forecaster=chronos needs an extra: pip install 'joulecast[chronos]'") from None
    try:
        return Chronos2Pipeline.from_pretrained(checkpoint, device_map="cpu")
    except (OSError, ValueError, AssertionError) as error:
        raise InputError(
            f"Cannot load {checkpoint}: {str(error).partition(chr(10))[0]} "
            "Check the network, or set forecaster.checkpoint to a folder that holds Chronos-2."
        ) from None
