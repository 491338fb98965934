import re

import numpy as np
import pytest
import yaml
from panels import growing, long

import joulecast
from joulecast.core.settings import checked
from joulecast.data.corrections import sentences
from joulecast.data.load import load
from joulecast.data.spec import DataSpec
from joulecast.report.compose import composed
from joulecast.studies.limits import signed_series
from joulecast.studies.run import run_study
from joulecast.studies.spec import Study

WOBBLE = np.random.default_rng(0).normal(0, 0.15, 15)
FALLING, RISING = np.linspace(30, 2, 15) + WOBBLE, np.linspace(40, 90, 15) + WOBBLE


def loaded(history, data=None, **written):
    study = checked(Study, {"data": {"files": ["none.csv"], **(data or {})}, "horizon": 6, **written})
    return study, load(study.data, history.assign(unit=""))


def target(**level):
    return {"policy_targets": [{"name": "Goal", "series": "flow", "in": 2010, **level}]}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (target(at_most=-1), {"flow"}),
        (target(at_most={"A": -1}), {"flow"}),
        (target(at_most=0), set()),
        (target(falls_by="120%", **{"from": 2000}), {"flow"}),
        ({"scenarios": {"s": {"flow": {"reaches": -5, "in": 2010}}}}, {"flow"}),
        ({"scenarios": {"s": {"flow": {"reaches": 0, "in": 2010}}}}, set()),
        ({"data": {"derived": {"gap": "use - flow", "gap_per_use": "gap / use"}}}, {"gap", "gap_per_use"}),
        ({"data": {"derived": {"rest": "use - flow"}}, "parts": {"use": ["flow", "rest"]}}, set()),
        (
            {
                "data": {
                    "derived": {"a": "100 - flow", "b": "abs(use - flow)", "c_share": "(use - flow) / use"}
                }
            },
            set(),
        ),
    ],
)
def test_what_shows_that_a_series_can_be_negative(written, expected):
    assert signed_series(*loaded(long(flow=FALLING, use=RISING), **written)) == expected


def test_a_target_below_zero_gets_real_odds_and_a_floor_that_binds_is_reported():
    crossing = run_study(*loaded(long(flow=FALLING), **target(at_most=-1)))
    assert crossing.outlook.targets["probability"].item() > 0.9
    assert not crossing.bindings
    study, dataset = loaded(long(flow=FALLING))
    floored = run_study(study, dataset)
    (binding,) = floored.bindings
    assert (binding.limit, binding.bends) == (0, False)
    assert binding.year in (2005, 2006)
    assert any("between" in sentence for sentence in composed(study, dataset, floored).fixes)


def test_a_share_that_follows_drivers_bends_under_every_scenario():
    history = long(clean_share=RISING, wind=RISING + np.random.default_rng(1).normal(0, 0.1, 15))
    push = {"push": {"wind": {"growth": "5%"}}}
    found = run_study(*loaded(history, target="clean_share", scenarios=push, horizon=5))
    lines = found.outlook.table.query("series == 'clean_share'")
    assert lines["hi95"].max() <= 100
    paths = lines.pivot(index="year", columns="scenario", values="forecast")
    assert (paths.iloc[:3] < 100).all().all()
    assert (paths["push"] > paths["trend"]).all()
    assert (paths.diff().diff().dropna() < 0).all().all()
    assert [(each.limit, each.bends) for each in found.bindings] == [(100, True)]


def test_a_short_name_keeps_the_limits_of_the_name_in_the_file():
    _, dataset = loaded(long(clean=RISING), {"series": {"clean": "low_carbon_share"}})
    assert dataset.panel.bounds.tolist() == [[0, 100]]


def test_the_answer_opens_with_a_doubtful_cell_and_its_cure_works(tmp_path):
    values = np.append(growing(0, 14), 1500)
    long(energy=values).to_csv(path := tmp_path / "my.csv", index=False)
    study = checked(Study, {"data": {"files": [str(path)]}, "horizon": 2})
    dataset = load(study.data)
    result = composed(study, dataset, run_study(study, dataset))
    assert "in doubt: the 2004 figure" in result.answer[1] and "cell" not in " ".join(result.answer)
    assert dataset.suspects[0].cell in result.fixes[0]
    cure = re.search(r"\[\{.*\}\]", sentences(dataset.suspects)[0])[0]
    assert (
        load(checked(DataSpec, {"files": [str(path)], "corrections": yaml.safe_load(cure)})).panel.last_year
        == 2003
    )
    with pytest.warns(UserWarning, match="2004"):
        mended = joulecast.forecast(
            long(energy=values), 2, corrections=[{"series": "energy", "year": 2004, "value": "drop"}]
        )
    assert mended["year"].tolist() == [2004, 2005]
    assert mended["hi95"].max() < 200
