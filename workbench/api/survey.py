"""Writes a choice survey's questionnaire, in the layout that `import choices` reads once it is answered."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from workbench.errors import DataError, UsageError
from workbench.ingest.kinds import plain_name
from workbench.render.formats import Format, format_of, write_rows
from workbench.render.output import replacing
from workbench.stats.arrays import random_stream
from workbench.stats.questionnaire import balanced_tasks, with_repeat
from workbench.store.connection import detached

SIGNALS = (0.0, 0.25, 0.5, 0.75, 1.0)
MOST_CELLS = 20_000_000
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
)


@dataclass(frozen=True)
class Survey:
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
        if self.respondents * (self.tasks + 1) * (self.alternatives + 1) * (len(self.attributes) + 6) > MOST_CELLS:
            raise UsageError(f"That makes over {MOST_CELLS:,} cells. Ask for fewer --respondents or --tasks.")


def questionnaire(survey: Survey) -> pl.DataFrame:
    """A row per alternative, with `chosen` left blank."""
    labels: dict[str, Sequence[object]] = {
        **survey.attributes,
        **({"signal": survey.signals} if survey.signals else {}),
    }
    counts, random = [len(each) for each in labels.values()], random_stream(survey.random_seed, "survey")
    try:
        design = balanced_tasks(counts, survey.respondents, survey.tasks, survey.alternatives, random)
    except ValueError:
        raise UsageError(
            f"{math.prod(counts):,} products are too few for balanced tasks of {survey.alternatives} different ones. "
            "Lower --alternatives, or add levels."
        ) from None
    # The none option shows level −1, the null that ends each list of labels.
    design = np.pad(
        with_repeat(design, random), [(0, 0), (0, 0), (0, int(survey.has_none)), (0, 0)], constant_values=-1
    )
    respondent, task, alternative = np.indices(design.shape[:3]).reshape(3, -1) + 1
    shown = design.reshape(-1, len(counts))
    columns = {
        "respondent": respondent,
        "task": task,
        "alternative": alternative,
        **{name: pl.Series([*each, None])[shown[:, at]] for at, (name, each) in enumerate(labels.items())},
        "none": (alternative > survey.alternatives).astype(np.int8),
        "chosen": pl.repeat(None, len(task), dtype=pl.Int8, eager=True),
    }
    return pl.DataFrame(columns)


def write_questionnaire(survey: Survey, output: Path | None = None, format: Format | None = None) -> None:
    """To stdout, or to a new file: one that exists may hold answers."""
    if output and output.is_file():
        raise DataError(f"{output} exists, and may hold answers. Name a new file, or remove that one.")
    format = format or (format_of(output) if output else None)
    with detached() as session, session.lending("questionnaire", questionnaire(survey)):
        if output is None:
            write_rows(session, "FROM questionnaire", format)
        else:
            with replacing(output) as stream:
                write_rows(session, "FROM questionnaire", format, to=stream)
