"""A survey's versions for the field: as a page to print, and as an XLSForm for ODK and KoboToolbox.

Both take the design that `workbench survey --versions` writes, with a row per alternative.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from workbench.errors import UsageError
from workbench.render.xlsx import Sheet

_KEYS = ("version", "task", "alternative", "none")
_SIGNAL = "Friends who already have it"
_WORDING = {"buy": "Would you really buy or use the one that you chose?", "none_of_these": "None of these"}
_SURVEY_COLUMNS = ("type", "name", "label", "required", "calculation", "choice_filter", "appearance")


@dataclass(frozen=True)
class _Task:
    version: int
    number: int
    # For each product, what it shows for each attribute.
    products: list[dict[str, str]]
    has_none: bool

    @property
    def question(self) -> str:
        return f"Question {self.number}. Which would you choose?"


def _tasks(design: pl.DataFrame) -> list[_Task]:
    def shown(row: dict[str, object]) -> dict[str, str]:
        levels = {name: str(level) for name, level in row.items() if name not in (*_KEYS, "signal")}
        share = row.get("signal")
        return levels | ({_SIGNAL: f"{100 * share:g}%"} if isinstance(share, float | int) else {})

    return [
        _Task(version, number, [shown(row) for row in rows.filter(none=0).rows(named=True)], rows["none"].max() == 1)
        for (version, number), rows in design.group_by("version", "task", maintain_order=True)
    ]


def printable_page(design: pl.DataFrame, is_dual_response: bool) -> str:
    """HTML in which each version starts a new sheet of paper."""
    # Loaded late, since most surveys need no page.
    from jinja2 import StrictUndefined, Template

    source = (Path(__file__).parent / "templates" / "survey.html").read_text(encoding="utf-8")
    template = Template(source, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return str(template.render(tasks=_tasks(design), is_dual_response=is_dual_response, **_WORDING))


def xlsform_sheets(design: pl.DataFrame, is_dual_response: bool, title: str) -> list[Sheet]:
    """The sheets `survey`, `choices` and `settings`. Each respondent is dealt a version at random.

    Exports may give labels in place of names and values, but a calculation always comes out as it is.
    So every answer is copied into one, under the name that `import choices --design` reads.
    """
    tasks = _tasks(design)
    questions = [
        {"type": "text", "name": "who", "label": "Who is answering? Give their id.", "required": "yes"},
        _calculation("respondent", "${who}"),
        _calculation("design_version", f"once(int(random() * {tasks[-1].version}) + 1)"),
    ]
    for task in (each for each in tasks if each.version == 1):
        pick, really = f"pick_{task.number}", f"really_{task.number}"
        shown = f"in_version = ${{design_version}} and in_task = {task.number}"
        questions += [
            {"type": "begin_group", "name": f"page_{task.number}", "appearance": "field-list"},
            {
                "type": "select_one options",
                "name": pick,
                "label": task.question,
                "required": "yes",
                "choice_filter": shown,
            },
            *[
                {
                    "type": "select_one yes_no",
                    "name": really,
                    "label": f"{task.number}. {_WORDING['buy']}",
                    "required": "yes",
                }
            ]
            * is_dual_response,
            {"type": "end_group"},
            _calculation(f"task_{task.number}", f"substr(${{{pick}}}, {len(_option_name(task, ''))})"),
            *[_calculation(f"buy_{task.number}", f"${{{really}}}")] * is_dual_response,
        ]
    choices: list[tuple[object, ...]] = [("yes_no", "yes", "Yes"), ("yes_no", "no", "No")] * is_dual_response
    for task in tasks:
        labels = [
            "\n".join(f"{_plain(name)}: {_plain(level)}" for name, level in each.items()) for each in task.products
        ]
        for place, label in enumerate([*labels, *[_WORDING["none_of_these"]] * task.has_none], 1):
            choices.append(("options", _option_name(task, str(place)), label, task.version, task.number))
    # A server tells forms apart by id, and answers make sense only with their own design.
    form_id = "survey_" + hashlib.sha256(repr(choices).encode()).hexdigest()[:10]
    return [
        Sheet("survey", _SURVEY_COLUMNS, [[each.get(column) for column in _SURVEY_COLUMNS] for each in questions]),
        Sheet(
            "choices",
            ("list_name", "name", "label", "in_version", "in_task"),
            [(*each, None, None)[:5] for each in choices],
        ),
        Sheet("settings", ("form_title", "form_id", "style"), [(title, form_id, "pages")]),
    ]


def _calculation(name: str, formula: str) -> dict[str, str]:
    return {"type": "calculate", "name": name, "calculation": formula}


def _option_name(task: _Task, alternative: str) -> str:
    return f"v{task.version:03}t{task.number:03}a{alternative}"


def _plain(text: str) -> str:
    """Labels are Markdown with a few tags, and `${name}` in them stands for an answer."""
    if found := re.search(r"(?i)\$\{|</?(span|su[bp])\b|\]\(", text):
        raise UsageError(f"A form would take {found[0]!r} in {text!r} for markup. Word it otherwise.")
    return re.sub(r"[\\*_#]", r"\\\g<0>", text)
