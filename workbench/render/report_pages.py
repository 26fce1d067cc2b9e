"""A report as one HTML page, or as Markdown with its figures beside it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.analyses.charts import Chart
from workbench.render.cells import Cell
from workbench.render.chart_points import shortened
from workbench.render.chart_svg import chart_svg
from workbench.render.markdown_rows import without_markup
from workbench.render.report import Excerpt, Report
from workbench.render.report_numbers import NumberFormat, number_formats
from workbench.words import printable

_LONGEST_CELL = 300
_FLAGS = {"true": "yes", "false": "no", None: ""}
_INTERVALS = (
    "A range in brackets is where the true figure, or the outcome, probably lies: the wider it is, the less sure the "
    "answer. On the charts, thin lines and bands show it."
)
# A command or an option that one of our sentences quotes.
_CODE = re.compile(r"`((?:workbench |--)[^`\n]*)`")
# What makes a list or a heading at the start of a line.
_BLOCK_START = re.compile(r"^[-+=](?!\d)|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")


class _Column(NamedTuple):
    name: str
    is_number: bool
    cells: list[str]


def html_page(report: Report) -> str:
    """One page, with its styles and figures inside it."""

    def figure(chart: Chart, _: str, beside: list[Chart]) -> Markup:
        return Markup(chart_svg(chart, beside))

    def plain(value: object) -> object:
        return value if isinstance(value, Markup) else printable(str(value), keep="\n")

    def prose(text: str) -> Markup:
        parts = enumerate(_CODE.split(printable(text, keep="\n")))
        return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)

    return _render("report.html", report, figure, prose, autoescape=True, finalize=plain)


def markdown_page(report: Report, figures_folder: str) -> tuple[str, dict[str, str]]:
    """The page, and the SVG of each file that it expects in `figures_folder`."""
    figures = {}

    def figure(chart: Chart, name: str, beside: list[Chart]) -> Markup:
        figures[f"{name}.svg"] = chart_svg(chart, beside)
        return Markup(quote(f"{figures_folder}/{name}.svg"))

    def escaped(value: object) -> str:
        return value if isinstance(value, Markup) else _escaped(_one_line(value).strip())

    def prose(text: str) -> Markup:
        parts = enumerate(_CODE.split(_one_line(text).strip()))
        return Markup("".join(f"`{part}`" if at % 2 else _escaped(part) for at, part in parts))

    return _render("report.md", report, figure, prose, finalize=escaped), figures


def _escaped(text: str) -> str:
    return _BLOCK_START.sub(r"\\\g<0>", without_markup(text))


def _one_line(value: object) -> str:
    return printable(str(value).replace("\n", " "))


def _render(
    template: str, report: Report, figure: Callable[..., Markup], prose: Callable[[str], Markup], **settings: Any
) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **settings,
    )
    environment.filters.update(columns=_columns, prose=prose, one_line=lambda text: Markup(_one_line(text)))
    return environment.get_template(template).render(report=report, figure=figure, intervals=_INTERVALS)


def _columns(table: Excerpt) -> list[_Column]:
    """A result's column that this run left empty is dropped."""
    each_cells = [[row[at] for row in table.rows] for at in range(len(table.headings))]
    return [
        _Column(heading.name, heading.is_number, _shown(cells, format, bool(table.meanings)))
        for heading, format, cells in zip(table.headings, number_formats(table), each_cells, strict=True)
        if any(cells) or not table.meanings
    ]


def _shown(cells: list[Cell], format: NumberFormat | None, is_result: bool) -> list[str]:
    if format:
        return [format.spell(cell) if cell else "" for cell in cells]
    if is_result and set(cells) <= _FLAGS.keys():
        return [_FLAGS[cell] for cell in cells]
    return [shortened(cell or "", _LONGEST_CELL) for cell in cells]
