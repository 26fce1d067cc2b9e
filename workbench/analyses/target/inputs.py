"""What `target` takes from the file. Frames are keyed by `person_key`, and leave out those with nothing to say."""

from dataclasses import dataclass

import polars as pl

from workbench.analyses.target.periods import Periods


@dataclass(frozen=True)
class Snapshot:
    """What was known at the end of a period, whichever the items."""

    population: pl.Series
    features: list[pl.DataFrame]
    own_features: pl.DataFrame | None


@dataclass(frozen=True)
class History:
    """What was known of one campaign's items at the end of a period."""

    left_out: pl.Series
    features: list[pl.DataFrame]


@dataclass(frozen=True)
class Campaign:
    item_id: str | None
    at_split: History
    at_until: History
    # Who adopted in each half of period 2.
    early_adopters: pl.Series
    late_adopters: pl.Series
    # The ties whose contact is an early adopter.
    early_ties: pl.DataFrame | None


@dataclass(frozen=True)
class Inputs:
    periods: Periods
    network: str | None
    # person_key, person_id and lottery, in the order of the lottery, then the traits.
    people: pl.DataFrame
    # Each trait and own feature, from the SQL that gives it, which is also its column's name, to its plain name.
    traits: dict[str, str]
    own_features: dict[str, str]
    unused_traits: list[str]
    # The network's members who are in no import of people, and had no transaction before the split.
    only_in_network: pl.Series
    at_split: Snapshot
    at_until: Snapshot
    campaigns: list[Campaign]
