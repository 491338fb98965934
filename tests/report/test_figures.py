import io
import itertools
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from report.samples import AWKWARD, bands, charts, policy_charts

from joulecast.core.charts import Bars, Fan, Heatmap, Lines, Mix, Ranges, TargetTracker, Zone
from joulecast.report.figures import fonts
from joulecast.report.figures.draw import draw
from joulecast.report.figures.files import image_files
from joulecast.report.figures.scales import Amounts, tick_labels
from joulecast.report.pictures import pictures

# matplotlib warns when it draws an empty box for a character.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

NAMED = {"name": "chart", "title": "Chart"}
EXTREMES = [
    Fan(history=pd.Series(dtype=float), forecasts={"one year": bands(years=[2024])}, **NAMED),
    Fan(history=pd.Series({2020: 5.0, 2022: 5.0}), forecasts={}, **NAMED),
    Fan(history=pd.Series({2023: 3e13}), forecasts={"bare": bands(3e13)[["year", "forecast"]]}, **NAMED),
    Lines(frame=pd.DataFrame({"a": [1e5, 1e-300, 0], "b": np.nan}, [0, 7500, 15000]), log=True, **NAMED),
    Lines(frame=pd.DataFrame({"a": [-5.0]}, [1]), log=True, **NAMED),
    Lines(frame=pd.DataFrame(1, [2020, 2021], [f"tied {n}" for n in range(30)]), ranks=True, **NAMED),
    Bars(frame=pd.DataFrame({"a": [-1e-9, np.nan], "b": [0, np.inf]}, ["x", "y"]), **NAMED),
    Bars(frame=pd.DataFrame({"a": [1e8, 9.9e8]}, ["W" * 60, "y"]), **NAMED),
    Heatmap(frame=pd.DataFrame(0.5, ["W" * 60], range(1981, 2026)), **NAMED),
    Ranges(frame=pd.DataFrame(columns=["low", "middle", "high"]), **NAMED),
    Mix(frame=pd.DataFrame({"a": [0.0, np.nan], "b": [0, 1]}, [2020, 2021]), origin=2020, **NAMED),
    TargetTracker(frame=pd.DataFrame({"latest": [5, np.nan], "probability": 0.5}, ["peak", "all"]), **NAMED),
]


def text_boxes(figure):
    figure.set_dpi(144)
    FigureCanvasAgg(figure).draw()
    main = figure.axes[0]
    texts = [*figure.texts, *main.texts, *(text for legend in figure.legends for text in legend.texts)]
    for axes in [main, *main.child_axes] if main.axison else []:
        for axis in (axes.xaxis, axes.yaxis):
            in_view = tick_labels(axis)
            texts += [axis.label, *(text for text in axis.get_ticklabels() if text.get_text() in in_view)]
    return [(text.get_text(), text.get_window_extent().padded(-1)) for text in texts if text.get_text()]


@pytest.mark.parametrize(
    "chart", [*charts(AWKWARD), *policy_charts(AWKWARD), *EXTREMES], ids=lambda chart: type(chart).__name__
)
def test_no_text_overlaps_another_or_leaves_the_figure(chart):
    figure = draw(chart)
    boxes = text_boxes(figure)
    assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)] == []


def test_files_need_no_font_hold_no_markup_and_repeat_exactly():
    chart = charts(AWKWARD)[0]
    files = image_files(chart, ["png", "svg"]).files
    svg = files["svg"]
    tags = {element.tag.split("}")[1] for element in ElementTree.fromstring(svg).iter()}
    assert not tags & {"script", "text"}
    assert b"NotoSansSC" in svg
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black", "text.usetex": True}):
        assert image_files(chart, ["png", "svg"]).files == files
        assert matplotlib.rcParams["font.size"] == 30
    image = Image.open(io.BytesIO(files["png"]))
    assert (image.width, round(image.info["dpi"][0])) == (1653, 300)


@pytest.mark.parametrize("chart", [*charts(AWKWARD), *policy_charts(AWKWARD)], ids=lambda chart: chart.name)
def test_the_png_is_what_matplotlib_itself_would_save(chart):
    def ink(png):  # in squares of a millimetre, since text may lie a fraction of a dot apart
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB").reduce(12), float)

    ours, theirs = ink(image_files(chart, ["png"]).files["png"]), ink(draw(chart).png(300))
    assert np.abs(ours - theirs).max() < 40


def test_a_fan_shows_its_numbers_over_whole_years():
    history, forecast = pd.Series({2022: 99.0, 2023: 100.0}), bands(years=[2024])
    axes = draw(Fan(history=history, forecasts={"auto": forecast}, **NAMED)).axes[0]
    assert tick_labels(axes.xaxis) == ["2022", "2023", "2024"]
    assert axes.lines[1].get_xydata().tolist() == [[2023, 100], [2024, forecast["forecast"][0]]]
    tops = [band.get_paths()[0].vertices[:, 1].max() for band in axes.collections]
    assert tops == [forecast["hi80"][0], forecast["hi95"][0]]


def test_ranges_over_years_become_a_band_with_the_unit_up_the_side():
    frame = pd.DataFrame({"low": 1, "middle": 2, "high": 4}, [str(year) for year in range(1950, 2021)])
    axes = draw(Ranges(frame=frame, x_label="10^4 tce", **NAMED)).axes[0]
    assert axes.lines[0].get_xydata()[[0, -1]].tolist() == [[1950, 2], [2020, 2]]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Year", "tce")
    assert tick_labels(axes.yaxis)[-1] == "40,000"


