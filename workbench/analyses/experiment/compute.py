"""Measures each arm against the control, checks the trial, and asks for whom it worked."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.experiment.charts import result_charts
from workbench.analyses.experiment.checks import check_trial
from workbench.analyses.experiment.declaration import MOST_ARMS, MeasureOptions
from workbench.analyses.experiment.read import Records
from workbench.analyses.experiment.uplift import rank_people
from workbench.analyses.experiment.verdict import Reading
from workbench.data.networks import Network
from workbench.data.people import RowIndex
from workbench.data.traits import Levels, indicators
from workbench.errors import DataError, describe_unknown
from workbench.stats.arrays import Flags, Floats, Integers, random_stream
from workbench.stats.hypothesis_tests import holm
from workbench.stats.spillover import Spillover, spillovers, spillovers_by_saturation
from workbench.stats.treatment_effects import Effect, Trial, average_effect

_MOST_TERMS, _MOST_LEVELS = 100, 30


def compute(records: Records, options: MeasureOptions) -> Result:
    """People count as they were assigned, whether or not they were reached."""
    options = records.options
    names, trial, saturated = _as_trial(records, options.control)
    is_measured = records.is_chosen & ~np.isnan(records.outcome)
    terms = _terms(records.traits)
    adjusted = len(terms) + options.past_purchases
    if records.past_purchases is not None:
        terms["past purchases"] = records.past_purchases
    measured, outcome = trial.among(is_measured), records.outcome[is_measured]
    # Filled a column at a time, so that millions of people's traits are copied only once.
    covariates = np.empty((len(outcome), len(terms)), order="F")
    is_everyone = is_measured.all()
    for column, values in zip(covariates.T, terms.values(), strict=True):
        column[:] = values if is_everyone else values[is_measured]
    if is_everyone:
        terms = dict(zip(terms, covariates.T, strict=True))

    sizes = np.bincount(measured.arms, minlength=len(names))
    # Spillover can be measured among people who were all left untreated.
    is_only_spillover = records.network is not None and sizes[0] == sizes.sum() > 0
    if not sizes.all() and not is_only_spillover:
        raise DataError(f"Nobody in the arm {names[sizes.argmin()]!r} has an outcome. Check --population and the ids.")
    arms, alpha = range(1, len(names)), records.look.alpha
    direct = [average_effect(measured, arm, outcome, covariates[:, :adjusted]) for arm in arms]
    for name, effect in zip(names[1:], direct, strict=True):
        if math.isnan(effect.standard_error) and not is_only_spillover:
            unit = "people" if trial.clusters is None else "clusters"
            raise DataError(
                f"The arms {name!r} and {names[0]!r} cannot be compared: that takes a block with two {unit} in each, "
                "or two blocks with both arms. Check the assignments' blocks and clusters, and --population."
            )
    effects = [_effect_rows(names, "direct", direct, [each.p_value for each in direct], alpha)]
    means = np.bincount(measured.arms, outcome, len(names)) / np.where(sizes, sizes, np.nan)
    totals = pl.DataFrame({"arm": names, "people": sizes, "mean": means})
    totals = totals.join(
        effects[0].select("arm", "lower", "upper", added="estimate"), "arm", "left", maintain_order="left"
    )
    totals = totals.with_columns(pl.col("added", "lower", "upper") * pl.col("people"))
    if options.cost is not None:
        revenue = 1 if options.revenue is None else options.revenue
        totals = totals.with_columns(profit=pl.col("added") * revenue - pl.col("people") * options.cost)

    if records.network is not None:
        found, reach = _spillover(records, records.network, trial, saturated, is_measured, options)
        spilled, p_values = [each.effect for each in found], [each.p_value for each in found]
        effects.append(_effect_rows(names, "spillover", spilled, p_values, alpha))
        added = [None, *(each.effect.estimate * exposed for each, exposed in zip(found, reach, strict=True))]
        totals = totals.with_columns(added_by_spillover=pl.Series(added, dtype=pl.Float64))

    tables = {
        "effects": pl.concat(effects[1:] if is_only_spillover else effects),
        "arms": totals,
        "checks": check_trial(records, names, trial, terms),
        **rank_people(records, names, measured, outcome, covariates, list(terms), is_measured, direct),
    }
    left_out = 0 if is_only_spillover else max(int((~measured.comparable(arm)).sum()) for arm in arms)
    is_rate = bool(((outcome == 0) | (outcome == 1)).all())
    reading = Reading(records.name, tables, records.look, options, is_rate, dict(zip(names[1:], direct, strict=True)))
    said = reading.verdict()
    return Result(
        said.answer,
        list(reading.findings()),
        tables,
        result_charts(tables, is_rate=is_rate, is_in_doubt=bool(reading.failed_checks())),
        subject=records.name,
        advice=said.advice,
        notes=[*said.left_over, *reading.notes(left_out, has_chances=records.rows["probability"].count() > 0)],
        warnings=reading.failed_checks(),
    )


def _as_trial(records: Records, control: str) -> tuple[list[str], Trial, Integers | None]:
    """The arms' names, the trial, and the clusters if these were given treated shares and not arms."""
    rows = records.rows
    known = rows["arm"].unique().sort().to_list()
    if control not in known:
        raise DataError(f"{describe_unknown('arm', control, known)} Name the control group with --control.")
    if not 2 <= len(known) <= MOST_ARMS:
        raise DataError(f"{records.name!r} has {words.counted(len(known), 'arm')}, and a trial needs 2 to {MOST_ARMS}.")
    names = sorted(known, key=lambda name: name != control)
    arms, blocks, clusters = _numbers(rows["arm"], names), _numbers(rows["block"]), None
    if rows["cluster"].count():
        if rows["cluster"].has_nulls():
            raise DataError(f"Only some people in {records.name!r} have a cluster. Import it with one for everyone.")
        clusters = _numbers(rows["cluster"])
        if (count := int(clusters.max()) + 1) == 1:
            raise DataError(f"{records.name!r} has a single cluster. Import it with the true clusters, or with none.")
        if len(np.unique(clusters * len(names) + arms)) > count:
            return names, Trial(arms, clusters), clusters
        if len(np.unique(clusters * (blocks.max() + 1) + blocks)) > count:
            raise DataError(f"A cluster of {records.name!r} lies in several blocks. Import it with one for each.")

    # People with different chances of treatment cannot be compared directly, so they form blocks of their own.
    chances = pl.DataFrame({"block": blocks, "arm": arms, "chance": rows["probability"].round(6)})
    if chances["chance"].count() and chances.n_unique() > chances.n_unique(["block", "arm"]):
        if len(names) > 2 or chances["chance"].has_nulls():
            raise DataError(
                f"In {records.name!r}, an arm's probability varies within a block. Give such people blocks."
            )
        of_control = np.where(arms == 0, rows["probability"], 1 - rows["probability"]).round(6)
        blocks = np.unique(np.column_stack([blocks, of_control]), axis=0, return_inverse=True)[1]
    return names, Trial(arms, blocks, clusters), None


