"""The verdict and notes: how well the fit predicts, what it says of adoption, and whether to trust it."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.conjoint.covariates import Covariates
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.repeats import Repeats
from workbench.analyses.findings import Estimate, Finding
from workbench.stats.hierarchical_logit.sampler import Posterior
from workbench.stats.intervals import wilson
from workbench.words import amount, whole, whole_percent

Tables = dict[str, pl.DataFrame]

NOT_CONVERGED = "The sampler has not converged, so run it for more draws before you act."
NO_SOCIAL_EFFECT = "Friends' adoption is not shown to draw people in, so thresholds mean little here."


def prediction(design: Design, holdout: pl.DataFrame) -> str:
    who = words.counted(design.answers.respondent_count, "respondent")
    if holdout.is_empty():
        return f"The {who} answered too few tasks to hold one out, so the fit is untested."
    ours, pooled, chance = holdout.filter(measure="hit_rate").rows(named=True)
    hits = f"The {who}' own preferences predict {_share(ours, 'value', is_first=True)} of held-out choices"
    if chance["gain_lower"] <= 0:
        return f"{hits}, which is not shown to beat {chance['value']:.0%} by chance: do not act on this fit."
    against = "against" if pooled["gain_lower"] > 0 else "not shown to beat"
    return f"{hits}, {against} {pooled['value']:.0%} if all were alike and {chance['value']:.0%} by chance."


def findings(holdout: pl.DataFrame) -> list[Finding]:
    """The hit rate on held-out choices, which helps only if it beats both rivals, and its gain over each."""
    alike = "one preference for all"
    if holdout.is_empty():
        return [Finding("hit_rate", "predicted", None, baseline=alike, conclusion="not_shown")]
    ours, pooled, chance = holdout.filter(measure="hit_rate").rows(named=True)
    over_pooled, over_chance = (Estimate.of(row, "gain", prefix="gain_") for row in (pooled, chance))
    conclusion = over_pooled.against(0) if over_chance.lower > 0 else "not_shown"
    return [
        Estimate.of(ours, "value").finding("hit_rate", "predicted", alike, conclusion),
        over_pooled.finding("gain_over_pooled", "predicted", alike, over_pooled.against(0)),
        over_chance.finding("gain_over_chance", "predicted", "chance", over_chance.against(0)),
    ]


def answers(design: Design, posterior: Posterior, tables: Tables, options: Options) -> Iterator[str]:
    """A sentence each. The first joins the verdict, so a caveat comes first, and then what the options asked for."""
    if not posterior.is_converged:
        yield NOT_CONVERGED
    if "shares" in tables:
        best = tables["shares"].filter(pl.col("product") != "none").row(0, named=True)
        yield f"Of the competing products, {best['product']} leads with {_share(best, 'share')}."
    if options.price:
        yield _worth(design, tables["willingness_to_pay"], options.price)
    if design.threshold_index is None:
        first = tables["importance"].row(0, named=True)
        yield f"Choices turn most on {first['attribute']}, with {_share(first, 'importance')} of the sway."
    elif tables["population"]["lower"][design.threshold_index] <= 0 or "never" not in tables["products"].columns:
        yield NO_SOCIAL_EFFECT
    else:
        best = tables["products"].row(0, named=True)
        yield (
            f"The easiest product is {best['product']}: {best['innovators']:.0%} would adopt it unprompted, and "
            f"another {best['susceptible']:.0%} once enough friends have."
        )


def _worth(design: Design, amounts: pl.DataFrame, price: str) -> str:
    if amounts.is_empty():
        return f"There is no willingness to pay: it needs a clear liking for a lower {price}, and more to buy."
    # The signal cannot be bought, so it is named only where nothing else can be.
    best = amounts.sort(pl.col("parameter") != "signal", pl.col("amount").abs(), maintain_order=True).row(
        -1, named=True
    )
    features = [each.name for each in design.attributes if each.values is not None and [*each.values] == [0, 1]]
    what = best["parameter"] if best["parameter"] in features else f"a unit of {best['parameter']}"
    what = f"{best['parameter']} over {best['compared_with']}" if best["compared_with"] else what
    worth = Estimate.of(best, "amount").spelled(amount)
    return f"In units of {price}, {what} is worth the most: {worth}."


def adoption(design: Design, tables: Tables, origin: str) -> Iterator[str]:
    if design.threshold_index is None:
        lacks = ["signal"] * (not design.has_signal) + ["none option"] * (not design.has_none)
        yield f"The study has no {' and no '.join(lacks)}, so it gives no thresholds to seed by."
    elif "never" in tables["products"].columns:
        mean = tables["products"].select(pl.col("innovators", "susceptible", "never").mean()).row(0)
        without = int((~tables["respondents"]["has_threshold"]).sum())
        yield (
            f"Over {origin}, in the table products, {mean[0]:.0%} would adopt unprompted, {mean[1]:.0%} once enough "
            f"friends have, and {mean[2]:.0%} never."
        ) + f" That leaves out {words.counted(without, 'respondent')} whom friends do not sway." * bool(without)


def gains(holdout: pl.DataFrame) -> Iterator[str]:
    scores = {(row["measure"], row["model"]): row for row in holdout.rows(named=True)}
    if not scores:
        return
    pooled = scores["hit_rate", "pooled_logit"]
    points = Estimate.of(pooled, "gain", prefix="gain_").mapped(lambda share: 100 * share).spelled(whole, " points")
    effect = "helps" if pooled["gain_lower"] > 0 else "hurts" if pooled["gain_upper"] < 0 else "is not shown to help"
    note = f"Telling respondents apart {effect}: it adds {points} to the hit rate."
    if accuracy := scores.get(("accuracy", "hierarchical")):
        random = scores["accuracy", "random_thresholds"]
        against = "against" if random["gain_lower"] > 0 else "not shown to beat"
        note += (
            f" Thresholds put the chosen alternative above another {_share(accuracy, 'value')} of the time, "
            f"{against} {random['value']:.0%} for random ones."
        )
    yield note


def soundness(design: Design, posterior: Posterior, repeats: Repeats, covariates: Covariates | None) -> Iterator[str]:
    if design.unvarying:
        yield f"Left out for never varying within a task: {words.listed(design.unvarying)}."
    if unchosen := _never_chosen(design):
        yield f"Nobody chose {words.listed(unchosen[:5], 'or')}, so only the prior limits how disliked that is."
    if covariates and covariates.incomplete:
        yield f"A covariate is missing, and taken as average, for {words.counted(covariates.incomplete, 'respondent')}."
    if asked := int(repeats.is_repeat.sum()):
        agreed = int((repeats.is_repeat & repeats.is_agreed).sum())
        lower, upper = wilson(agreed, asked)
        share = Estimate(agreed / asked, float(lower), float(upper)).spelled(whole_percent)
        yield f"Of {words.counted(asked, 'repeated task')}, {share} got the same answer."
    yield (
        f"The sampler {'converged in' if posterior.is_converged else 'stopped at'} {len(posterior.population):,} draws "
        f"(R-hat {posterior.r_hats.max():.3f}, effective sample size {posterior.effective_sizes.min():,.0f} at worst)."
    )


def _never_chosen(design: Design) -> list[str]:
    chosen = design.answers.design[design.answers.is_chosen]
    return [name for column, name in enumerate(design.parameters) if not chosen[:, column].any()]


def _share(row: dict[str, Any], column: str, *, is_first: bool = False) -> str:
    return Estimate.of(row, column).spelled(whole_percent, is_first=is_first)