def test_gains_and_losses_stack_away_from_zero():
    frame = pd.DataFrame([[2.0, -1.0, 3.0, -4.0]], [2020], list("abcd"))
    bars = draw(Bars(frame=frame, stacked=True, **NAMED)).axes[0].collections
    assert [tuple(bar.get_paths()[0].vertices[:2, 1]) for bar in bars] == [(0, 2), (0, -1), (2, 5), (-1, -5)]


def test_too_many_names_are_cut_and_the_title_says_so():
    frame = pd.DataFrame({"weight": 1.0}, [f"series {place}" for place in range(2000)])
    assert draw(Bars(frame=frame, **NAMED)).get_label() == "Chart (the first 20 of 2,000)"


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ([0.1, 0.15, 0.2], ["0.10", "0.15", "0.20"]),
        ([-200_000, 0, 200_000], ["−200,000", "0", "200,000"]),
        ([0, 5e12, 1e13], ["0", "5 trillion", "10 trillion"]),
        ([1_000_000.5, 1_000_001], ["1,000,000.5", "1,000,001.0"]),
    ],
)
def test_ticks_read_as_plain_amounts(ticks, expected):
    assert Amounts().format_ticks(ticks) == expected


def test_bars_are_labelled_to_the_same_decimal_place():
    frame = pd.DataFrame({"change": [0.17512, 0.000245, -0.00311]}, list("abc"))
    axes = draw(Bars(frame=frame, **NAMED)).axes[0]
    assert [text.get_text().strip() for text in axes.texts] == ["0.175", "0.000", "−0.003"]


def test_a_grade_at_the_edge_keeps_its_name_whole():
    zones = (Zone("II (basically secure)", 0.6, 0.8), Zone("III (weakly secure)", 0.4, 0.6))
    chart = Fan(history=pd.Series({2020: 0.41, 2021: 0.61}), forecasts={}, zones=zones, **NAMED)
    assert [text.get_text() for text in draw(chart).axes[0].texts] == ["III (weakly\nsecure)", "II"]


def test_a_stack_of_too_many_kinds_keeps_its_height_and_names_the_largest():
    frame = pd.DataFrame([np.arange(1.0, 31)], [2020], [f"i{size}" for size in range(1, 31)])
    figure = draw(Bars(frame=frame, stacked=True, **NAMED))
    assert figure.axes[0].collections[-1].get_paths()[0].vertices[:, 1].max() == 30 * 31 / 2
    names = [text.get_text() for text in figure.legends[0].texts]
    assert names == [*(f"i{size}" for size in range(18, 31)), "The other 17"]


def test_a_waterfall_takes_each_change_from_where_the_last_ended():
    axes = draw(policy_charts(AWKWARD)[1]).axes[0]
    spans = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in axes.patches]
    assert np.allclose(spans, [(0, 3.6), (3.6, 3.8), (3.8, 6.8), (6.8, 4.9), (0, 4.9)])
    assert axes.get_xlabel() == "billion tce"


def test_a_mix_stacks_each_sign_away_from_zero_and_keeps_a_shared_ceiling():
    frame = pd.DataFrame({"coal": 3.0, "imports": -1.0, "solar": 2.0}, [2020, 2021])
    axes = draw(Mix(frame=frame, ceiling=20, **NAMED)).axes[0]
    assert [set(area.get_paths()[0].vertices[:, 1]) for area in axes.collections] == [{0, 3}, {3, 5}, {-1, 0}]
    assert axes.get_ylim()[1] >= 20


def test_a_tracker_shares_an_axis_only_between_like_targets():
    alike, unlike = (draw(chart).axes[0] for chart in policy_charts(AWKWARD)[2:4])
    assert alike.lines[2].get_xdata().tolist() == [42.5, 45, 30]
    assert unlike.lines[2].get_xdata() == pytest.approx([1, 4 / 16, 15 / 19])
    assert [text.get_text() for text in alike.texts[:3]] == ["0%", "over 99%", "40%"]


@pytest.mark.parametrize("installed", [True, False])
def test_a_script_that_the_fonts_lack_is_borrowed_or_said_once(monkeypatch, recwarn, installed):
    letter = "\U0001d49c"  # in a font that comes with matplotlib, but not in the figures' own
    paths = [f"{matplotlib.get_data_path()}/fonts/ttf/STIXGeneralItalic.ttf"] * installed
    monkeypatch.setattr(fonts, "_system_paths", lambda: paths)
    monkeypatch.setattr(fonts, "_system_font", fonts._system_font.__wrapped__)
    list(pictures([Bars(frame=pd.DataFrame({"a": [1.0]}, [letter]), **NAMED)] * 2))
    assert [letter in str(each.message) for each in recwarn] == ([] if installed else [True])


def test_values_at_bars_are_on_the_scale_of_their_axis():
    axes = draw(Bars(frame=pd.DataFrame({"a": [707_300.0]}, ["x"]), x_label="10^4 tce", **NAMED)).axes[0]
    assert (axes.texts[0].get_text().strip(), axes.get_xlabel()) == ("7.073", "billion tce")


def test_a_target_keeps_one_scale_under_all_its_scenarios():
    frame = pd.DataFrame(
        {"latest": [0, 0, 5], "goal": [10, 10, 6], "forecast": [5, 20, 7], "unit": list("aab")}
    )
    forecasts = draw(TargetTracker(frame=frame, **NAMED)).axes[0].lines[1]
    assert forecasts.get_xdata().tolist() == [0.25, 1, 1]
