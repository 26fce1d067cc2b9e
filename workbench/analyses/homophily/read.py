"""Evaluates the theorems, through the macros that analysts call."""

from dataclasses import dataclass
from statistics import fmean

import polars as pl

from workbench.analyses.homophily.declaration import Options, one_keen_block
from workbench.data import Session

COUNTS = range(5)
GROUPS = (
    *(f"{count} adopting contact{'' if count == 1 else 's'}" for count in COUNTS),
    "at least 1 adopting contact",
    "two stages, every tie followed",
)
_CONTACTS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500)


@dataclass(frozen=True)
class Theory:
    """What Goel and Goldstein's two theorems give."""

    mean_rate: float
    # One for each of GROUPS.
    rates: list[float | None]
    with_contact: float
    contacts: float
    two_stage: pl.DataFrame
    grid: pl.DataFrame


def read(session: Session, options: Options) -> Theory:
    """Evaluate the theorems, by the macros that analysts can call too."""
    mean, degree = fmean(options.block_rates), options.within + options.between
    model = f"{options.block_rates}::DOUBLE[], {options.within!r}::DOUBLE, {options.between!r}::DOUBLE"
    by_count = session.column(f"SELECT rate_given_contacts({model}, m) FROM range({len(COUNTS)}) AS _ (m) ORDER BY m")
    with_contact = session.value(f"SELECT rate_given_any_contact({model})")
    # Following every tie reaches people once for each adopting contact, so blocks count by their exposure.
    along_ties = fmean(options.block_rates, session.value(f"SELECT block_exposures({model})"))
    followed = session.value("SELECT two_stage_rate(?, ?, ?)", [mean, along_ties, degree])
    contacts = degree if options.contacts is None else options.contacts
    two_stage = session.frame(
        """SELECT contacts, two_stage_rate($1, $2, contacts) AS rate, rate / $1 AS lift
        FROM unnest($3::DOUBLE[]) AS _ (contacts) ORDER BY contacts""",
        [mean, with_contact if options.social_rate is None else options.social_rate, [*{*_CONTACTS, contacts}]],
    )
    grid = session.frame(
        """SELECT tenths / 10 AS homophily, skew::DOUBLE AS skew,
            rate_given_any_contact($1[skew], 2 * tenths, 20 - 2 * tenths) AS rate, rate / 0.01 AS lift,
            two_stage_rate(0.01, rate, 20) AS two_stage_rate
        FROM range(1, 11) AS _ (tenths), range(1, 11) AS __ (skew) ORDER BY skew, homophily""",
        [[one_keen_block(10, 0.01, skew / 100) for skew in range(1, 11)]],
    )
    return Theory(mean, [*by_count, with_contact, followed], with_contact, contacts, two_stage, grid)
