"""Scales, aggregations, grades and awkward input."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from index.tables import across, over_time, wandering
from pymcdm.methods import TOPSIS, WPM, WSM
from pymcdm.normalizations import minmax_normalization
from scipy import stats

from joulecast.core.errors import InputError
from joulecast.index.build import build_index
from joulecast.index.grades import ranks

pytestmark = pytest.mark.filterwarnings("ignore:A weight of 0|.* an indicator is missing")

NAN = np.nan
BOTH = {"a": "higher", "b": "lower"}
MIXED = BOTH | {"c": {"better": "closest", "to": 0}}
TABLES = arrays(float, (3, 7), elements=st.integers(-20, 20), fill=st.nothing())
NORMALISATIONS = st.sampled_from(["minmax", "zscore", "rank"])
AGGREGATIONS = st.sampled_from(["sum", "geometric", "topsis"])


def scored(values, better="higher", reference=None, **settings):
    return (
        build_index(over_time(a=values), {"a": better}, "equal", reference, **settings)
        .scores["index"]
        .tolist()
    )


def test_minmax_in_each_direction_with_negative_values():
    assert scored([-2, 0, 6]) == [0, 0.25, 1]
    assert scored([-2, 0, 6], "lower") == [1, 0.75, 0]
    assert scored([-2, 0, 6], {"better": "closest", "to": 1}) == pytest.approx([0.4, 0.8, 0])
    assert scored([-2, 0, 6], reverse=["a"]) == [1, 0.75, 0]


def test_zscores_match_scipy():
    values = [3, 1, 4, 1, 5, 9]
    assert scored(values, "lower", normalisation="zscore") == pytest.approx(
        0.5 - stats.zscore(values, ddof=1) / 4
    )


def test_rank_scores_match_scipy_and_place_later_values_between():
    values = [3, 1, 4, 1, 5]
    expected = [*(stats.rankdata(values) - 1) / 4, 0.875, 1]
    assert scored([*values, 4.5, 99], reference=(2000, 2004), normalisation="rank") == pytest.approx(expected)


def test_goalposts_apply_once_declared_and_cap_the_score():
    declared = {"better": "lower", "goalposts": [0, 10]}
    assert scored([2, 5, 12], declared) == [0.8, 0.5, 0]
    assert scored([2], declared) == [0.8]
    assert scored([2, 5, 12], declared, normalisation="minmax") == [1, 0.7, 0]
    assert scored([0, 4, 6], {"better": "closest", "to": 2, "goalposts": [0, 10]}) == [0.75, 0.75, 0.5]
    assert (
        "a lies beyond its goalposts for A, in 2002"
        in build_index(over_time(a=[2, 5, 12]), {"a": declared}).notes[0]
    )


def test_winsorising_pulls_in_both_ends():
    assert scored([-50, 1, 2, 5, 1000], winsorise=0.25) == [0, 0, 0.25, 1, 1]


def test_aggregations_match_pymcdm():
    table = {"a": [1, 4, 2, 8], "b": [9, 3, 7, 1], "c": [2, 2, 9, 4]}
    matrix, weights, types = (
        np.array([*table.values()], float).T,
        np.array([0.5, 0.3, 0.2]),
        np.array([1, -1, 1]),
    )

    def ours(aggregation, **declared):
        sides = zip(table, ["higher", "lower", "higher"], weights, strict=True)
        directions = {
            name: {"better": better, "weight": weight, **declared} for name, better, weight in sides
        }
        return (
            build_index(across(**table), directions, "manual", aggregation=aggregation)
            .scores["index"]
            .tolist()
        )

    def tenths(column, cost):
        return 1 - column / 10 if cost else column / 10

    assert ours("sum") == pytest.approx(WSM(minmax_normalization)(matrix, weights, types, validation=False))
    assert ours("topsis") == pytest.approx(TOPSIS()(matrix, weights, types, validation=False))
    assert ours("geometric", goalposts=[0, 10]) == pytest.approx(
        WPM(tenths)(matrix, weights, types, validation=False)
    )


def test_a_zero_under_a_geometric_mean_counts_as_the_floor_and_is_named():
    index = build_index(over_time(a=[1, 2], b=[1, 2]), BOTH, "equal", aggregation="geometric")
    assert index.scores["index"].tolist() == pytest.approx([0.1, 0.1])
    assert "a scores under 0.01 for A, in 2000" in index.notes[0]


def test_a_grade_includes_its_lower_threshold():
    scores = build_index(over_time(a=[0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.299]), {"a": "higher"}).scores
    assert scores["grade"].tolist() == ["V", "IV", "III", "II", "I", "I", "III"]
    assert scores["meaning"][3] == "basically secure"


def test_grades_of_ones_own():
    index = build_index(
        over_time(a=[0, 6, 7, 10]), {"a": "higher"}, grades=["safe", "exposed"], thresholds=[0.7]
    )
    assert index.scores["grade"].tolist() == ["exposed", "exposed", "safe", "safe"]


def test_a_later_year_leaves_history_alone_and_may_leave_the_scale():
    panel = over_time(a=[1, 2, 4, 40], b=[5, 1, 2, 0])
    before, after = (
        build_index(panel.until(2002), BOTH),
        build_index(panel, BOTH, reference_years={"to": 2002}),
    )
    assert after.scores["index"][:3].tolist() == before.scores["index"].tolist()
    assert after.scores["index"][3] > 1 and after.scores["grade"][3] == "I"
    assert after.scores["outside_scale"].tolist() == [False, False, False, True]
    assert "leaves 0 to 1 for A, in 2003, as values of a and b" in after.cautions[0]


def test_scores_off_the_scale_are_named_although_the_index_stays_on_it():
    index = build_index(over_time(a=[0, 1, 1.5], b=[0, 1, 1]), BOTH, "equal", (2000, 2001))
    assert "Scores of a leave 0 to 1 for A, in 2002, reaching 1.50" in index.cautions[0]


def test_a_panel_has_one_scale_and_ranks_by_year():
    panel = over_time(entity="P", a=[0, 8]).merged(over_time(entity="Q", a=[4, 6]))
    scores = build_index(panel, {"a": "higher"}).scores
    assert scores[["entity", "year", "index", "rank"]].values.tolist() == [
        ["P", 2000, 0, 2],
        ["P", 2001, 1, 1],
        ["Q", 2000, 0.5, 1],
        ["Q", 2001, 0.75, 2],
    ]


@given(TABLES)
def test_ranks_match_scipy(table):
    assert (ranks(table) == stats.rankdata(-table, "min", axis=-1)).all()


def test_a_missing_indicator_is_named_and_never_a_zero():
    panel = across(a=[0, 10, 8, NAN], b=[10, 0, 6, 3], c=[1, 2, NAN, NAN])
    directions = BOTH | {"c": "higher"}
    omitted = build_index(panel, directions, "equal")
    assert omitted.scores["entity"].tolist() == ["e00", "e01"]
    assert "c is missing for e02 and e03, in 2020" in omitted.cautions[0]
    averaged = build_index(panel, directions, "equal", missing="average")
    assert averaged.scores["index"].tolist() == pytest.approx([0, 1, (0.8 + 0.4) / 2])  # e03 has too little
    assert averaged.scores["estimated"].tolist() == [False, False, True]


def test_rounding_noise_is_not_variation():
    index = build_index(over_time(a=[1, 2, 3], b=[0.3, 0.1 + 0.2, 0.3]), BOTH)
    assert index.weights["weight"].tolist() == [1, 0]


@given(TABLES, NORMALISATIONS, AGGREGATIONS, st.sampled_from([2.0**-40, 1e3, 3e15]), st.permutations("abc"))
def test_units_and_column_order_do_not_matter(table, normalisation, aggregation, unit, order):
    assume(np.ptp(table[0]))
    a, b, c = table
    settings = {"normalisation": normalisation, "aggregation": aggregation}
    plain = build_index(across(a=a, b=b, c=c), MIXED, **settings)
    other = build_index(across(a=(a + 273) * unit, b=b, c=c * unit), {k: MIXED[k] for k in order}, **settings)
    assert other.scores["index"].tolist() == pytest.approx(plain.scores["index"].tolist(), abs=1e-9)


@given(TABLES, NORMALISATIONS, AGGREGATIONS, st.sampled_from([0, 0.1]), st.integers(0, 2), st.floats(0, 1))
def test_improving_an_indicator_never_lowers_the_index(
    table, normalisation, aggregation, winsorise, which, step
):
    assume(len(set(table[0, :5])) > 1)
    table[:, 6] = table[:, 5]
    table[which, 6] += [100 * step, -100 * step, -table[2, 5] * step][which]
    settings = {"normalisation": normalisation, "aggregation": aggregation, "winsorise": winsorise}
    panel = over_time(**dict(zip("abc", table, strict=True)))
    index = build_index(panel, MIXED, "critic", (2000, 2004), **settings).scores["index"]
    assert index[6] >= index[5] - 1e-12


@pytest.mark.parametrize(
    ("directions", "settings", "message"),
    [
        ({}, {}, r"higher or lower\):\n  indicators: {a: "),
        ({"aa": "higher"}, {}, "Unknown indicator 'aa'"),
        ({"a": "up"}, {}, "indicators.a.better"),
        ({"a": {"label": "x"}}, {}, "indicators.a: Say which way is better"),
        ({"a": "closest"}, {}, "go together"),
        ({"a": {"better": "lower", "goalposts": [9, 1]}}, {}, "lowest, highest"),
        (BOTH, {"normalisation": "goalposts"}, "No indicator has goalposts"),
        (BOTH, {"reference_years": (1980, 1990)}, "within 2000-2004"),
        (BOTH, {"reference_years": (2001, 2001)}, "one observation"),
        (BOTH, {"thresholds": [0.5]}, "5 grades need 4 thresholds"),
        (BOTH, {"thresholds": [0.2, 0.4, 0.6, 0.8]}, "must fall"),
        (BOTH, {"floor": 0}, "index.floor"),
        (BOTH, {"reverse": ["c"]}, "Unknown indicator"),
    ],
)
def test_bad_settings_are_refused(directions, settings, message):
    with pytest.raises(InputError, match=message):
        build_index(wandering(1, 5), directions, **settings)


def test_indicators_that_never_meet_are_refused():
    with pytest.raises(InputError, match="a covers 2000-2001; b covers 2002"):
        build_index(over_time(a=[1, 2, NAN], b=[NAN, NAN, 3]), BOTH)


def test_a_constant_or_missing_indicator_is_named_in_a_warning():
    panel = over_time(a=[1, 2, 3, np.nan], b=[4, 4, 4, 4])
    with pytest.warns(UserWarning) as raised:
        build_index(panel, {"a": "higher", "b": "lower"})
    assert ["weight of 0 goes to b" in str(each.message) for each in raised] == [True, False]
    assert "a is missing" in str(raised[1].message)
