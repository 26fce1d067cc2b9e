"""A report as one HTML page, or as Markdown with its figures beside it."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.analyses.charts import Chart
from workbench.render.chart_points import shortened
from workbench.render.chart_svg import chart_svg
from workbench.render.report import Excerpt, Report
from workbench.words import printable

_LONGEST_CELL = 300
# Whole numbers in these columns are names, which take no thousands separator.
_LABEL_COLUMN = re.compile(r"(^|_)(id|year|code|zip)$", re.IGNORECASE)
# What opens a tag, a link, emphasis, code, a formula, an entity or a cell, and what makes a bare link or a list.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=](?!\d)")


def html_page(report: Report) -> str:
    def figure(chart: Chart, name: str) -> Markup:
        return Markup(chart_svg(chart, name))

    def plain(value: object) -> object:
        return value if isinstance(value, Markup) else printable(str(value), keep="\n")

    return _render("report.html", report, figure, autoescape=True, finalize=plain)


def markdown_page(report: Report, figures_folder: str) -> tuple[str, dict[str, str]]:
    """The page, and the SVG of each file that it expects in `figures_folder`."""
    figures = {}

    def figure(chart: Chart, name: str) -> Markup:
        figures[f"{name}.svg"] = chart_svg(chart, name)
        return Markup(quote(f"{figures_folder}/{name}.svg"))

    def escaped(value: object) -> str:
        text = printable(str(value).replace("\n", " "))
        return text if isinstance(value, Markup) else _MARKDOWN.sub(r"\\\g<0>", text.strip())

    return _render("report.md", report, figure, finalize=escaped), figures


def _render(template: str, report: Report, figure: Callable[[Chart, str], Markup], **settings: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **settings,
    )
    environment.filters.update(cells=_cells, numeric=_numeric)
    return environment.get_template(template).render(report=report, figure=figure)


def _numeric(table: Excerpt) -> list[bool]:
    return [any(isinstance(row[at], int | float | Decimal) for row in table.rows) for at in range(len(table.columns))]


def _cells(table: Excerpt) -> list[tuple[str, ...]]:
    return list(zip(*map(_column, table.columns, zip(*table.rows, strict=True)), strict=True))


def _column(name: str, values: tuple[Any, ...]) -> list[str]:
    """Floats share their decimals down a column: enough for four digits of the largest."""
    floats = [abs(value) for value in values if isinstance(value, float) and math.isfinite(value)]
    is_whole = all(value.is_integer() for value in floats)
    decimals = 0 if is_whole else max(3 - math.floor(math.log10(max(floats))), 0)
    decimals = min(decimals, 3) if floats and max(floats) >= 0.1 else decimals

    def cell(value: Any) -> str:
        if isinstance(value, float):
            is_plain = decimals <= 7 and (value == 0 or 0.5 * 10**-decimals <= abs(value) < 1e15)
            return f"{value + 0.0:,.{decimals}f}" if is_plain else f"{value:.2g}"
        if isinstance(value, int | Decimal) and not _LABEL_COLUMN.search(name):
            return f"{value:,}"
        return "" if value is None else shortened(str(value), _LONGEST_CELL)

    return list(map(cell, values))
