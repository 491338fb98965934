"""The briefing for Word: the answer, its main tables and figures, and the cautions."""

import io
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from joulecast.core.result import OddsGrid, Result
from joulecast.core.topics import Topic
from joulecast.report.cells import Cells, cells, column_blocks, printable
from joulecast.report.legend import legend
from joulecast.report.names import named_tables
from joulecast.report.pictures import Picture

MOST_FIGURES = 6
MOST_ROWS = 40
MOST_POINTS = 20
A4, MARGIN = (210, 297), 20  # mm
FIGURE_WIDTH, FIGURE_HEIGHT = 140, 225  # mm; the second at most
TABLE_SIZE = 8  # points
ROOM = Mm(A4[0] - 2 * MARGIN)


def briefing(result: Result, pictures: Sequence[Picture]) -> bytes:
    document = _blank(printable(result.title or "Results"))
    document.add_paragraph(printable(" ".join(result.answer)))
    figures, tables = count(1), count(1)
    for picture in pictures[:1]:
        _figure(document, picture, next(figures))
    if result.odds:
        _table(document, _grid_cells(result.odds), next(tables))
    _notes(document, [legend(result)])
    _points(document, "Before you quote this", result.cautions)
    named = named_tables(result).items()
    main = [each for each in named if each[1].featured]
    main = main or [each for each in named if each[1].headline and not result.odds]
    if main:
        document.add_heading("Main tables")
    for name, table in main:
        _table(document, cells(table, MOST_ROWS, f"{name}.csv", result.leading), next(tables))
    for topic in Topic:
        texts, own = result.on(topic), [each for each in pictures[1:] if each.chart.topic is topic]
        if texts or own:
            document.add_heading(topic.question)
        for text in texts:
            document.add_paragraph(printable(text))
        for picture in own[:1]:
            _figure(document, picture, next(figures))
    _points(document, "In more detail", result.details)
    if not any(each.chart.topic for each in pictures):
        if pictures[1:]:
            document.add_heading("More figures")
        for picture in pictures[1:MOST_FIGURES]:
            _figure(document, picture, next(figures))
    _points(document, "Assumptions", result.assumptions)
    _points(document, "Data and method", [*result.data_notes[:1], *result.fixes, *result.method])
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _grid_cells(grid: OddsGrid) -> Cells:
    headings = ["", *map(printable, grid.columns)]
    rows = [
        (printable(label), *(", ".join(dict.fromkeys(filter(None, cell))) for cell in own))
        for label, own in grid.rows
    ]
    return Cells(printable(grid.caption), "", headings, headings, [False] * len(headings), rows, [], keys=1)


def _blank(title: str) -> Document:
    document = docx.Document()
    about, sheet = document.core_properties, document.sections[0]
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    sheet.page_width, sheet.page_height = map(Mm, A4)
    sheet.left_margin = sheet.right_margin = sheet.top_margin = sheet.bottom_margin = Mm(MARGIN)
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Title"].font.size = Pt(22)
    document.styles["Caption"].paragraph_format.keep_with_next = True
    document.styles["Caption"].paragraph_format.space_before = Pt(8)
    for name, space in (("Cell", 1.5), ("Note", 4)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = document.styles["Normal"], Pt(TABLE_SIZE)
        style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(space)
        style.paragraph_format.line_spacing = 1
    inner = document.styles["Cell"].paragraph_format
    inner.left_indent = inner.right_indent = Pt(-2)  # Word's margins in a cell suit larger text
    document.styles["Note"].font.color.rgb = RGBColor(0x5C, 0x65, 0x70)
    footer = sheet.footer.paragraphs[0]
    footer.style, footer.text = document.styles["Note"], f"Made with joulecast {version('joulecast')}. Page "
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    document.add_heading(title, level=0)
    return document


def _points(document: Document, heading: str, points: Sequence[str]) -> None:
    if points:
        document.add_heading(heading)
    more = [f"And {len(points) - MOST_POINTS:,} more, which the page lists."] * (len(points) > MOST_POINTS)
    for point in (*points[:MOST_POINTS], *more):
        document.add_paragraph(printable(point), "List Bullet")


def _notes(document: Document, notes: Iterable[str]) -> None:
    document.add_paragraph(" ".join(notes), "Note")  # even if empty: Word joins tables that touch


def _table(document: Document, shown: Cells, number: int) -> None:
    document.add_paragraph(f"Table {number}. {shown.title}", "Caption")
    ems, look = shown.ems(), document.styles["Cell"].style_id
    blocks = column_blocks(ems, ROOM.pt / TABLE_SIZE, shown.keys)
    for places in blocks:
        grid = document.add_table(len(shown.rows) + 1, len(places), "Light List Accent 1")
        grid.autofit = False
        grid._tbl.tblPr.find(qn("w:tblLook")).attrib.update({qn("w:firstColumn"): "0", qn("w:val"): "0420"})
        # Spare room goes mostly to the columns whose text can fold.
        spare = ROOM.pt - TABLE_SIZE * sum(ems[place] for place in places)
        claims = [max((len(row[place]) for row in shown.rows), default=0) ** 2 + 1 for place in places]
        widths = [
            Pt(TABLE_SIZE * ems[place] + spare * claim / sum(claims))
            for place, claim in zip(places, claims, strict=True)
        ]
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = width
        for row, texts in zip(grid.rows, [shown.headings, *shown.rows], strict=True):
            row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
            for cell, place, width in zip(row.cells, places, widths, strict=True):
                cell.width, (paragraph,) = width, cell.paragraphs
                paragraph._p.style = look  # by name, each cell would search all the styles
                paragraph.add_run(texts[place])
                if shown.numeric[place]:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        grid.rows[0]._tr.trPr.append(OxmlElement("w:tblHeader"))  # repeated on each page
        _notes(document, shown.notes[:5] if places is blocks[-1] else [])


def _figure(document: Document, picture: Picture, number: int) -> None:
    paragraph = document.add_paragraph(style="Note")
    paragraph.paragraph_format.keep_with_next, paragraph.paragraph_format.space_before = True, Pt(12)
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.files["png"]), width=Mm(FIGURE_WIDTH))
    if (excess := shape.height / Mm(FIGURE_HEIGHT)) > 1:
        shape.width, shape.height = Mm(FIGURE_WIDTH / excess), Mm(FIGURE_HEIGHT)
    shape._inline.docPr.set("descr", picture.title)
    _notes(document, [f"Figure {number}.", printable(picture.caption or picture.title)])
