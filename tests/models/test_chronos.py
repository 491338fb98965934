"""The adapter, around a stand-in for the network. benchmarks/accuracy.py runs the real one."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from panels import growing, long

import joulecast
from joulecast.models import chronos


class Drifting:
    @classmethod
    def from_pretrained(cls, checkpoint, **options):
        if checkpoint != "amazon/chronos-2":
            raise OSError("No such model.\nSecond line.")
        return cls()

    def predict_quantiles(self, inputs, prediction_length, quantile_levels):
        steps = np.arange(1, prediction_length + 1)
        return None, [(row[-1] + np.diff(row).mean() * steps)[None] for row in inputs]


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setitem(sys.modules, "chronos", SimpleNamespace(Chronos2Pipeline=Drifting))
    yield
    chronos._pipeline.cache_clear()


def test_each_series_is_handed_over_without_padding_and_comes_back_in_its_unit(library):
    series = {"huge": 1e12 + growing(0, 20), "flat": np.full(20, 0.1), "short": growing(1, 6)}
    table = joulecast.forecast(long(**series), 2, "chronos").set_index("series")
    for name, values in series.items():
        change = table.loc[name, "forecast"] - values[-1]
        np.testing.assert_allclose(change, np.diff(values).mean() * np.array([1, 2]), atol=1e-3)


def test_a_checkpoint_that_cannot_be_loaded_is_named(library):
    with pytest.raises(joulecast.InputError, match=r"Cannot load mine: No such model\. Check"):
        joulecast.forecast(long(a=growing()), 2, {"name": "chronos", "checkpoint": "mine"})


def test_without_the_extra_one_line_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "chronos", None)
    with pytest.raises(joulecast.InputError, match=r"^[^\n]*pip install 'joulecast\[chronos\]'$"):
        joulecast.forecast(long(a=growing()), 2, "chronos")
