"""Reads the market: its people, who can influence whom, and what is known of each person."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.viral.declaration import Options, as_number
from workbench.analyses.viral.intrinsic import MOST_CATEGORIES, Chances, fit_chances
from workbench.data import Session
from workbench.data.diffusion_fits import DiffusionFit, read_fit
from workbench.data.networks import choose_network, network_key, read_network, require_trust_weights
from workbench.data.people import RowIndex, read_customers, read_lottery
from workbench.data.runs import named_parent, newest_parent
from workbench.data.targeting import own_scores
from workbench.data.traits import choose_traits, read_keyed_trait
from workbench.data.transactions import Outcome, category_history, category_names, period_adopters
from workbench.data.trial_results import TrialResult, read_trial_result
from workbench.errors import DataError, UsageError
from workbench.graph.ties import Rows
from workbench.parallel import loading_meanwhile
from workbench.stats.arrays import Floats, Integers

_FEWEST_OF_EACH = 10
# Below this, influence may not settle.
_LEAST_FITTED_SELF_RELIANCE = 0.05


@dataclass(frozen=True)
class Inputs:
    """People are numbered in the order of their text ids."""

    network: str
    is_directed: bool
    person_ids: pl.Series
    audiences: Rows
    weights: Floats | None
    self_reliance: Floats
    # Those who have bought already. Their chance is 1, whatever anyone does.
    adopters: Integers
    # Called with the file closed, since it may fit a model.
    intrinsic: Callable[[], Chances]
    fit: DiffusionFit | None
    trial: TrialResult | None

    @property
    def fitted_bounds(self) -> list[Floats]:
        """Everyone's self-reliance at each end of the fit's interval that differs from its estimate."""
        value, *bounds = _fitted(self.fit) if self.fit else [1.0]
        is_adopter = np.isin(np.arange(len(self.person_ids)), self.adopters)
        return [np.where(is_adopter, 1, bound) for bound in bounds if abs(bound - value) > 1e-3]


def read(session: Session, options: Options) -> Inputs:
    """The network's members, and the customers who are in no network, since they too can be marketed to."""
    with loading_meanwhile("scipy.sparse"):
        return _read(session, options)


def _read(session: Session, options: Options) -> Inputs:
    fit = None if options.diffusion_run is None else read_fit(session, options.diffusion_run, options.network)
    name = choose_network(session, fit.network if fit else options.network)
    people = read_customers(session, network_key(session, name))
    intrinsic, adopters = _intrinsic(session, people, options)
    if fit:
        self_reliance: Floats = np.full(people.height, _fitted(fit)[0])
    else:
        self_reliance = _per_person(session, people, "--self-reliance", options.self_reliance or "0.5")
    self_reliance[adopters] = 1
    if options.weighted:
        require_trust_weights(session, name)
    ties = read_network(session, name, with_weights=options.weighted, people=people, in_reverse=True).ties
    return Inputs(
        name,
        ties.is_directed,
        people["person_id"],
        ties.contacts,
        ties.weights,
        self_reliance,
        adopters,
        intrinsic,
        fit,
        None if options.experiment is None else _helpful_trial(session, options.experiment),
    )


def _helpful_trial(session: Session, reference: str) -> TrialResult:
    trial = read_trial_result(session, reference)
    if trial.lower <= 0 or trial.control_rate == 0:
        reason = "was not shown to add buyers" if trial.lower <= 0 else "has no buyer in its control group"
        raise DataError(f"The arm {trial.name} {reason}, so it gives no boost. To assume one, give --boost instead.")
    return trial


def _fitted(fit: DiffusionFit) -> list[float]:
    return [max(value, _LEAST_FITTED_SELF_RELIANCE) for value in fit.self_reliance]


def _intrinsic(session: Session, people: pl.DataFrame, options: Options) -> tuple[Callable[[], Chances], Integers]:
    adopters: Integers = np.empty(0, np.intp)
    if options.category is not None:
        return _from_category(session, people, options.category, options.random_seed), adopters
    if options.intrinsic is None:
        chances, adopters = _from_target(session, people, options.target_run)
    else:
        chances = Chances(_per_person(session, people, "--intrinsic", options.intrinsic))
    return lambda: chances, adopters


