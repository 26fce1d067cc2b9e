"""Reads who can take part in a trial, and later how its people fared."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from workbench.analyses.experiment.declaration import ANY_LOOK, ONE_LOOK, DesignOptions, MeasureOptions
from workbench.data import Session, experiments
from workbench.data.choosing import choose_one
from workbench.data.networks import Network, choose_network, read_network
from workbench.data.people import read_people, read_people_view
from workbench.data.periods import RELATIVE_DATE, When, require_order, resolve_date
from workbench.data.runs import has_rows
from workbench.data.span import Span, read_span, transaction_span, use_period
from workbench.data.traits import choose_traits, read_traits
from workbench.data.transactions import Outcome
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Flags, Floats
from workbench.store.quoting import identifier

# The period that an open-ended trial's detectable effect is given for.
_USUAL_LENGTH = timedelta(weeks=13)


@dataclass(frozen=True)
class Candidates:
    """Those who take part, in the order of their ids."""

    person_ids: pl.Series
    blocks: list[pl.Series]
    clusters: pl.Series | None
    # Their outcome before the start, where that is known, and what it is in words.
    baseline: Floats | None
    basis: str
    start: date
    until: date | None
    # network and person_id, by arm.
    seeds: dict[str, pl.DataFrame]


@dataclass(frozen=True)
class Look:
    """When the outcomes end, and what that allows a verdict to claim."""

    until: date | None = None
    # The chance of a false claim that this look may take.
    alpha: float = ONE_LOOK
    # The planned end, where that is still to come.
    awaited: date | None = None
    # Trying outcomes until one shows an effect is looking again too.
    is_other_outcome: bool = False


@dataclass(frozen=True)
class Records:
    """A row for everyone assigned."""

    name: str
    # person_id, person_key, arm, probability, block, cluster and lottery.
    rows: pl.DataFrame
    # NaN where it is missing.
    outcome: Floats
    is_chosen: Flags
    traits: dict[str, pl.Series]
    past_purchases: Floats | None
    network: Network | None
    look: Look
    # With the design's outcome, where they name none.
    options: MeasureOptions


def read_design(session: Session, options: DesignOptions) -> Candidates:
    """The people, with what they are to be grouped by and their outcomes so far."""
    experiments.require_new_experiment(session, options.name)
    span = transaction_span(session)
    start, until = (
        _resolved("--start", options.start, span),
        options.until and _resolved("--until", options.until, span),
    )
    if until:
        require_order(("--start", start), ("--until", until))

    if options.run is not None:
        listed = experiments.read_list(session, options.run)[: options.top]
    elif options.population is not None:
        listed = read_people_view(session, "--population", options.population)["person_id"]
    elif options.cluster == "network":
        listed = session.frame("SELECT DISTINCT person_id FROM members").to_series()
    else:
        listed = read_people(session)["person_id"]
    if listed.is_empty():
        raise DataError("Nobody would take part. Check --population, or run `workbench import people FILE` first.")
    person_ids = listed.sort()

    is_scored = options.run is not None and "score" in options.blocks
    names = choose_traits(session, "people", [name for name in options.blocks if not (is_scored and name == "score")])
    blocks = [*read_traits(session, "people", names, person_ids).values(), *[listed.arg_sort().cast(float)] * is_scored]
    baseline, basis = _baseline(session, options, person_ids, span, start, until - start if until else _USUAL_LENGTH)
    seeds = {arm: experiments.read_seeds(session, run) for arm, run in options.seed_runs.items()}
    clusters = _clusters(session, options, person_ids)

    # An assignment is data: nothing that changes later makes it stale.
    session.inputs.forget_sources()
    session.inputs.dates |= {"start": start} | ({"until": until} if until else {})
    return Candidates(person_ids, blocks, clusters, baseline, basis, start, until or None, seeds)


def _resolved(flag: str, when: When, span: Span | None) -> date:
    if span is None and RELATIVE_DATE.fullmatch(when):
        raise UsageError(f"{flag} {when} counts from the end of the transactions, and there are none. Give a date.")
    return resolve_date(when, span.last_day if span else date.min)


def _clusters(session: Session, options: DesignOptions, person_ids: pl.Series) -> pl.Series | None:
    if options.cluster is None:
        return None
    if options.cluster == "network":
        rows = session.frame("SELECT person_id, network AS cluster FROM members")
    elif options.cluster == "community":
        rows = experiments.read_communities(session, choose_network(session, options.network))
    else:
        [column] = choose_traits(session, "people", [options.cluster])
        rows = session.frame(f"SELECT person_id, {identifier(column)}::VARCHAR AS cluster FROM people")
    joined = person_ids.to_frame("person_id").join(rows, "person_id", "left", maintain_order="left")
    for problem, faulty in (
        ("has no", joined.filter(pl.col("cluster").is_null())),
        ("is in more than one", joined.filter(pl.col("person_id").is_duplicated())),
    ):
        if faulty.height:
            raise DataError(
                f"The person {faulty['person_id'][0]!r} {problem} {options.cluster} "
                f"({faulty['person_id'].n_unique():,} in all). Leave them out with --population."
            )
    return joined["cluster"]


def _baseline(
    session: Session, options: DesignOptions, person_ids: pl.Series, span: Span | None, start: date, length: timedelta
) -> tuple[Floats | None, str]:
    if options.outcome is not None:
        [column] = choose_traits(session, "people", [options.outcome])
        values = _as_outcome(column, read_traits(session, "people", [column], person_ids)[column])
        return np.nan_to_num(values, nan=float(np.nanmean(values))), f"{column} varies as it does now"
    if options.rate is not None or span is None:
        if options.item or options.category or options.spending:
            raise DataError("There are no transactions to take the outcome's past from. Import some, or give --rate.")
        return None, ""
    end = min(start, span.end)
    since = max(end - length, span.first_day)
    sql = experiments.outcome_sql(_chosen(session, options), since, end, is_spending=options.spending)
    rows = person_ids.to_frame("person_id").join(
        experiments.values_by_person(session, sql), "person_id", "left", maintain_order="left"
    )
    return rows["value"].fill_null(0).to_numpy(), f"people buy as they did from {since} until {end}"


def _chosen(session: Session, options: DesignOptions | MeasureOptions) -> Outcome:
    outcome = Outcome(options.item, options.category)
    outcome.require_known(session)
    if options.spending and not experiments.has_amounts(session):
        raise DataError("No transaction has an amount. Import them with their amounts, or drop --spending.")
    return outcome


def _as_outcome(name: str, values: pl.Series) -> Floats:
    if not values.count():
        raise DataError(f"Nobody in the trial has a value for {name!r}. Import people whose ids are those assigned.")
    if not values.dtype.is_float():
        raise DataError(f"The outcome {name!r} is text, such as {values.drop_nulls().max()!r}. Import it as numbers.")
    return values.to_numpy()


def read_trial(session: Session, options: MeasureOptions) -> Records:
    """Everyone assigned, with their outcome and what was known of them before the start."""
    name = choose_one("experiment", "--name", options.name, experiments.experiment_names(session))
    measured, is_unplanned = experiments.outcome_to_measure(session, name, vars(options))
    options = replace(options, **measured)
    if options.cost is not None and options.revenue is None and not options.spending:
        raise UsageError("A profit needs --revenue as well as --cost.")
    start, planned_end = experiments.planned_dates(session, name)
    if options.start is not None:
        if start is not None:
            raise UsageError(f"The assignments say that {name!r} began on {start}. Drop --start.")
        start = _resolved("--start", options.start, transaction_span(session))

    extras, look = {}, Look()
    if options.outcome is None or options.past_purchases:
        if start is None:
            raise UsageError(f"The assignments do not say when {name!r} began. Give --start, or an --outcome column.")
        session.depend_on("transactions")
        extras["past"] = experiments.past_purchases_sql(start)
        if options.outcome is None:
            look = _look(session, options, name, start, planned_end)
            assert look.until is not None
            outcome = _chosen(session, options)
            extras["bought"] = experiments.outcome_sql(
                outcome, start, look.until, is_spending=options.spending, trial=name
            )

    names = choose_traits(session, "people", [*options.traits, *filter(None, [options.outcome])])
    rows = experiments.read_assignments(session, name, names, extras, options.random_seed)
    if not rows["person_key"].count():
        raise DataError(
            f"Nobody assigned in {name!r}, such as {rows['person_id'].min()!r}, is among the file's people. If the "
            "files write ids differently, import one again with --id-prefix or --id-map."
        )
    if options.network is not None:
        # Arms are redrawn in this order.
        rows = rows.sort("lottery", "person_id")
    traits = {trait: rows.drop_in_place(f"trait_{place}") for place, trait in enumerate(names)}
    is_chosen = np.ones(rows.height, bool)
    if options.population is not None:
        chosen = read_people_view(session, "--population", options.population)["person_id"]
        is_chosen = rows["person_id"].is_in(chosen.implode()).to_numpy()
    return Records(
        name=name,
        outcome=_as_outcome(names[-1], traits.pop(names[-1])) if options.outcome else rows["bought"].to_numpy(),
        rows=rows,
        is_chosen=is_chosen,
        traits=traits,
        past_purchases=rows["past"].to_numpy() if "past" in extras else None,
        network=None if options.network is None else read_network(session, choose_network(session, options.network)),
        look=replace(look, alpha=ANY_LOOK, is_other_outcome=True) if is_unplanned else look,
        options=options,
    )


def _look(session: Session, options: MeasureOptions, name: str, start: date, planned_end: date | None) -> Look:
    """Only one look at a trial gets the usual 5%: that at the designed end, or else the first with an --until."""
    if not has_rows(session, "transactions"):
        raise DataError("There are no transactions to measure. Import them, or name a column with --outcome.")
    span = read_span(session)
    if span.end <= start:
        raise DataError(
            f"The transactions end on {span.last_day}, before {name!r} began on {start}. Import the newer ones."
        )
    asked = resolve_date(options.until, span.last_day) if options.until else planned_end
    if asked is not None:
        require_order(("the start", start), ("--until", asked))
    # A shop may be shut on the last days.
    is_covered = asked is not None and asked - span.end <= min(timedelta(days=3), (asked - start) / 10)
    until = asked if asked is not None and is_covered else span.end
    use_period(session, span, {"start": start, "until": until}, allow_holes=options.allow_holes)

    end = planned_end or asked
    if end is not None and until < end:
        return Look(until, ANY_LOOK, awaited=end)
    is_only = until == planned_end or (
        planned_end is None and asked and experiments.earlier_ends(session, name) <= {until}
    )
    return Look(until, ONE_LOOK if is_only else ANY_LOOK)