def _numbers(labels: pl.Series, order: Sequence[str] | None = None) -> Integers:
    """From 0, in the order of the labels. A null is one more label."""
    if not labels.count():
        return np.zeros(len(labels), np.int64)
    known = pl.Enum(order or labels.drop_nulls().unique().sort())
    return labels.cast(known).to_physical().cast(pl.Int64).fill_null(len(known.categories)).to_numpy()


def _terms(traits: Mapping[str, pl.Series]) -> dict[str, Floats]:
    """A column for each number and each level of text. A missing value counts as the mean, and is marked."""
    terms = {}
    for name, values in traits.items():
        if values.dtype.is_float():
            terms[name] = values.fill_null(values.mean() or 0).to_numpy()
        else:
            levels = sorted(Levels.of(values, fewest_rows=5, most=_MOST_LEVELS).contrasts)
            columns = np.nan_to_num(indicators(values, levels)).T
            terms |= zip((f"{name} = {level}" for level in levels), columns, strict=True)
        if values.has_nulls():
            terms[f"{name} is missing"] = values.is_null().cast(float).to_numpy()
    if len(terms) > _MOST_TERMS:
        raise DataError(f"The traits make {len(terms):,} terms, and the limit is {_MOST_TERMS}. Name fewer.")
    return terms


def _effect_rows(
    names: list[str], kind: str, effects: Sequence[Effect], p_values: Sequence[float], alpha: float
) -> pl.DataFrame:
    estimates, margins = np.array([(each.estimate, each.margin(alpha)) for each in effects]).T
    columns = {
        "estimate": estimates,
        "standard_error": [each.standard_error for each in effects],
        "lower": estimates - margins,
        "upper": estimates + margins,
        "p_value": holm(np.array(p_values)),
    }
    return pl.DataFrame({"arm": names[1:], "effect": kind, **columns})


def _spillover(
    records: Records,
    network: Network,
    trial: Trial,
    saturated: Integers | None,
    is_measured: Flags,
    options: MeasureOptions,
) -> tuple[list[Spillover], Floats]:
    """Each arm's spillover, and the sum over those measured of the share of their contacts who are in it."""
    from scipy.sparse import csr_array

    size, contacts = records.rows.height, network.ties.contacts
    keys = records.rows["person_key"].fill_null(0)
    rows = RowIndex(keys).rows(network.person_keys)
    people, others = rows[contacts.owners], rows[contacts.others]
    is_inside = (people >= 0) & (others >= 0)
    weights = 1 / contacts.lengths[contacts.owners[is_inside]]
    shares = csr_array((weights, (people[is_inside], others[is_inside])), shape=(size, size))
    has_contact = np.zeros(size, bool)
    has_contact[rows[(rows >= 0) & (contacts.lengths > 0)]] = True
    is_measured = is_measured & has_contact
    if not shares[is_measured].nnz:
        raise DataError(
            f"Nobody measured has a contact in the trial in {network.name!r}. Check the ids, or drop --network."
        )

    outcome = np.nan_to_num(records.outcome)
    if saturated is not None:
        found = spillovers_by_saturation(trial, shares, outcome, is_measured, saturated)
    else:
        # The test redraws the arms of people whose outcomes it leaves out. If those are few, it leaves out half.
        is_held = records.is_chosen
        if trial.clusters is not None or is_held.mean() > 0.75:
            is_held = records.rows["lottery"].to_numpy() % 2 == 0
        random = random_stream(options.random_seed, "spillover", records.name)
        found = spillovers(trial, shares, outcome, is_measured, is_held, options.redraws, random)
    return found, np.bincount(trial.arms, shares.T @ is_measured.astype(float))[1:].astype(float)
