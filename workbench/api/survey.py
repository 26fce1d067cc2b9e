"""Writes a choice survey's questionnaire, in the layout that `import choices` reads once it is answered."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from workbench.errors import DataError, UsageError, describe_unknown
from workbench.ingest.kinds import plain_name
from workbench.parallel import serial_blas
from workbench.render.formats import Format, format_of, write_rows
from workbench.render.output import replacing
from workbench.render.survey_forms import printable_page, xlsform_sheets
from workbench.render.xlsx import write_workbook
from workbench.stats.arrays import Integers, random_stream
from workbench.stats.questionnaire import Prohibition, balanced_levels, balanced_tasks, with_repeat, without_prohibited
from workbench.store.connection import detached

SIGNALS = (0.0, 0.25, 0.5, 0.75, 1.0)
MOST_CELLS = 20_000_000
MOST_SIMULATED = 2000
_OWN_COLUMNS = (
    "respondent",
    "respondentid",
    "task",
    "alternative",
    "signal",
    "socialsignal",
    "none",
    "chosen",
    "study",
    "version",
    "designversion",
    "concept",
    "wouldbuy",
    "holdout",
)


@dataclass(frozen=True)
class Survey:
    """The options of `workbench survey`."""

    attributes: Mapping[str, Sequence[str]]
    respondents: int = 300
    # Besides the repeated one.
    tasks: int = 12
    # Products per task, besides none.
    alternatives: int = 3
    # Empty for a survey without a social signal.
    signals: Sequence[float] = SIGNALS
    has_none: bool = True
    random_seed: int = 0
    # Pairs of levels that no product may have, such as "plan=pro&price=0".
    prohibited: Sequence[str] = ()
    # So many sets of tasks in all, in place of one for each respondent.
    versions: int | None = None
    # A forced choice and then "would you really buy it?", in place of a none option.
    is_dual_response: bool = False

    def __post_init__(self) -> None:
        if not self.attributes:
            raise UsageError("Name each attribute with its levels, as in `workbench survey price=5,10 plan=basic,pro`.")
        taken = set(_OWN_COLUMNS)
        for name, levels in self.attributes.items():
            if not name.strip() or (key := plain_name(name) or name) in taken:
                raise UsageError(f"The questionnaire already has a column like {name!r}. Give it another name.")
            taken.add(key)
            if len(set(levels)) < max(len(levels), 2):
                raise UsageError(f"{name!r} needs two or more levels, each listed once.")
        if self.signals and (len(set(self.signals)) < 2 or not all(0 <= each <= 1 for each in self.signals)):
            raise UsageError("--signals takes two or more shares from 0 to 1, as in 0.1,0.5,0.9.")
        if self.alternatives + self.has_none < 2:
            raise UsageError("A task needs two things to choose from. Raise --alternatives, or keep the none option.")
        if self.is_dual_response and (not self.has_none or self.alternatives < 2):
            raise UsageError("--dual-response needs two or more --alternatives, and does not go with --no-none.")
        if (self.versions or self.respondents) * (self.tasks + 1) * (self.alternatives + 1) * (
            len(self.attributes) + 6
        ) > MOST_CELLS:
            raise UsageError(
                f"That makes over {MOST_CELLS:,} cells. Ask for fewer --respondents, --versions or --tasks."
            )


def questionnaire(survey: Survey) -> pl.DataFrame:
    """A row per alternative: for each respondent, with the answers left blank, or else for each version."""
    labels: dict[str, Sequence[object]] = {
        **survey.attributes,
        **({"signal": survey.signals} if survey.signals else {}),
    }
    # The none option shows level −1, the null that ends each list of labels.
    nones = int(survey.has_none and not survey.is_dual_response)
    design = np.pad(_design(survey), [(0, 0), (0, 0), (0, nones), (0, 0)], constant_values=-1)
    number, task, alternative = np.indices(design.shape[:3]).reshape(3, -1) + 1
    shown = design.reshape(-1, len(labels))
    answers = [] if survey.versions else ["chosen", *["would_buy"] * survey.is_dual_response]
    columns = {
        "version" if survey.versions else "respondent": number,
        "task": task,
        "alternative": alternative,
        **{name: pl.Series([*each, None])[shown[:, at]] for at, (name, each) in enumerate(labels.items())},
        "none": (alternative > survey.alternatives).astype(np.int8),
        **{name: pl.repeat(None, len(task), dtype=pl.Int8, eager=True) for name in answers},
    }
    return pl.DataFrame(columns)


def _design(survey: Survey) -> Integers:
    """The products of a task differ in an attribute, and not only in their signals."""
    counts, random = [len(each) for each in survey.attributes.values()], random_stream(survey.random_seed, "survey")
    shape = (survey.versions or survey.respondents, survey.tasks, survey.alternatives)
    try:
        if pairs := [_prohibition(survey, text) for text in survey.prohibited]:
            # A small trial finds quickly what a large design would take long to.
            trial = without_prohibited(balanced_levels(counts, 100, 10, shape[2], random), counts, pairs, random)
            _refuse_confounding(survey, trial, "--prohibit leaves", "Prohibit fewer pairs, or merge the attributes.")
            design = without_prohibited(balanced_levels(counts, *shape, random), counts, pairs, random)
        else:
            design = balanced_tasks(counts, *shape, random)
    except ValueError:
        products = "The products that --prohibit leaves" if survey.prohibited else f"{math.prod(counts):,} products"
        raise UsageError(
            f"{products} are too few for balanced tasks of {survey.alternatives} different ones. "
            "Lower --alternatives, or add levels."
        ) from None
    if survey.versions:
        _refuse_confounding(survey, design, "So few tasks leave", "Raise --versions or --tasks.")
    if survey.signals:
        design = np.concatenate([design, balanced_levels([len(survey.signals)], *shape, random)], axis=3)
    return with_repeat(design, random)


def _prohibition(survey: Survey, text: str) -> Prohibition:
    known = {
        f"{name}={level}": (place, code)
        for place, (name, levels) in enumerate(survey.attributes.items())
        for code, level in enumerate(levels)
    }
    # A level may itself hold the mark.
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "&"]
    if not splits:
        raise UsageError(f"--prohibit takes a pair of levels, as in 'plan=pro&price=0', not {text!r}.")
    pair = max(splits, key=lambda sides: sum(side in known for side in sides))
    if unknown := [side for side in pair if side not in known]:
        raise UsageError(f"--prohibit takes two levels at a time. {describe_unknown('level', unknown[0], known)}")
    if known[pair[0]][0] == known[pair[1]][0]:
        raise UsageError(f"--prohibit {text!r} needs the levels of two different attributes.")
    return known[pair[0]], known[pair[1]]


def _refuse_confounding(survey: Survey, design: Integers, cause: str, fix: str) -> None:
    """Each level's partworth must be told apart from the others', or the fieldwork would be wasted."""
    columns = np.empty((math.prod(design.shape[:3]), 0))
    for place, (name, levels) in enumerate(survey.attributes.items()):
        dummies = 1.0 * (design[..., place, None] == np.arange(1, len(levels)))
        # Against none, a level also shows its worth from task to task.
        dummies -= dummies.mean(axis=(0, 1, 2) if survey.has_none else 2, keepdims=True)
        columns = np.hstack([columns, dummies.reshape(len(columns), -1)])
        if np.linalg.matrix_rank(columns.T @ columns, hermitian=True) < columns.shape[1]:
            raise UsageError(f"{cause} a level of {name!r} whose worth cannot be told apart. {fix}")


def write_questionnaire(
    survey: Survey,
    output: Path | None = None,
    format: Format | None = None,
    *,
    page: Path | None = None,
    xlsform: Path | None = None,
) -> None:
    """To stdout or `output`. With versions, also as a `page` to print, and as an `xlsform` for ODK and KoboToolbox."""
    if (page or xlsform) and not (output and survey.versions):
        raise UsageError("--page and --xlsform need --versions, and --output for the design that reads the answers.")
    for path, suffixes in ((page, (".html", ".htm")), (xlsform, (".xlsx",))):
        if path and path.suffix.lower() not in suffixes:
            raise UsageError(f"The name {path.name} must end in {suffixes[0]}.")
    if output and xlsform and output.resolve() == xlsform.resolve():
        raise UsageError("The design and the form need a file each. Give --output and --xlsform different names.")
    _require_new(output, page, xlsform)
    rows = questionnaire(survey)
    with ExitStack() as files:
        if page:
            files.enter_context(replacing(page)).write(printable_page(rows, survey.is_dual_response).encode())
        if xlsform:
            write_workbook(
                files.enter_context(replacing(xlsform)), xlsform_sheets(rows, survey.is_dual_response, xlsform.stem)
            )
        _write(rows, output, format)


def precision(survey: Survey) -> pl.DataFrame:
    """How precise thresholds would be with this survey, with half and twice the respondents, and twice the tasks."""
    from workbench.analyses.conjoint.precision import simulated_precision

    if not (survey.signals and survey.has_none):
        raise UsageError(
            "--precision is about thresholds, which need a signal and none. Leave out --no-signal and --no-none."
        )
    people, tasks = survey.respondents, survey.tasks
    if not 20 <= people <= MOST_SIMULATED:
        raise UsageError(f"--precision simulates 20 to {MOST_SIMULATED:,} respondents. Change --respondents.")
    rows = []
    for count, each in ((people, tasks), (people // 2, tasks), (2 * people, tasks), (people, 2 * tasks)):
        # The simulation needs none's utility in dual response too, and so its row.
        shown = questionnaire(replace(survey, respondents=count, tasks=each, is_dual_response=False))
        if survey.versions:
            turns = pl.DataFrame({"respondent": range(count), "version": np.arange(count) % survey.versions + 1})
            shown = turns.join(shown, "version").sort("respondent", "task", "alternative")
        with serial_blas():
            figures = simulated_precision(shown, list(survey.attributes), survey.is_dual_response, survey.random_seed)
        rows.append({"respondents": count, "tasks": each, **figures})
    return pl.DataFrame(rows)


def write_precision(survey: Survey, output: Path | None = None, format: Format | None = None) -> str:
    """Write the table of `precision`, and return its advice in words."""
    _require_new(output)
    table = precision(survey)
    _write(table, output, format)
    asked, _, more_people, more_tasks = table.rows(named=True)
    return (
        f"In a simulated survey of {survey.respondents:,} respondents and {survey.tasks} tasks, a product's mean "
        f"threshold is known to ±{asked['mean_margin']:.3f}, and one person's to ±{asked['person_margin']:.2f} "
        f"(95% intervals). Twice the respondents make the first ±{more_people['mean_margin']:.3f}; twice the tasks "
        f"make the second ±{more_tasks['person_margin']:.2f}."
    )


def _require_new(*paths: Path | None) -> None:
    for path in paths:
        if path and path.is_file():
            raise DataError(
                f"{path} exists, and may hold answers or their design. Name a new file, or remove that one."
            )


def _write(rows: pl.DataFrame, output: Path | None, format: Format | None) -> None:
    format = format or (format_of(output) if output else None)
    with detached() as session, session.lending("questionnaire", rows):
        if output is None:
            write_rows(session, "FROM questionnaire", format)
        else:
            with replacing(output) as stream:
                write_rows(session, "FROM questionnaire", format, to=stream)
