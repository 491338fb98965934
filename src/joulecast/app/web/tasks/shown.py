"""The report's tables and charts, as the page takes them."""

from typing import Any

from joulecast.core.charts import Chart
from joulecast.core.result import Table
from joulecast.report.cells import cells
from joulecast.report.chart_data import chart_data

MOST_ROWS = 100


def table(shown: Table) -> dict[str, Any]:
    laid_out = cells(shown, MOST_ROWS)
    return vars(laid_out) | {"title": laid_out.title}


def chart(shown: Chart | None) -> dict[str, Any] | None:
    data = chart_data(shown) if shown else None
    return {"title": shown.title, "caption": shown.caption, "data": data} if shown and data else None
