"""Options and experiments in a folder of the user's, and Hydra's other habits."""

from pathlib import Path

import hydra
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import joulecast as library
from joulecast.studies.config.composition import REMOVE, options, overridden
from joulecast.studies.config.groups import GROUPS, TABLES, shipped_options
from joulecast.studies.config.loader import load_study
from joulecast.studies.config.strict_yaml import read_yaml
from joulecast.studies.spec import Study

FILES = {
    "forecaster/my_svr": "name: svr\nkernel: rbf\nC: 5",
    "forecaster/更硬": "defaults: [my_svr, _self_]\nC: 50",
    "forecaster/short": "name: grey\nwindow: 6",
    "data/mine": "name: mine\nfiles: [../../table.csv]\nseries: {energy: {label: '${oc.env:HOME}'}}",
    "experiment/plain": "data: mine\nforecaster: short\nhorizon: 2",
    "experiment/habit": (
        "# @package _global_\ndefaults:\n  - plain\n  - override /forecaster: my_svr\n  - _self_\n"
        "forecaster: {C: 7}"
    ),
}


@pytest.fixture
def write(joulecast):
    def written(name, text):
        Path("conf", name).parent.mkdir(parents=True, exist_ok=True)
        Path("conf", f"{name}.yaml").write_text(text, encoding="utf-8")

    for name, text in FILES.items():
        written(name, text)
    return written


@pytest.fixture
def configs(joulecast, write):
    return lambda *words: list(yaml.safe_load_all(joulecast.ok("run", *words, "-cd", "conf", "--cfg", "job")))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("study.yaml forecaster=my_svr", ("svr", "rbf", 5)),
        ("study.yaml forecaster=my_svr forecaster.C=2", ("svr", "rbf", 2)),
        ("study.yaml forecaster=更硬", ("svr", "rbf", 50)),
        ("+experiment=habit", ("svr", "rbf", 7)),
        ("habit forecaster=svr", ("svr", "linear", 1)),
        ("experiment=habit forecaster=my_svr", ("svr", "rbf", 5)),
    ],
)
def test_own_options_compose_and_the_command_line_wins(configs, words, expected):
    (config,) = configs(*words.split())
    assert tuple(config["forecaster"][key] for key in ("name", "kernel", "C")) == expected


def test_own_options_are_swept_and_named_wherever_a_forecaster_is(configs):
    swept = configs("-m", "plain", "forecaster=glob(*svr)", "compare_with=[short,ets]")
    assert [config["forecaster"]["kernel"] for config in swept] == ["linear", "rbf"]
    assert swept[0]["compare_with"] == [{"name": "grey", "window": 6}, "ets"]


def test_a_run_needs_the_folder_only_once_and_python_takes_it_too(joulecast, write):
    joulecast.ok("run", "experiment=plain", "--config-dir", "conf", "-o", "a")
    report = library.run("plain", config_dir="conf")
    Path("conf").rename("gone")
    joulecast.ok("run", "a/config.yaml", "-o", "b")
    assert joulecast.metrics("a")["mase"] == joulecast.metrics("b")["mase"] == report.metrics["mase"]
    assert report.config["data"]["series"]["energy"]["label"] == "${oc.env:HOME}"


def test_an_own_option_stands_before_the_shipped_one_and_may_build_on_it(configs, write):
    write("index/printed_weights", "defaults: [printed_weights]\nweights: {y1: 0.5}")
    (config,) = configs("china_security", "index=printed_weights")
    assert [config["index"]["weights"][key] for key in ("y1", "y2")] == [0.5, 0.1278]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("forecaster/bad", "_target_: os.getcwd", "_target_"),
        ("forecaster/bad", "name: !!python/name:os.getcwd", "holds no code"),
        ("forecaster/bad", "name: ${oc.env:HOME}", "'${oc.env:HOME}'"),
        ("forecaster/bad", "# @package _global_\nname: svr\nhydra: {job: {chdir: true}}", "'hydra'"),
        ("forecaster/bad", "defaults: [/hydra/launcher: joblib]", "Unknown forecaster"),
        ("forecaster/bad", "defaults: ['${oc.env:HOME}']", "'${oc.env:HOME}'"),
        ("forecaster/bad", "defaults: [bad]", "builds on itself"),
        ("forecaster/bad", "kernel: rbf", "bad.yaml"),
        ("experiment/bad", "defaults: [override /hydra/launcher: joblib]", "Unknown group"),
        ("experiment/bad", "hydra: {callbacks: {}}", "no place"),
    ],
)
def test_those_files_are_plain_data(joulecast, write, name, text, expected):
    write(name, text)
    status, _, err = joulecast("run", "table.csv", name.replace("/", "="), "--config-dir", "conf")
    assert (status, expected in err) == (2, True), err


