"""A region whose members' paths do not all fit in memory."""

import pandas as pd
from panels import growing, long

import joulecast


def test_members_taken_a_few_at_a_time_give_the_same_answers(monkeypatch):
    names = [f"Place {number}" for number in range(5)]
    frames = [long(use=growing() * (1 + at)).assign(entity=name) for at, name in enumerate(names)]
    study = {
        "data": pd.concat(frames),
        "regions": {"All": names},
        "scenarios": {"less": {"use": {"falls_by": "10%", "in": 2030, "entity": "All"}}},
        "horizon": 2030,
    }
    together = joulecast.fit(study).what_if()["forecast"]
    monkeypatch.setattr("joulecast.system.trend.YEARS_KEPT", 16)
    pd.testing.assert_frame_equal(joulecast.fit(study).what_if()["forecast"], together, rtol=1e-9)
    assert set(together["entity"]) == {"All", *names}
