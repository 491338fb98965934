from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from joulecast.core.errors import InputError
from joulecast.core.settings import checked
from joulecast.tuners.ranges import Range


@dataclass(frozen=True)
class Model:
    depth: Range


@pytest.mark.parametrize(
    "written",
    [[0.001, 5, "log"], ["1e-3", 5, "log"], {"low": 0.001, "high": 5, "scale": "log"}, Range(1e-3, 5, "log")],
)
def test_the_ways_to_write_a_range(written):
    assert checked(Model, {"depth": written}).depth == Range(0.001, 5, "log")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ([0, 1, "log"], "above 0"),
        ([0.5, 3, "integer"], "whole numbers"),
        ([0, 1, "int"], "Did you mean 'integer'"),
        ([0, 1, "log", 4], "not a range"),
        ({"low": 0}, "not a range"),
        ("01", "not a range"),
    ],
)
def test_a_bad_range_is_named_with_its_key(written, message):
    with pytest.raises(InputError, match=f"depth: .*{message}"):
        checked(Model, {"depth": written})


def test_every_whole_number_gets_an_equal_share():
    depth = Range(1, 4, "integer")
    assert np.bincount(depth.decode(np.linspace(*depth.box, 400))).tolist() == [0, 100, 100, 100, 100]


def test_a_log_range_gives_each_decade_an_equal_share():
    penalty = Range(0.01, 100, "log")
    assert penalty.decode(np.linspace(*penalty.box, 5)) == pytest.approx([0.01, 0.1, 1, 10, 100])


@given(st.tuples(*[st.integers(1, 10**6)] * 2).map(sorted), st.sampled_from(["linear", "log", "integer"]))
def test_the_box_decodes_to_the_range_and_no_further(ends, scale):
    searched = Range(*ends, scale)
    low, high = searched.decode(np.array(searched.box))
    assert ends[0] <= low <= high <= ends[1]
    assert [low, high] == pytest.approx(ends)
