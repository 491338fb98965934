import io
import sys
from dataclasses import replace

import pandas as pd
from report.samples import result
from rich.text import Text

from joulecast.core.progress import steps
from joulecast.core.result import Result, Table
from joulecast.report import progress
from joulecast.report.folder import save
from joulecast.report.progress import progress_bar
from joulecast.report.terminal import print_table, show


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_the_answer_comes_first_and_the_files_last_in_plain_text(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    show(result(), save(result(), tmp_path, ["page"]))
    text = capsys.readouterr().out
    order = ["Demand reaches", "Caution: Few years of [bold]coal[/] :fire:", "62%", "Read 8", str(tmp_path)]
    places = [text.index(part) for part in order]
    assert places == sorted(places)
    assert "\x1b" not in text
    assert "Backtest" not in text
    assert len(text.splitlines()) <= 24


def test_a_long_headline_table_is_cut_but_print_table_gives_every_row(capsys):
    table = replace(result().tables["forecast"], headline=True)
    show(replace(result(), tables={"forecast": table}))
    assert "The first 10 of 56 rows." in capsys.readouterr().out
    print_table(table)
    assert capsys.readouterr().out.count(" 2030 ") == 8


def test_a_narrow_window_splits_a_table_but_never_a_number(monkeypatch):
    monkeypatch.setattr(sys, "stdout", Screen())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "40")
    frame = pd.DataFrame({"model": ["a long name " * 4]} | {f"error_{n}": [123_450 + n] for n in range(9)})
    print_table(Table(frame, "Wide"))
    text = Text.from_ansi(sys.stdout.getvalue()).plain
    assert all(f"123,45{n}" in text for n in range(9))
    assert max(map(len, text.splitlines())) <= 40


def test_later_tables_give_way_to_keep_one_screen(tmp_path, capsys):
    table = Table(pd.DataFrame({"value": range(12)}), "Twelve rows", headline=True)
    show(replace(result(), tables=dict.fromkeys("abcde", table)), tmp_path)
    text = capsys.readouterr().out
    assert "Twelve rows" in text
    assert len(text.splitlines()) <= 40


def test_lines_that_were_printed_early_count_towards_the_screen(tmp_path, capsys):
    table = Table(pd.DataFrame({"value": range(12)}), "Twelve rows", headline=True)
    show(replace(result(), tables=dict.fromkeys("abcde", table)), tmp_path, above=["An answer."] * 15)
    assert len(capsys.readouterr().out.splitlines()) <= 40 - 15


def test_a_name_cannot_send_the_terminal_an_escape(monkeypatch):
    monkeypatch.setattr(sys, "stdout", Screen())
    show(result(["\x1b]0;title\x07", *"abcde"]))
    assert "]0;title" in sys.stdout.getvalue()
    assert "\x1b]" not in sys.stdout.getvalue()


def test_a_pipe_that_cannot_carry_chinese_still_gets_the_summary(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    show(result())
    assert rb"\u80fd" in sys.stdout.buffer.getvalue()


def nested_work():
    with progress_bar():
        return [(a, b) for a in steps("ab", "[Outer]") for b in steps("xy", "Inner")]


def test_nested_loops_share_one_bar(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", Screen())
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "REFRESH", 0)
    assert len(nested_work()) == 4
    drawn = sys.stderr.getvalue()
    assert all(part in drawn for part in ("[Outer]", "25%", "50%", "75%"))
    assert "Inner" not in drawn


def test_no_bar_in_a_pipe_or_for_quick_work(monkeypatch):
    for stream, patience in ((io.StringIO(), 0), (Screen(), 3600)):
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setattr(progress, "PATIENCE", patience)
        assert len(nested_work()) == 4
        assert stream.getvalue() == ""


def test_a_long_answer_leaves_room_for_only_the_top_of_a_long_table(capsys, tmp_path):
    table = Table(pd.DataFrame({"rank": range(77)}), "Ranks", headline=True)
    show(Result(answer=("A sentence.",) * 28, tables={"ranking": table}), tmp_path)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 40 and "The first 3 of 77 rows. All are in ranking.csv." in lines


def test_a_table_of_long_names_cannot_push_the_answer_off_the_screen(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", Screen())
    table = Table(pd.DataFrame({"name": ["long name " * 100] * 6, "value": range(6)}), "Long", headline=True)
    show(replace(result(), tables={"long": table}), tmp_path)
    assert len(sys.stdout.getvalue().splitlines()) <= 40
