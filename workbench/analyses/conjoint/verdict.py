"""The verdict: how well the fit predicts, what it says of adoption, and whether to trust it."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.conjoint.covariates import Covariates
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.repeats import Repeats
from workbench.stats.choice_sampler import Posterior
from workbench.stats.intervals import wilson

Tables = dict[str, pl.DataFrame]


def prediction(study: str, design: Design, holdout: pl.DataFrame) -> Iterator[str]:
    who = f"{words.counted(design.answers.respondent_count, 'respondent')} of {study}"
    if holdout.is_empty():
        yield f"The {who} answered too few tasks to hold one out, so the fit is untested."
        return
    scores = {(row["measure"], row["model"]): row for row in holdout.rows(named=True)}
    ours, pooled, chance = (scores["hit_rate", name] for name in ("hierarchical", "pooled_logit", "chance"))
    yield (
        f"For the {who}, individual partworths predict {_share(ours, 'value')} of held-out choices, "
        f"against {pooled['value']:.0%} for one pooled logit and {chance['value']:.0%} by chance."
    )
    gain = f"{100 * pooled['gain']:+.0f} points, {100 * pooled['gain_lower']:+.0f} to {100 * pooled['gain_upper']:+.0f}"
    if chance["gain_lower"] <= 0:
        yield "That is no clear gain on guessing: do not act on this fit."
    elif pooled["gain_lower"] > 0:
        yield f"Telling respondents apart helps ({gain})."
    else:
        yield f"Telling respondents apart {'hurts' if pooled['gain_upper'] < 0 else 'does not clearly help'} ({gain})."
    if accuracy := scores.get(("accuracy", "hierarchical")):
        random = scores["accuracy", "random_thresholds"]
        against = "against" if random["gain_lower"] > 0 else "not clearly better than"
        yield (
            f"Thresholds rank the chosen alternative above another {_share(accuracy, 'value')} of the time, "
            f"{against} {random['value']:.0%} for random ones."
        )


def adoption(design: Design, tables: Tables, origin: str) -> Iterator[str]:
    if design.threshold_index is None:
        lacks = ["signal"] * (not design.has_signal) + ["none option"] * (not design.has_none)
        yield f"The study has no {' and no '.join(lacks)}, so it gives no thresholds."
        return
    signal, products = tables["population"].row(design.threshold_index, named=True), tables["products"]
    if signal["lower"] <= 0:
        yield (
            f"Friends' adoption does not clearly draw people in (γ is {signal['mean']:.2f}, {signal['lower']:.2f} to "
            f"{signal['upper']:.2f}), so thresholds mean little here."
        )
    if "mean_threshold" in products.columns:
        mean = products.select(pl.col("innovators", "susceptible", "never").mean()).row(0)
        yield (
            f"Over {origin}, {mean[0]:.0%} would adopt unprompted, {mean[1]:.0%} once enough friends have, and "
            f"{mean[2]:.0%} never; the easiest is {products['product'][0]}."
        )
    if without := int((~tables["respondents"]["has_threshold"]).sum()):
        yield f"That leaves out {words.counted(without, 'respondent')} with no threshold (γ ≤ 0; see respondents)."


def market(tables: Tables, options: Options) -> Iterator[str]:
    if options.price and tables["willingness_to_pay"].is_empty():
        yield f"There is no willingness to pay: it needs a clear liking for a lower {options.price}, and more to buy."
    elif options.price:
        best = tables["willingness_to_pay"].sort(pl.col("amount").abs(), maintain_order=True).row(-1, named=True)
        what = (
            f"{best['parameter']} over {best['compared_with']}"
            if best["compared_with"]
            else f"a unit of {best['parameter']}"
        )
        amount, lower, upper = (_amount(best[name]) for name in ("amount", "lower", "upper"))
        yield f"In {options.price}, {what} is worth {amount} ({lower} to {upper})."
    if "shares" in tables:
        best = tables["shares"].filter(pl.col("product") != "none").row(0, named=True)
        yield f"Of the competing products, {best['product']} leads with {_share(best, 'share')}."


def soundness(
    design: Design, posterior: Posterior, repeats: Repeats, covariates: Covariates | None, options: Options
) -> Iterator[str]:
    if asked := int(repeats.is_repeat.sum()):
        agreed = int((repeats.is_repeat & repeats.is_agreed).sum())
        lower, upper = wilson(agreed, asked)
        share = _share({"value": agreed / asked, "lower": float(lower), "upper": float(upper)}, "value")
        yield f"Of {words.counted(asked, 'repeated task')}, {share} got the same answer."
    if design.unvarying:
        yield f"Left out for never varying within a task: {words.listed(design.unvarying)}."
    if unchosen := _never_chosen(design):
        yield f"Nobody chose {words.listed(unchosen[:5], 'or')}, so only the prior limits how disliked that is."
    if covariates and covariates.incomplete:
        yield f"A covariate is missing, and taken as average, for {words.counted(covariates.incomplete, 'respondent')}."
    draws = f"{len(posterior.population):,} draws"
    figures = (
        f"R-hat {posterior.r_hats.max():.3f}, effective sample size {posterior.effective_sizes.min():,.0f} at worst"
    )
    if posterior.is_converged:
        yield f"The sampler converged in {draws} ({figures})."
    else:
        limit = f"the {draws} asked for" if options.draws else f"its cap of {draws}"
        yield f"The sampler stopped at {limit} and has not converged ({figures}): raise --draws."


def _never_chosen(design: Design) -> list[str]:
    chosen = design.answers.design[design.answers.is_chosen]
    return [name for column, name in enumerate(design.parameters) if not chosen[:, column].any()]


def _share(row: dict[str, Any], column: str) -> str:
    return f"{row[column]:.0%} ({row['lower']:.0%} to {row['upper']:.0%})"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
