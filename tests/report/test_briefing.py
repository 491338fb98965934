import io
import shutil
import subprocess
from dataclasses import replace

import docx
import pandas as pd
import pytest
from report.samples import AWKWARD, charts, result, with_countries

from joulecast.core.result import Result, Table
from joulecast.report.briefing import briefing
from joulecast.report.folder import save


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    whole = with_countries([f"County {number}" for number in range(1, 61)])
    whole = replace(whole, charts=charts(AWKWARD)[:1])
    return save(whole, tmp_path_factory.mktemp("results"), ["word"]) / "briefing.docx"


def test_the_briefing_has_real_headings_tables_and_figures(path):
    document = docx.Document(path)
    styles = {paragraph.text: paragraph.style.name for paragraph in document.paragraphs}
    assert [styles[text] for text in (result().title, "Main tables", " ".join(result().answer))] == [
        "Title",
        "Heading 1",
        "Normal",
    ]
    assert any(text.startswith("Few years") and style == "List Bullet" for text, style in styles.items())
    (tracker,) = document.tables
    assert [cell.text for cell in tracker.rows[-1].cells] == ["County 60", "Cap", "2030", "5,400", "30%"]
    assert len(document.inline_shapes) == 1


def test_a_wide_table_goes_on_below_beside_its_names():
    frame = pd.DataFrame({"name": ["a"], **{f"m{place}": 123456.0 for place in range(16)}})
    made = briefing(Result(tables={"wide": Table(frame, "Wide", featured=True)}), [])
    headings = [
        [cell.text for cell in table.rows[0].cells] for table in docx.Document(io.BytesIO(made)).tables
    ]
    assert [block[0] for block in headings] == ["name", "name"]
    assert [name for block in headings for name in block[1:]] == list(frame.columns[1:])


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_libreoffice_opens_it(path, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "txt:Text (encoded):UTF8",
        "--outdir",
        tmp_path,
        path,
    ]
    subprocess.run(command, check=True, capture_output=True)
    text = (tmp_path / "briefing.txt").read_text("utf-8")
    assert all(part in text for part in ("Demand reaches", "County 60", AWKWARD[0]))
