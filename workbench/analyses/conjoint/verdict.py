"""The verdict and notes: how well the fit predicts, what it says of adoption, and whether to trust it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.conjoint.attributes import ABSENT
from workbench.analyses.conjoint.covariates import Covariates
from workbench.analyses.conjoint.declaration import MOST_DRAWS, Options
from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.repeats import Repeats
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.stats.hierarchical_logit.sampler import Effort, Posterior
from workbench.stats.intervals import wilson
from workbench.words import amount, whole, whole_percent

Tables = dict[str, pl.DataFrame]

NO_SOCIAL_EFFECT = "The survey does not show that friends sway people."


class Answer(NamedTuple):
    """A sentence, what to do about it, and the claim that it makes."""

    sentence: str
    advice: str
    finding: Finding | None = None


class Unsettled(NamedTuple):
    """Chains that have not converged: the warning that later runs repeat, and what to do."""

    warning: str
    advice: str


def verdict(study: str, first: Answer, holdout: pl.DataFrame, unsettled: Unsettled | None) -> Verdict:
    """The answer, and how well the fit predicts tasks that it did not see. A fit that predicts nothing gives none."""
    advice = unsettled.advice if unsettled else first.advice
    if holdout.is_empty():
        untested = "People answered too few questions to test the model."
        return within_limit([first.sentence, untested], advice if unsettled else "Treat this as a rough guide only.")
    ours, pooled, chance = holdout.filter(measure="hit_rate").rows(named=True)
    hits = Estimate.of(ours, "value")
    if chance["gain_lower"] <= 0:
        right = hits.spelled(whole_percent, " of unseen choices right", is_first=True)
        answer = (
            f"The survey {words.named(study)} shows no clear preferences: the model gets {right}, "
            f"against {chance['value']:.0%} by guessing."
        )
        return Verdict(answer, "Do not act on it: check the answers, or survey more people.", [first.sentence])
    right = hits.spelled(whole_percent, " of unseen choices right", is_first=hits.interval_name not in first.sentence)
    against = "against" if pooled["gain_lower"] > 0 else "not clearly above"
    tested = (
        f"The model gets {right}, {against} {pooled['value']:.0%} by treating everyone alike.",
        f"It predicts {hits.spelled(whole_percent, ' of choices')}, {against} {pooled['value']:.0%} by a simple model.",
    )
    return within_limit([first.sentence, tested], advice)


def not_converged(design: Design, posterior: Posterior) -> Unsettled | None:
    """Names the parameter on which the chains did worst, if they have not converged."""
    if posterior.is_converged:
        return None
    shortfalls = Effort().shortfalls(posterior.effective_sizes, posterior.r_hats, posterior.spread_r_hats)
    kind, place = np.unravel_index(shortfalls.argmax(), shortfalls.shape)
    what = design.parameters[place] + "'s spread" * int(kind == 2)
    draws = len(posterior.population)
    wanted = max(float(f"{1.5 * draws * shortfalls.max():.1g}"), 2 * draws)
    fix = f"use --draws {wanted:.0f}" if wanted <= MOST_DRAWS else f"merge or --ignore {design.parameters[place]}"
    return Unsettled(f"The survey's estimates have not settled for {what}.", f"These figures have not settled: {fix}.")


def lacks_social_effect(design: Design, tables: Tables) -> bool:
    """Whether a study that could give thresholds fails to show that γ is above zero."""
    if design.threshold_index is None:
        return False
    return bool(tables["population"]["lower"][design.threshold_index] <= 0) or "never" not in tables["products"].columns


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


def answers(study: str, design: Design, tables: Tables, options: Options) -> Iterator[Answer]:
    """The first opens the verdict, so what the options asked for comes first."""
    study = words.named(study)
    if "shares" in tables:
        best = tables["shares"].filter(pl.col("product") != "none").row(0, named=True)
        share = Estimate.of(best, "share", "credible interval")
        yield Answer(
            f"In {study}, {words.named(best['description'])} would be chosen most, by "
            f"{share.spelled(whole_percent, ' of people', is_first=True)}.",
            "Weigh shares against costs, then test the winner.",
            share.finding("leading_share", "simulated"),
        )
    if options.price:
        yield _worth(study, design, tables["willingness_to_pay"], options.price)
    if design.threshold_index is None:
        first = tables["importance"].row(0, named=True)
        yield Answer(
            f"Choices in {study} turn most on {words.named(first['attribute'])}, which carries "
            f"{first['importance']:.0%} of the weight.",
            f"Get {words.named(first['attribute'])} right first, and compare products with --compete.",
            Estimate.of(first, "importance", "credible interval").finding("importance", "predicted"),
        )
    elif lacks_social_effect(design, tables):
        weight = Estimate.of(tables["population"].row(design.threshold_index, named=True), "mean", "credible interval")
        yield Answer(
            f"The survey {study} does not show that friends sway people.",
            "Do not plan on word of mouth, but compare products with --compete.",
            weight.finding("signal_weight", "predicted", "no effect", weight.against(0)),
        )
    else:
        best = tables["products"].row(0, named=True)
        share = Estimate.of(best, "innovators", "credible interval", prefix="innovators_")
        yield Answer(
            f"In {study}, {words.named(best['description'])} is easiest to adopt: "
            f"{share.spelled(whole_percent, ' would on their own', is_first=True)}, "
            f"another {best['susceptible']:.0%} once friends have.",
            "Pick a product, then plan whom to approach.",
            share.finding("innovators", "predicted"),
        )


def _worth(study: str, design: Design, amounts: pl.DataFrame, price: str) -> Answer:
    """What people would pay most to gain or to avoid, over the range that the survey showed."""
    if amounts.is_empty():
        return Answer(
            f"The survey {study} cannot say what people would pay, as they do not clearly prefer a lower {price}.",
            "Survey a wider range of prices.",
        )
    numbers = {each.name: each for each in design.attributes if each.is_linear and each.values is not None}
    ranges = {
        name: float(each.values[-1] - each.values[0]) for name, each in numbers.items() if each.values is not None
    }
    # The signal cannot be bought, so it is named only where nothing else can be.
    best = max(
        amounts.rows(named=True),
        key=lambda row: (row["parameter"] != "signal", abs(row["amount"]) * ranges.get(row["parameter"], 1)),
    )
    name, worth = best["parameter"], Estimate.of(best, "amount", "credible interval")
    is_liked = worth.value >= 0
    if best["compared_with"]:
        what = f"for {name} over {best['compared_with']}" if is_liked else f"for {best['compared_with']} over {name}"
        what = what.replace("=", " ")
    elif name in numbers and numbers[name].is_flag:
        what = f"for {name}" if is_liked else f"to avoid {name}"
    else:
        what = f"for each unit {'more' if is_liked else 'less'} of {name}"
    paid = worth if is_liked else worth.negated()
    sentence = f"In {study}, people would pay {paid.spelled(amount, f' more in {price}', is_first=True)} {what}."
    return Answer(
        sentence, "Let the amount guide prices, then test them.", paid.finding("willingness_to_pay", "predicted")
    )


def adoption(design: Design, tables: Tables, origin: str) -> Iterator[str]:
    """How readily the listed products would be adopted."""
    if design.threshold_index is None:
        lacks = ["show how many friends have a product"] * (not design.has_signal)
        lacks += ["offer to choose none"] * (not design.has_none)
        yield f"The survey did not {' or '.join(lacks)}, so it gives no thresholds for `workbench seed`."
    elif "never" in tables["products"].columns:
        mean = tables["products"].select(pl.col("innovators", "susceptible", "never").mean()).row(0)
        without = int((~tables["respondents"]["has_threshold"]).sum())
        yield (
            f"Over {origin}, {mean[0]:.0%} would adopt unprompted, {mean[1]:.0%} once enough "
            f"friends have, and {mean[2]:.0%} never."
        ) + f" That leaves out {words.counted(without, 'respondent')} whom friends do not sway." * bool(without)
        yield "`workbench seed` plans whom to approach for any of these products."


def gains(design: Design, holdout: pl.DataFrame, options: Options) -> Iterator[str]:
    """What telling respondents apart adds on the held-out tasks."""
    scores = {(row["measure"], row["model"]): row for row in holdout.rows(named=True)}
    if not scores:
        return
    pooled = scores["hit_rate", "pooled_logit"]
    points = Estimate.of(pooled, "gain", prefix="gain_").mapped(lambda share: 100 * share).spelled(whole)
    effect = "helps" if pooled["gain_lower"] > 0 else "hurts" if pooled["gain_upper"] < 0 else "is not shown to help"
    who = words.counted(design.answers.respondent_count, "respondent")
    where = " on the fixed tasks" if design.is_holdout.any() and not options.holdout else ""
    chance = scores["hit_rate", "chance"]["value"]
    note = (
        f"Telling the {who} apart {effect}: it gets {points} more of every 100 unseen choices right{where}. "
        f"Guessing would get {chance:.0%}."
    )
    if accuracy := scores.get(("accuracy", "hierarchical")):
        random = scores["accuracy", "random_thresholds"]
        against = "against" if random["gain_lower"] > 0 else "not shown to beat"
        note += (
            f" Thresholds put the chosen alternative above another {_share(accuracy, 'value')} of the time, "
            f"{against} {random['value']:.0%} for random ones."
        )
    yield note


def soundness(design: Design, posterior: Posterior, repeats: Repeats, covariates: Covariates | None) -> Iterator[str]:
    """What was assumed or left out, and how well the sampler did."""
    if np.ptp(design.weights):
        yield f"Shares are weighted, which makes the respondents worth {1 / (design.weights**2).sum():,.0f} equal ones."
    is_partial = (design.codes[~design.is_none] == ABSENT).any(axis=0)
    if partial := [each.name for each, is_so in zip(design.attributes, is_partial, strict=True) if is_so]:
        yield f"Taken as average where not shown: {words.listed(partial)}."
    if design.unvarying:
        yield f"Left out for never varying within a task: {words.listed(design.unvarying)}."
    if unchosen := _never_chosen(design):
        yield f"Nobody chose {words.listed(unchosen[:5], 'or')}, so the survey cannot say just how disliked that is."
    if covariates and covariates.incomplete:
        yield f"A covariate is missing, and taken as average, for {words.counted(covariates.incomplete, 'respondent')}."
    if asked := int(repeats.is_repeat.sum()):
        agreed = int((repeats.is_repeat & repeats.is_agreed).sum())
        lower, upper = wilson(agreed, asked)
        share = Estimate(agreed / asked, float(lower), float(upper)).spelled(whole_percent)
        yield f"Of {words.counted(asked, 'repeated task')}, {share} got the same answer."
    yield (
        f"For analysts: the sampler {'converged in' if posterior.is_converged else 'stopped at'} "
        f"{len(posterior.population):,} draws "
        f"(at worst: effective sample size {posterior.effective_sizes.min():,.0f}, "
        f"R-hat {posterior.r_hats.max():.3f} for a mean and {posterior.spread_r_hats.max():.3f} for a spread)."
    )


def _never_chosen(design: Design) -> list[str]:
    chosen = design.answers.design[design.answers.is_chosen]
    return [name for column, name in enumerate(design.parameters) if not chosen[:, column].any()]


def _share(row: dict[str, Any], column: str) -> str:
    return Estimate.of(row, column).spelled(whole_percent)
