"""The market to study: the file's, or a simulated one."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, count
from math import ceil

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Need
from workbench.analyses.market.declaration import MOST_CELLS, MOST_STEPS, Options
from workbench.analyses.shared.periods import require_covered, require_order, resolve_date
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Floats, random_stream
from workbench.stats.attachment_panel import Panel
from workbench.stats.attachment_simulation import draw_fitness, grow_market
from workbench.store.session import Session

_USUAL_STEPS = 200
# A simulated day is played in rounds, which brings it close to one adopter at a time.
_ROUNDS = 24


@dataclass(frozen=True)
class Market:
    item_ids: pl.Series
    panel: Panel
    first_held_out: int
    # Notes on where the market comes from.
    origin: list[str]
    planted_fitness: Floats | None = None


def read(session: Session, options: Options) -> Market | None:
    if options.simulate:
        return None
    session.depend_on("transactions")
    [(first, last)] = session.rows("SELECT min(adopted_at)::DATE, max(adopted_at)::DATE FROM store.adoptions")
    if first is None:
        raise DataError(f"market has no data to work on yet. Run {Need('transactions').fix} first, or add --simulate.")
    start, validate_from, until = _dates(options, first, last)
    days = (until - start).days
    step_days = options.step_days or next(each for each in chain([1], count(7, 7)) if days <= each * _USUAL_STEPS)
    steps, first_held_out = ceil(days / step_days), ceil((validate_from - start).days / step_days)
    if steps > MOST_STEPS:
        raise UsageError(
            f"{days:,} days make {steps:,} steps, and the limit is {MOST_STEPS:,}. "
            f"Use --step-days {ceil(days / MOST_STEPS)} or more."
        )
    # The odds between two items do not depend on the others, so a sample of items gives the same exponents.
    session.execute(
        f"""CREATE TEMP TABLE market_items AS
        SELECT item_key, item_id, born_at, count(*) OVER () AS born
        FROM store.item_customers($until) JOIN store.items USING (item_key)
        WHERE born_at >= $start
        ORDER BY md5($seed || ' ' || item_id), item_id LIMIT {MOST_CELLS // steps:d}""",
        {"start": start, "until": until, "seed": str(options.random_seed)},
    )
    items = session.frame(
        "SELECT item_id, born, epoch(born_at - ?::TIMESTAMP) / 86400 AS day FROM market_items ORDER BY item_id", [start]
    )
    cells = session.frame(
        """SELECT place, step, adopters FROM store.adoption_steps('market_items', ?, ?, ?)
        JOIN (SELECT item_key, row_number() OVER (ORDER BY item_id) - 1 AS place FROM market_items) USING (item_key)""",
        [start, until, step_days],
    )
    counts = np.zeros((items.height, steps), np.int64)
    counts[cells["place"].to_numpy(), cells["step"].to_numpy()] = cells["adopters"].to_numpy()
    births = items["day"].to_numpy() / step_days
    counts[np.arange(items.height), births.astype(int)] -= 1
    born = max(items["born"], default=0)
    which = f"a random {items.height:,} of the {born:,}" if born > items.height else f"the {born:,}"
    held_out = start + timedelta(days=first_held_out * step_days)
    origin = [f"This rests on {which} items first bought since {start}. The time from {held_out} was held out."]
    if start <= first:
        origin.append("The period starts with the log, so items that were already on sale count as new.")
    elif items.height == born:
        adoptions = session.value(
            "SELECT count(*) FROM store.adoptions WHERE adopted_at >= ? AND adopted_at < ?", [start, until]
        )
        if (studied := cells["adopters"].sum()) < adoptions / 2:
            share = words.share(1 - studied / adoptions)
            origin.append(
                f"Older items took {share} of adoptions in that time. They are left out: their past is unknown."
            )
    return Market(items["item_id"], Panel(counts, births, step_days), first_held_out, origin)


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


def simulated(options: Options) -> Market:
    """Each item enters with one adopter. Demand grows with the items on offer, so the first ones get no windfall."""
    random = random_stream(options.random_seed, "market")
    items, days = options.items, options.days
    openings = Panel(np.zeros((items, days), np.int64), np.arange(items) * days / items, 1)
    totals = random.multinomial(options.adoptions, np.arange(days) / np.arange(days).sum())
    fitness = draw_fitness(options.fitness, items, random)
    coefficients = np.tile([options.exponent, options.aging, options.aging_power], (items, 1))
    panel, alike = grow_market(openings, totals, coefficients, fitness, random, _ROUNDS, options.homophily)
    origin = words.with_minus(f"This is a simulated market of {items:,} items with an exponent of {options.exponent:g}")
    if options.homophily != 1:
        origin += f", where {alike:.0%} of choices went to an item of the adopter's own kind"
    item_ids = pl.Series([f"simulated {number}" for number in range(1, items + 1)])
    return Market(item_ids, panel, days - days // 4, [origin + "."], fitness)
