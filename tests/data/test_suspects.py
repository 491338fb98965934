import numpy as np
import pandas as pd
import pytest
from panels import growing, long

import joulecast
from joulecast.core.errors import InputError
from joulecast.core.panel import Key
from joulecast.core.settings import checked
from joulecast.data.corrections import sentences
from joulecast.data.load import load
from joulecast.data.spec import DataSpec

STEADY = growing(0, 17, start=300).round(1)
GDP = Key("all", "GDP")


def edited(changes, values=STEADY):
    values = values.copy()
    for at, value in changes.items():
        values[at] = value
    return values


@pytest.fixture
def loaded(write):
    def read(spec=None, **series):
        text = pd.DataFrame(series, index=pd.RangeIndex(2008, 2025, name="year")).to_csv()
        return load(checked(DataSpec, {"files": [str(write(text))], **(spec or {})}))

    return read


def found(dataset):
    return [(each.year, each.kind, each.set_aside) for each in dataset.suspects]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (edited({8: STEADY[8] * 10}), [(2016, "lone", True)]),
        (edited({8: STEADY[8] / 1000}), [(2016, "lone", True)]),
        (edited({1: STEADY[1] * 10}), [(2009, "lone", True)]),
        (edited({6: STEADY[6] * 10, 11: STEADY[11] * 10}), [(2019, "lone", True), (2014, "lone", True)]),
        (edited({8: 0, 9: 0}), [(2016, "zeros", True)]),
        (edited({8: STEADY[8] * 3}), [(2016, "lone", False)]),
        (edited({8: -STEADY[8]}), [(2016, "lone", False)]),
        (edited({0: STEADY[0] * 10}), [(2008, "lone", False)]),
        (edited({16: STEADY[16] * 10}), [(2024, "last", False)]),
        (edited({16: STEADY[16] * 0.5}), [(2024, "short", False)]),
        (edited({0: 0, 1: 0}), [(2008, "zeros", False)]),
        (edited({16: 0}), [(2024, "zeros", False)]),
        (STEADY / np.where(np.arange(17) < 8, 1, 41.868), [(2016, "step", False)]),
        (STEADY * np.where(np.arange(17) < 8, 1, 3.6), [(2016, "step", False)]),
        (STEADY * (np.arange(17) < 10), []),  # closed for years
        (0.01 * 1.8 ** np.arange(17), []),
        (edited({12: STEADY[12] * 0.7}), []),  # a bad year
        (edited({8: 0}, np.ones(17)), []),  # a dummy variable
    ],
)
def test_what_is_set_aside_and_what_is_only_named(loaded, values, expected):
    assert found(loaded(GDP=values)) == expected


def test_a_typo_is_bridged_and_named_by_its_cell(loaded):
    dataset = loaded(energy=STEADY, GDP=edited({8: STEADY[8] * 10}))
    row = dataset.panel.rows[GDP]
    assert dataset.panel.values[row, 8] == pytest.approx((STEADY[7] + STEADY[9]) / 2)
    assert dataset.panel.filled[row].nonzero()[0].tolist() == [8]
    assert dataset.suspects[0].cell == dataset.cell(GDP, 2016) != ""
    assert dataset.suspects[0].cell in sentences(dataset.suspects)[0]


def test_a_crisis_that_other_series_share_is_kept(loaded):
    dataset = loaded(oil=edited({8: STEADY[8] / 10}), GDP=edited({8: STEADY[8] * 0.6}))
    assert not dataset.panel.filled.any()


def test_a_growth_rate_may_leap(loaded):
    assert not loaded(gdp_growth=edited({12: 0.35}, STEADY / 100)).panel.filled.any()


@pytest.mark.parametrize("seed", range(3))
def test_ordinary_noise_is_never_set_aside(loaded, seed):
    noises = np.geomspace(0.005, 0.5, 100)
    dataset = loaded(**{f"s{n}": growing(100 * seed + n, 17, noise=each) for n, each in enumerate(noises)})
    assert not dataset.panel.filled.any()
    assert len(dataset.suspects) <= 2


@pytest.mark.parametrize(
    ("action", "expected"),
    [({"value": "keep"}, 9999), ({"value": 338}, 338), ({"times": 0.1}, 999.9), ({"value": "drop"}, None)],
)
def test_a_correction_settles_a_value(loaded, action, expected):
    dataset = loaded({"corrections": [{"series": "gdp", "year": 2016, **action}]}, GDP=edited({8: 9999}))
    assert not dataset.suspects
    assert dataset.panel.observed().by_year(GDP).get(2016) == pytest.approx(expected)


def test_a_run_of_years_is_rescaled_before_formulas_and_again_from_stored_data(loaded):
    spec = {
        "corrections": {"series": "GDP", "year": "2008-2015", "times": 1000},
        "derived": {"twice": "2 * GDP"},
    }
    dataset = loaded(spec, GDP=STEADY / np.where(np.arange(17) < 8, 1000, 1))
    for panel in (dataset.panel, load(checked(DataSpec, spec), dataset.table).panel):
        np.testing.assert_allclose(panel.values, [STEADY, 2 * STEADY])


@pytest.mark.parametrize(
    "correction",
    [
        {"series": "coal", "year": 2016, "value": "drop"},
        {"series": "GDP", "year": 1916, "value": "drop"},
        {"series": "GDP", "year": "soon", "value": "drop"},
        {"series": "GDP", "year": 2016, "value": "drop", "entity": "Peru"},
        {"series": "GDP", "year": 2016},
        {"series": "GDP", "year": "2008-2024", "value": "drop"},
    ],
)
def test_a_correction_that_cannot_apply_is_refused(loaded, correction):
    with pytest.raises(InputError, match="corrections"):
        loaded({"corrections": [correction]}, GDP=STEADY)


def test_python_warns_and_no_backtest_sees_past_its_origin():
    typed = edited({10: STEADY[10] * 10})
    with pytest.warns(UserWarning, match="2000"):
        first, second = (
            joulecast.backtest(long(a=each), 2) for each in (typed, edited({15: 1, 16: 1}, typed))
        )
    assert 2000 not in {*first["origin"], *first["year"]}
    early = [each.loc[each["origin"] < 2005, "forecast"].tolist() for each in (first, second)]
    assert early[0] == early[1] != []


def test_doubling_is_no_reason_to_doubt_a_young_technology(loaded):
    doubled, slipped = (edited({16: STEADY[15] * times}) for times in (2.5, 10))
    assert found(loaded(solar=doubled)) == found(loaded(solar=np.r_[np.full(16, 0.01), 0.3])) == []
    assert found(loaded(coal=doubled)) == found(loaded(solar=slipped)) == [(2024, "last", False)]
