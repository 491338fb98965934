"""A region whose members' paths do not all fit in memory."""

from collections import Counter

import pandas as pd
import pytest
from panels import growing, long

import joulecast
from joulecast.core.errors import InputError
from joulecast.system.nodes import Modelled

NAMES = [f"Place {number}" for number in range(5)]
SCENARIOS = {"less": {"use": {"falls_by": "10%", "in": 2030, "entity": "All"}}}
TARGETS = [{"name": "Cap", "series": "use", "entity": "All", "at_most": 4000, "in": 2030, "lever": "use"}]


def fitted():
    frames = [long(use=growing() * (1 + at)).assign(entity=name) for at, name in enumerate(NAMES)]
    return joulecast.fit({"data": pd.concat(frames), "regions": {"All": NAMES}, "horizon": 2030})


def keep_few(monkeypatch):
    monkeypatch.setattr("joulecast.system.trend.YEARS_KEPT", 16)
    monkeypatch.setattr("joulecast.system.trend.YEARS_IN_A_BATCH", 16)


def test_members_taken_a_few_at_a_time_give_the_same_answers(monkeypatch):
    together = fitted().what_if(SCENARIOS)["forecast"]
    keep_few(monkeypatch)
    pd.testing.assert_frame_equal(fitted().what_if(SCENARIOS)["forecast"], together, rtol=1e-9)
    assert set(together["entity"]) == {"All", *NAMES}


def test_the_search_for_a_break_even_does_not_draw_the_members_again_at_each_step(monkeypatch):
    keep_few(monkeypatch)
    draws, draw = Counter(), Modelled.trend

    def counted(node, paths):
        draws.update(() if paths.block.central else paths.block.entities)
        return draw(node, paths)

    monkeypatch.setattr(Modelled, "trend", counted)
    assert fitted().what_if(policy_targets=TARGETS)["targets"]["break_even"].notna().all()
    assert set(draws) == set(NAMES) and max(draws.values()) <= 2


@pytest.mark.parametrize("question", [{"scenarios": SCENARIOS}, {"policy_targets": TARGETS}])
def test_a_goal_for_a_region_past_the_limit_is_refused(monkeypatch, question):
    monkeypatch.setattr("joulecast.system.regions.MOST_MEMBER_YEARS", 5 * 11)
    fitted().what_if(**question)
    monkeypatch.setattr("joulecast.system.regions.MOST_MEMBER_YEARS", 5 * 11 - 1)
    with pytest.raises(InputError, match=r"All is too large.* 5 series.* 11 years.*Load fewer series"):
        fitted().what_if(**question)


def test_a_region_past_the_limit_is_still_forecast_under_its_members_scenarios(monkeypatch):
    monkeypatch.setattr("joulecast.system.regions.MOST_MEMBER_YEARS", 1)
    answer = fitted().what_if({"less": {"use": {"falls_by": "10%", "in": 2030}}})
    assert "All" in set(answer["forecast"].query("scenario == 'less'")["entity"])