def _from_target(session: Session, people: pl.DataFrame, reference: str | None) -> tuple[Chances, Integers]:
    """A run's scores without the network, since the model adds influence itself, and the adopters whom it left out."""
    run = named_parent(session, "--target-run", reference, "target") if reference else newest_parent(session, "target")
    if run is None:
        raise UsageError(
            "viral needs each person's chance of buying. Give --intrinsic a number or a column of people, "
            "estimate it with --category, or run `workbench target` first."
        )
    if run.parameters["each"] or run.parameters.get("categories"):
        raise UsageError(
            f"Target run {run.run_id} scores each item or category apart. Run target with one --item or --category, "
            "or name another run with --target-run."
        )
    index, scores = RowIndex(people["person_key"]), own_scores(session, run.run_id)
    if scores["score"].null_count():
        raise DataError(
            f"Target run {run.run_id} is from an older release, and has no scores without the network, so influence "
            f"would count twice. Run `workbench runs rerun {run.run_id}` first."
        )
    values = index.spread(scores["person_key"], scores["score"].to_numpy(), np.nan)
    if np.isnan(values).all():
        raise DataError(f"Target run {run.run_id} scored nobody in this network. Give --intrinsic or --category.")
    account = f"Chances of buying are the scores of target run {run.run_id}, without what contacts add to them."
    adopters = np.empty(0, np.intp)
    if run.parameters["first_time"]:
        session.depend_on("items", "transactions")
        outcome = Outcome(tuple(run.parameters["item"]), run.parameters["category"])
        bought = period_adopters(session, outcome, date.min, date.max)
        adopters = np.flatnonzero(
            np.isnan(values) & (index.spread(bought["person_key"], bought["adoptions"].to_numpy(), 0) > 0)
        )
        values[adopters] = 1
        account += f" Those who have adopted already ({len(adopters):,}) sway others, and are not marketed to."
    if unscored := int(np.isnan(values).sum()):
        account += f" The chance is 0 for {words.people(unscored)} without a score."
    return Chances(np.nan_to_num(values), account), adopters


def _from_category(session: Session, people: pl.DataFrame, category: str, seed: int) -> Callable[[], Chances]:
    if not category_names(session):
        raise DataError("--category needs purchases with categories. Import transactions or items that have them.")
    Outcome(category=category).require_known(session)
    index, history = RowIndex(people["person_key"]), category_history(session, category, MOST_CATEGORIES)
    has_bought, items, categories = (
        index.spread(history["person_key"], history[name].to_numpy(), 0)
        for name in ("has_bought", "other_items", "other_categories")
    )
    if min(buyers := int(has_bought.sum()), people.height - buyers) < _FEWEST_OF_EACH or not items.any():
        raise DataError(
            f"An estimate needs purchases in other categories, {_FEWEST_OF_EACH} buyers and {_FEWEST_OF_EACH} others, "
            f"and {buyers:,} of {words.people(people.height)} bought in {category!r}. Give --intrinsic instead."
        )
    drawn = read_lottery(session, seed)
    lottery = index.spread(drawn["person_key"], drawn["lottery"].to_numpy(), 0)
    return partial(fit_chances, has_bought, items, categories, lottery, category)


def _per_person(session: Session, people: pl.DataFrame, flag: str, given: str) -> Floats:
    """A share for each person, from a number or a column of `people`."""
    if (number := as_number(given)) is not None:
        return np.full(people.height, number)
    try:
        [column] = choose_traits(session, "people", [given])
    except DataError as unknown:
        raise DataError(f"{flag} takes a number or a column. {unknown}") from None
    stored = read_keyed_trait(session, column)
    numbers = stored["value"].cast(pl.Float64, strict=False).to_numpy()
    values: Floats = RowIndex(people["person_key"]).spread(stored["person_key"], numbers, np.nan)
    if len(bad := np.flatnonzero(~((values >= 0) & (values <= 1)))):
        person, key = people.select("person_id", "person_key").row(int(bad[0]))
        value = stored.filter(person_key=key)["value"].first()
        has = "no value" if value is None else repr(str(value))
        others = f", and {words.counted(len(bad) - 1, 'other')} cannot be used either" if len(bad) > 1 else ""
        raise DataError(
            f"{flag} must be from 0 to 1, but person {person!r} has {has} in {column!r}{others}. "
            f"Import people with corrected values, or give {flag} a number."
        )
    return values
