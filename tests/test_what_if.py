"""A study that is fitted once, and asked many questions."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from panels import growing, long

import joulecast

GOALS = [{"name": "Share", "series": "renewable_share", "at_least": 80, "in": 2030}]


def coal_exit(year):
    return {"exit": {"power_coal": {"reaches": 0, "in": year}}}


@pytest.fixture(scope="module")
def germany():
    return joulecast.fit("germany_transition")


def test_an_answer_has_the_numbers_of_a_run(germany):
    asked = {"scenarios": coal_exit(2033), "policy_targets": GOALS, "horizon": 2040}
    answer = germany.what_if(**asked)
    report = joulecast.run("germany_transition", **asked, split={"name": "rolling", "origins": 1})
    for name in ("forecast", "targets"):
        pd.testing.assert_frame_equal(answer[name], report[name])
    pd.testing.assert_frame_equal(answer.paths("co2", scenario="exit"), report.paths("co2", scenario="exit"))


def test_a_longer_horizon_leaves_the_earlier_years_as_they_were(germany):
    near, far = (germany.what_if(coal_exit(2033), [], year)["forecast"] for year in (2035, 2050))
    pd.testing.assert_frame_equal(near, far[far["year"] <= 2035].reset_index(drop=True))


def test_threads_get_the_answers_that_they_would_get_alone(germany):
    def ask(year):
        answer = germany.what_if(coal_exit(year), GOALS, year + 2)
        return answer["targets"], answer.paths("co2", scenario="exit")

    years = [2029, 2031, 2033, 2031, 2029, 2035]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(ask, years))
    for year, tables in zip(years, together, strict=True):
        for table, alone in zip(tables, ask(year), strict=True):
            pd.testing.assert_frame_equal(table, alone)


def test_a_dict_with_a_frame_is_a_study_and_a_question_may_go_below_zero():
    study = {"data": long(co2=growing()), "horizon": 2030}
    negative = {"s": {"co2": {"reaches": -10, "in": 2030}}}
    answer = joulecast.fit(study).what_if(negative)
    pd.testing.assert_frame_equal(answer["forecast"], joulecast.run(study, scenarios=negative)["forecast"])
    assert answer["forecast"]["forecast"].iloc[-1] == -10


def test_a_faulty_question_leaves_the_model_as_it_was(germany):
    with pytest.raises(joulecast.InputError, match=r"scenarios\.s.*power_coal"):
        germany.what_if({"s": {"power_cole": {"growth": "1%"}}})
    assert set(germany.what_if({}, [])["forecast"]["scenario"]) == {"trend"}
