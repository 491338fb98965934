import numpy as np
import pytest
from panels import panel

from joulecast.core.errors import InputError
from joulecast.core.panel import Key

NAN = np.nan


def test_series_are_aligned_on_their_last_years():
    both = panel(2000, a=[1, 2, 3, 4], b=[NAN, 5, 6, NAN])
    assert both.last_years.tolist() == [2003, 2002]
    np.testing.assert_array_equal(both.aligned, [[1, 2, 3, 4], [NAN, NAN, 5, 6]])


def test_a_fill_is_unknown_until_the_year_that_it_was_made_from():
    gappy = panel(2000, a=[1, 2, NAN, NAN, 11, 12])
    assert gappy.stretch(0).tolist() == [1, 2, 5, 8, 11, 12]
    assert gappy.until(2003).stretch(0).tolist() == [1, 2]
    assert gappy.until(2004).stretch(0).tolist() == [1, 2, 5, 8, 11]


def test_a_series_that_starts_later_is_absent_before():
    assert panel(2000, a=[1, 2, 3], b=[NAN, NAN, 3]).until(2001).keys == (Key("A", "a"),)


def test_bounds_follow_the_sign_unless_declared():
    three = panel(a=[0, 1], b=[-1, 1], c=[5, 6]).between({"c": (0, 100)})
    assert three.bounds.tolist() == [[0, np.inf], [-np.inf, np.inf], [0, 100]]


def test_a_value_outside_its_declared_range_is_named():
    with pytest.raises(InputError, match=r"a \(A\) is 120.0 in 1991"):
        panel(a=[50, 120]).between({"a": (0, 100)})


def test_merging_spans_both_and_the_second_wins():
    merged = panel(2000, a=[1, 2], b=[1, 1]).merged(panel(2002, b=[7, 8]))
    np.testing.assert_array_equal(merged.values, [[1, 2, NAN, NAN], [NAN, NAN, 7, 8]])
