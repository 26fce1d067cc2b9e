"""The market to study: the file's, or a simulated one."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, count
from math import ceil

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from workbench import words
from workbench.analyses.declaration import Need
from workbench.analyses.market.declaration import MOST_CELLS, MOST_STEPS, Options
from workbench.data import Session
from workbench.data.cohorts import new_item_adoptions
from workbench.data.periods import require_covered, require_order, resolve_date
from workbench.data.runs import has_rows
from workbench.data.span import read_span, use_period
from workbench.data.transactions import count_adoptions
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Floats
from workbench.stats.preferential_attachment.panel import Panel

_USUAL_STEPS = 200


@dataclass(frozen=True)
class Market:
    """All the new items, and the sample of them that is fitted."""

    item_ids: pl.Series
    # A row per item and a column per step, as in a panel.
    choices: csr_array
    births: Floats
    panel: Panel
    first_held_out: int
    # Notes on where the market comes from.
    origin: list[str]
    planted_fitness: Floats | None = None


def read(session: Session, options: Options) -> Market | None:
    """The items born in the period, or None under --simulate."""
    if options.simulate:
        return None
    if not has_rows(session, "transactions"):
        raise DataError(f"market has no data to work on yet. Run {Need('transactions').fix} first, or add --simulate.")
    span = read_span(session)
    start, validate_from, until = _dates(options, span.first_day, span.last_day)
    dates = {"from": start, "validate_from": validate_from, "until": until}
    use_period(session, span, dates, allow_holes=options.allow_holes)
    days = (until - start).days
    step_days = options.step_days or next(each for each in chain([1], count(7, 7)) if days <= each * _USUAL_STEPS)
    steps, first_held_out = ceil(days / step_days), ceil((validate_from - start).days / step_days)
    if steps > MOST_STEPS:
        raise UsageError(
            f"{days:,} days make {steps:,} steps, and the limit is {MOST_STEPS:,}. "
            f"Use --step-days {ceil(days / MOST_STEPS)} or more."
        )
    # The odds between two items do not depend on the others, so a sample of items gives the same exponents.
    items, cells = new_item_adoptions(session, start, until, step_days, options.random_seed)
    born, births = items.height, items["day"].to_numpy() / step_days
    counts = csr_array(
        (cells["adopters"].to_numpy(), (cells["place"].to_numpy(), cells["step"].to_numpy())), (born, steps)
    )
    choices = counts - csr_array((np.ones(born, np.int64), (np.arange(born), births.astype(int))), (born, steps))
    fitted = np.flatnonzero(items["lot"].to_numpy() <= MOST_CELLS // steps)
    which = f"a random {len(fitted):,} of the {born:,}" if born > len(fitted) else f"the {born:,}"
    held_out = start + timedelta(days=first_held_out * step_days)
    origin = [f"The fit rests on {which} items first bought since {start}. The time from {held_out} was held out."]
    if born > len(fitted):
        origin[0] += " All of the items are ranked by fitness."
    if start <= span.first_day:
        origin.append("The period starts with the log, so items that were already on sale count as new.")
    else:
        adoptions = count_adoptions(session, start, until)
        if (studied := int(cells["adopters"].sum())) < adoptions / 2:
            share = words.share(1 - studied / adoptions)
            origin.append(
                f"Older items took {share} of adoptions in that time. They are left out: their past is unknown."
            )
    panel = Panel(choices[fitted].toarray(), births[fitted], step_days)
    return Market(items["item_id"], choices, births, panel, first_held_out, origin)


def _dates(options: Options, first: date, last: date) -> tuple[date, date, date]:
    start, validate_from, until = (
        resolve_date(when, last) if when else None for when in (options.from_, options.validate_from, options.until)
    )
    is_automatic = not (start or validate_from or until)
    until = until or last + timedelta(days=1)
    start = start or first + ((validate_from or until) - first) / 6
    validate_from = validate_from or until - (until - start) / 4
    if is_automatic and not start < validate_from < until:
        raise DataError(f"The log covers only {first} to {last}, too short to hold out a period. Import a longer one.")
    require_order(("--from", start), ("--validate-from", validate_from), ("--until", until))
    require_covered(validate_from, until, last)
    return start, validate_from, until