def test_cfg_reads_no_data_and_writes_nothing(joulecast):
    assert yaml.safe_load(joulecast.ok("run", "absent.csv", "seed=3", "--cfg", "job"))["seed"] == 3
    shown = joulecast.ok("run", "hydra/launcher=joblib", "hydra.launcher.n_jobs=3", "--cfg", "hydra")
    assert yaml.safe_load(shown)["hydra"]["launcher"]["n_jobs"] == 3
    assert joulecast("run", "study.yaml", "--config-dir", "absent").status == 2
    assert not Path("results").exists()


def test_a_callers_own_hydra_app_is_left_as_it_was(tmp_path):
    (tmp_path / "theirs.yaml").write_text("rate: 3")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.2"):
        assert load_study("china_outlook", split="holdout", tuner="bat", index="pca").tuner == "bat"
        assert (hydra.compose("theirs"), str(hydra.version.getbase())) == ({"rate": 3}, "1.2")


def test_hydra_reads_the_shipped_options_as_a_study_is_read():
    assert options({}) == {group: {"name": Study.model_fields[group].default} for group in TABLES}
    for group, name in [(each, option) for each in GROUPS for option in shipped_options(each)]:
        if len(written := read_yaml(Path(__file__).parents[2] / "conf" / group / f"{name}.yaml")) > 1:
            assert options({group: name})[group] == written


def test_a_studys_data_settings_join_those_of_its_option():
    joined = load_study("china_outlook", **{"data.series.gdp.unit": "yuan"}).data.series
    assert (joined["gdp"].label, joined["gdp"].unit, "co2" in joined) == ("Nominal GDP", "yuan", True)
    assert list(load_study("china_outlook", **{"data.series": ["gdp"]}).data.series) == ["gdp"]


AWKWARD = st.sampled_from(
    ["${a}", "${", "\\${x}", "???", "\\???", "a[0]", "", "_content", "defaults", "\0", "0"]
)
TEXT = AWKWARD | st.text()


@given(
    st.recursive(TEXT | st.integers(), lambda v: st.lists(v) | st.dictionaries(TEXT, v), max_leaves=8), TEXT
)
def test_any_text_passes_through_composition_unchanged(value, name):
    key = name.replace(".", "")
    assert overridden({"a": {name: value}}, {"a.new": value})["a"] == {name: value, "new": value}
    assert overridden({"a": {key: 1}}, {f"a.{key}": value}) == {"a": {key: value}}
    assert overridden({"a": {key: value}, "b": 1}, {f"a.{key}": REMOVE, "b": REMOVE}) == {"a": {}}


@pytest.mark.parametrize("defaults", ["[_self_, my_svr]", "[my_svr, _self_]", "[my_svr]"])
def test_the_place_of_self_in_an_option_counts_as_in_hydra(configs, write, defaults):
    write("forecaster/placed", f"defaults: {defaults}\nC: 50\nlags: 2")
    write("top", "defaults: [forecaster: placed]")
    with hydra.initialize_config_dir(str(Path("conf").absolute()), version_base="1.3"):
        expected = dict(hydra.compose("top").forecaster)
    (config,) = configs("study.yaml", "forecaster=placed")
    assert expected.items() <= config["forecaster"].items()


@pytest.mark.parametrize(
    ("defaults", "expected"),
    [
        ("[_self_, base]", (2, 7)),
        ("[base, _self_]", (9, 7)),
        ("[base, _self_, forecaster: my_svr]", (9, 5)),
        ("[base, _self_, override /forecaster: my_svr]", (9, 7)),
    ],
)
def test_the_place_of_self_in_a_study_counts(configs, write, defaults, expected):
    write("experiment/base", "data: mine\nhorizon: 2")
    write("experiment/placed", f"defaults: {defaults}\nhorizon: 9\nforecaster: {{name: svr, C: 7}}")
    (config,) = configs("placed")
    assert (config["horizon"], config["forecaster"]["C"]) == expected


def test_hydras_sweeps_work_on_a_users_text(configs):
    def titles(*words):
        return [config["title"] for config in configs("study.yaml", *words)]

    assert titles("-m", "title=choice(a,b)") == titles("-m", "title=a,b") == ["a", "b"]
    assert titles("-m", "title=choice('a, b', 能源, 2030)") == ["a, b", "能源", "2030"]
    assert titles("title=choice(a,b)") == ["choice(a,b)"]


@pytest.mark.parametrize(("defaults", "horizon"), [("[_self_, base]", 7), ("[base, _self_]", 2)])
def test_defaults_find_a_study_in_the_same_folder(tmp_path, defaults, horizon):
    (tmp_path / "base.yaml").write_text("data: china_energy\nhorizon: 7")
    (tmp_path / "mine.yaml").write_text(f"defaults: {defaults}\nhorizon: 2")
    assert load_study(tmp_path / "mine.yaml").horizon == horizon
