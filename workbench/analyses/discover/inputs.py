"""What is read from the file. People and items are numbered in the order of their text ids."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from workbench.analyses.discover.settings import Settings
from workbench.stats.arrays import Flags, Floats, Integers

DAY = 86_400_000_000
NEVER = np.iinfo(np.int64).max // 2
# The user's own columns. Their names stay out of polars, which reads some as patterns.
Traits = dict[str, pl.Series]


def instant(day: date) -> int:
    """In microseconds since 1970, as all times here are."""
    return (day - date(1970, 1, 1)).days * DAY


@dataclass(frozen=True)
class Launches:
    """The items born since training began, with a row of first customers for each."""

    # item_id, category, born_at, customers, segment. A segment is a group of items under --by.
    items: pl.DataFrame
    traits: Traits
    # Past an item's last customer, the buyer is −1 and the time is NEVER.
    buyers: Integers
    times: Integers


@dataclass(frozen=True)
class Judgement:
    """How each launch stood at the end of a period."""

    is_new: Flags
    is_counted: Flags
    is_success: Flags
    customers: Integers
    cohort: Integers
    cohort_size: Integers


@dataclass(frozen=True)
class Training:
    """Everything known before `end`."""

    end: date
    # segment, person, visited, discoveries.
    records: pl.DataFrame
    # Success as discoveries are counted, and as it is to be predicted.
    discovered: Judgement
    judged: Judgement


@dataclass(frozen=True)
class Trial:
    settings: Settings
    training: Training
    # Spending, centrality and mobility, where there is data: a value per person, NaN if unknown.
    measures: dict[str, Floats]
    outcome: Judgement


@dataclass(frozen=True)
class Inputs:
    person_ids: pl.Series
    people_traits: Traits
    # Each segment's value in the --by column.
    segments: list[str | None]
    launches: Launches
    trial: Trial
    refit: Training
    sweep: dict[tuple[str, str], Trial]
    # What the notes should say about the data.
    notes: list[str]
