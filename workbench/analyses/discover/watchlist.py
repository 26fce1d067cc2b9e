"""Ranks the youngest items, each against how older items looked at its age."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.discover.groups import Records
from workbench.analyses.discover.model import Evidence, Features, TraitCoding, forecast
from workbench.analyses.discover.read import DAY, Inputs, instant
from workbench.stats.arrays import Floats, Integers
from workbench.stats.logistic import expit

# The least change in log odds that a reason mentions.
_NOTABLE = 0.2


def watchlist(inputs: Inputs, segment: int, earliest: int, *, pace_only: bool) -> pl.DataFrame:
    settings, launches, refit = inputs.trial.settings, inputs.launches, inputs.refit
    in_segment = launches.items["segment"].to_numpy() == segment
    past_rows, rows = (np.flatnonzero(in_segment & each) for each in (refit.judged.is_new, ~refit.judged.is_new))
    records = Records(refit, segment, len(inputs.person_ids), settings.group_percent)
    past, young = (Features(launches, each, records, refit, settings) for each in (past_rows, rows))
    coding = TraitCoding(past.traits)
    past_traits, traits = coding.code(past.traits), coding.code(young.traits)
    ages = (instant(settings.until) - young.times[:, 0]) / DAY

    def evidence(features: Features, coded: Floats, chosen: Integers, age: Floats) -> Evidence:
        """Days per customer, up to that age or to the last customer on record."""
        waits = features.waits[chosen]
        seen = (waits < age[:, None]).sum(axis=1)
        buyers = features.buyers(chosen, np.minimum(seen, earliest))
        full = Evidence(np.minimum(age, waits[:, -1]) / seen, buyers, coded[chosen])
        return replace(full, buyers=0 * buyers, traits=0 * full.traits) if pace_only else full

    logits, slower, parts = np.zeros(len(rows)), np.zeros(len(rows)), np.zeros((len(rows), 3 + len(coding.names)))
    # One fit for each band of ages, the oldest in a band being at most √2 times the youngest.
    bands = np.floor(2 * np.log2(np.maximum(ages, 0.5)))
    result = None
    for band in np.unique(bands):
        chosen = np.flatnonzero(bands == band)
        then = evidence(past, past_traits, np.arange(len(past_rows)), np.full(len(past_rows), ages[chosen].mean()))
        now = evidence(young, traits, chosen, ages[chosen])
        result = forecast(then, refit.judged.is_success[past_rows], coding, now, result)
        logits[chosen], parts[chosen] = result.logits, result.parts
        slower[chosen] = 1 - np.searchsorted(np.sort(then.pace), now.pace, side="right") / len(past_rows)

    items = launches.items[rows]
    reasons = [
        _reason(customers, ages[row], slower[row], young.discoverers[row, earliest - 1], earliest, parts[row], coding)
        for row, customers in enumerate(items["customers"])
    ]
    return (
        items.drop("segment")
        .with_columns(chance=expit(logits), reason=pl.Series(reasons, dtype=pl.String))
        .sort("chance", "customers", descending=True, maintain_order=True)
        .with_row_index("rank", 1)
    )


def _reason(
    customers: int, age: float, slower: float, discoverers: int, earliest: int, parts: Floats, coding: TraitCoding
) -> str:
    clauses = [
        f"{words.counted(customers, 'customer')} in {words.counted(max(round(age), 1), 'day')}, "
        f"a faster start than {int(100 * slower)}% of earlier items"
    ]
    buyers = parts[1] + parts[2]
    if discoverers and parts[1] > _NOTABLE:
        clauses.append(f"{words.counted(int(discoverers), 'discoverer')} among its first {min(customers, earliest)}")
    elif abs(buyers) > _NOTABLE:
        clauses.append(f"its first buyers' record counts {'for' if buyers > 0 else 'against'} it")
    effects = dict.fromkeys(coding.names, 0.0)
    for name, part in zip(coding.names, parts[3:], strict=True):
        effects[name] += part
    clauses += [
        f"its {name} counts {'for' if effect > 0 else 'against'} it"
        for name, effect in effects.items()
        if abs(effect) > _NOTABLE
    ]
    return "; ".join(clauses)
