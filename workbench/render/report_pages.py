"""A report as one HTML page, or as Markdown with its figures beside it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.analyses.charts import Chart
from workbench.render.cells import Cell, Heading, readable
from workbench.render.chart_points import shortened
from workbench.render.chart_svg import chart_svg
from workbench.render.report import Excerpt, Report
from workbench.words import printable

_LONGEST_CELL = 300
# Whole numbers in these columns are names, which take no thousands separator.
_LABEL_COLUMN = re.compile(r"(^|_)(id|year|code|zip)$", re.IGNORECASE)
# What opens a tag, a link, emphasis, code, a formula, an entity or a cell, and what makes a bare link or a list.
_MARKDOWN = re.compile(
    r"[\\`*\[\]<>|&$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    r"|^[-+=](?!\d)|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)


class _Column(NamedTuple):
    name: str
    is_number: bool
    cells: list[str]


def html_page(report: Report) -> str:
    def figure(chart: Chart, name: str, beside: list[Chart]) -> Markup:
        return Markup(chart_svg(chart, name, beside))

    def plain(value: object) -> object:
        return value if isinstance(value, Markup) else printable(str(value), keep="\n")

    return _render("report.html", report, figure, autoescape=True, finalize=plain)


def markdown_page(report: Report, figures_folder: str) -> tuple[str, dict[str, str]]:
    """The page, and the SVG of each file that it expects in `figures_folder`."""
    figures = {}

    def figure(chart: Chart, name: str, beside: list[Chart]) -> Markup:
        figures[f"{name}.svg"] = chart_svg(chart, name, beside)
        return Markup(quote(f"{figures_folder}/{name}.svg"))

    def escaped(value: object) -> str:
        text = printable(str(value).replace("\n", " "))
        return text if isinstance(value, Markup) else _MARKDOWN.sub(r"\\\g<0>", text.strip())

    return _render("report.md", report, figure, finalize=escaped), figures


def _render(template: str, report: Report, figure: Callable[..., Markup], **settings: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **settings,
    )
    environment.filters.update(columns=_columns)
    return environment.get_template(template).render(report=report, figure=figure)


def _columns(table: Excerpt) -> list[_Column]:
    """A result's column that this run left empty is dropped."""
    each_cells = [[row[at] for row in table.rows] for at in range(len(table.headings))]
    return [
        _Column(heading.name, heading.is_number, [_shown(heading, cell) for cell in readable(heading, cells)])
        for heading, cells in zip(table.headings, each_cells, strict=True)
        if any(cells) or not table.meanings
    ]


def _shown(heading: Heading, cell: Cell) -> str:
    if cell and heading.is_number and not _LABEL_COLUMN.search(heading.name):
        return re.sub(r"^-?\d{4,}", lambda whole: f"{int(whole[0]):,}", cell)
    return shortened(cell or "", _LONGEST_CELL)
