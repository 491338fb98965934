import pytest
import xlsxwriter


@pytest.fixture
def write(tmp_path):
    """Saves text, or a mapping of sheet names to rows, and gives the path."""

    def save(content, name=None, encoding="utf-8"):
        path = tmp_path / (name or ("my.csv" if isinstance(content, str) else "my.xlsx"))
        if isinstance(content, str):
            path.write_bytes(content.encode(encoding))
            return path
        options = {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
        with xlsxwriter.Workbook(path, options) as book:
            for title, rows in content.items():
                sheet = book.add_worksheet(title)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        return path

    return save


@pytest.fixture
def lines():
    """A long frame as {(entity, series): {year: value}}."""

    def nested(frame):
        found = {}
        for entity, series, year, value in frame[["entity", "series", "year", "value"]].to_numpy():
            found.setdefault((entity, series), {})[year] = value
        return found

    return nested
