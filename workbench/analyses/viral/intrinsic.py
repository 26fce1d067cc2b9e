"""Estimates each person's chance of buying from what the file holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.shared.choosing import choose_some
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Flags, Floats, Integers, random_stream, settled
from workbench.stats.intervals import wilson
from workbench.stats.logistic import fit_logistic
from workbench.store.runs import find_run, newest_run
from workbench.store.session import Session

_FOLDS = 5
_MOST_CATEGORIES = 20
_FEWEST_OF_EACH = 10


@dataclass(frozen=True)
class Estimate:
    probabilities: Floats
    # Where they come from, for the notes.
    account: str = ""


def by_key(people: pl.DataFrame, rows: pl.DataFrame, missing: float) -> Floats:
    """The `value` of each person's row, matched on `person_key`."""
    keys, given = people["person_key"].to_numpy(), rows["person_key"].to_numpy()
    values = np.full(max(keys.max(initial=0), given.max(initial=0)) + 1, missing)
    values[given] = rows["value"].fill_null(missing).to_numpy()
    return values.take(keys)


def read_target(session: Session, people: pl.DataFrame, reference: str | None) -> Estimate:
    run = newest_run(session, "target") if reference is None else find_run(session, reference)
    if run is None:
        raise UsageError(
            "viral needs each person's chance of buying. Give --intrinsic a number or a column of people, "
            "estimate it with --category, or run `workbench target` first."
        )
    if run.analysis != "target":
        raise UsageError(f"Run {run.run_id} is of {run.command}, and --target-run takes a target run.")
    if run.parameters["each"]:
        raise UsageError(
            f"Target run {run.run_id} scores each item apart. Run target with one --item, or name another "
            "run with --target-run."
        )
    session.depend_on(*session.column("SELECT name FROM store.run_inputs WHERE run_id = ?", [run.run_id]))
    scores = session.frame(
        f"""SELECT person_key, score AS value FROM results.target_people JOIN store.people USING (person_id)
        WHERE run_id = {run.run_id:d} AND score IS NOT NULL"""
    )
    values = by_key(people, scores, np.nan)
    unscored = int(np.isnan(values).sum())
    if unscored == people.height:
        raise DataError(f"Target run {run.run_id} scored nobody in this network. Give --intrinsic or --category.")
    account = f"Chances of buying are the scores of target run {run.run_id}{', which is stale' * run.is_stale}"
    return Estimate(
        np.nan_to_num(values),
        account + (f"; they are 0 for {words.people(unscored)} without one." if unscored else "."),
    )


def read_category(session: Session, people: pl.DataFrame, category: str, seed: int) -> Callable[[], Estimate]:
    session.depend_on("transactions", "items")
    known = session.column("SELECT DISTINCT category FROM items WHERE category IS NOT NULL ORDER BY category")
    if not known:
        raise DataError("--category needs purchases with categories. Import transactions or items that have them.")
    choose_some("category", [category], known)
    history = session.frame(
        """WITH others AS (
            SELECT category, row_number() OVER (ORDER BY count(*) DESC, category) - 1 AS place
            FROM store.category_purchases WHERE category <> $1 GROUP BY category
        )
        SELECT
            person_key,
            bool_or(category IS NOT DISTINCT FROM $1) AS has_bought,
            coalesce(sum(items) FILTER (category IS DISTINCT FROM $1), 0)::BIGINT AS other_items,
            coalesce(bit_or(1::BIGINT << place), 0) AS other_categories
        FROM store.category_purchases LEFT JOIN (FROM others WHERE place < $2) USING (category)
        GROUP BY person_key""",
        [category, _MOST_CATEGORIES],
    )
    history = people.select("person_key").join(history, on="person_key", how="left", maintain_order="left")
    has_bought = history["has_bought"].fill_null(False).to_numpy()
    items, categories = (history[name].fill_null(0).to_numpy() for name in ("other_items", "other_categories"))
    if min(buyers := int(has_bought.sum()), people.height - buyers) < _FEWEST_OF_EACH or not items.any():
        raise DataError(
            f"An estimate needs purchases in other categories, {_FEWEST_OF_EACH} buyers and {_FEWEST_OF_EACH} others, "
            f"and {buyers:,} of {words.people(people.height)} bought in {category!r}. Give --intrinsic instead."
        )
    return partial(_fit, has_bought, items, categories, category, seed)


def _fit(has_bought: Flags, items: Integers, categories: Integers, category: str, seed: int) -> Estimate:
    """A logistic fit on which other categories a person bought in, and how much. Nobody's own outcome is used."""
    # Amounts go in quarter doublings, so that millions of people fall into few cells.
    amounts = np.round(4 * np.log2(1 + items)).astype(np.int64)
    cells, cell_of = np.unique(amounts << _MOST_CATEGORIES | categories, return_inverse=True)
    bits = (cells >> place & 1 for place in range(int(categories.max()).bit_length()))
    design = np.column_stack([np.ones(len(cells)), (cells >> _MOST_CATEGORIES) / 4, *bits])
    order = random_stream(seed, "viral", "folds").permutation(len(items))
    folds = order % _FOLDS
    chances: Floats = np.empty(len(items))
    start = None
    for fold in range(_FOLDS):
        is_held_out = folds == fold
        buyers, trials = (
            np.bincount(cell_of, counted & ~is_held_out, len(cells)).astype(float)
            for counted in (has_bought, ~is_held_out)
        )
        fit = fit_logistic(design, buyers, trials, ridge=1.0, start=start)
        chances[is_held_out], start = fit.predict(design)[cell_of[is_held_out]], fit.coefficients
    chances = settled(chances)
    likeliest = has_bought[np.lexsort((order, -chances))[: len(items) // 5]]
    lower, upper = wilson(likeliest.sum(), len(likeliest))
    return Estimate(
        chances,
        f"Chances of buying in the category {category} come from other purchases. Out of sample, "
        f"{likeliest.mean():.0%} (95% interval {lower:.0%} to {upper:.0%}) of the likeliest fifth bought, against "
        f"{has_bought.mean():.0%} of everyone"
        + ("." if lower > has_bought.mean() else ", so those purchases tell little."),
    )
