"""Fits a study twice, without a task and then with all, and gathers the result."""

from functools import partial

import polars as pl

from workbench.analyses.conjoint import market, summaries, verdict
from workbench.analyses.conjoint.charts import draw_charts
from workbench.analyses.conjoint.covariates import build_covariates
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import build_design
from workbench.analyses.conjoint.holdout import holdout_table
from workbench.analyses.conjoint.priors import build_model
from workbench.analyses.conjoint.products import build_catalogue
from workbench.analyses.conjoint.read import Study
from workbench.analyses.conjoint.repeats import find_repeats
from workbench.analyses.conjoint.thresholds import adoption_curve, threshold_tables
from workbench.analyses.declaration import Result
from workbench.stats.arrays import random_stream
from workbench.stats.hierarchical_logit.sampler import Effort, sample_posterior


def compute(study: Study, options: Options) -> Result:
    """The fit's tables, charts and verdict."""
    # Everything that can be refused comes before the sampling.
    design = build_design(study, options.categorical, options.interactions)
    model = build_model(design, options)
    catalogue = build_catalogue(design, options)
    price = market.price_column(design, options.price) if options.price else None
    covariates = build_covariates(study.traits, design.answers) if study.traits else None
    terms = covariates.values if covariates else None
    repeats = find_repeats(design)

    holdout = holdout_table(design, model, terms, repeats, options)
    effort = Effort(most_draws=options.draws, is_fixed=True) if options.draws else Effort()
    posterior = sample_posterior(design.answers, model, effort, random_stream(options.random_seed, "conjoint"), terms)

    resampled = summaries.resampled_weights(
        design, posterior, random_stream(options.random_seed, "conjoint", "weights")
    )
    tables: dict[str, pl.DataFrame] = {
        "population": summaries.population(design, posterior),
        "importance": summaries.importance(design, posterior, resampled),
        "respondents": summaries.respondents(design, posterior, repeats),
        "holdout": holdout,
        "model": summaries.stored_model(design, model, catalogue),
        **summaries.partworth_tables(design, posterior),
        **threshold_tables(design, catalogue.listed, posterior, resampled),
    }
    if covariates:
        tables["covariates"] = summaries.covariate_effects(design, covariates, posterior)
    if price is not None:
        tables["willingness_to_pay"] = market.willingness_to_pay(design, price, posterior)
    if catalogue.competing:
        tables["shares"] = market.shares(design, catalogue.competing, posterior, resampled)
    first, *further = verdict.answers(study.name, design, tables, options)
    unsettled = verdict.not_converged(design, posterior)
    said = verdict.verdict(study.name, first, holdout, unsettled)
    notes = [
        *said.left_over,
        *(answer.sentence for answer in further),
        *verdict.adoption(design, tables, catalogue.origin),
        *verdict.gains(design, holdout, options),
        *verdict.soundness(design, posterior, repeats, covariates),
    ]
    curve = partial(adoption_curve, design, catalogue.listed, posterior)
    asked = {"shares": options.compete, "willingness_to_pay": options.price, "holdout": options.holdout}
    return Result(
        said.answer,
        [*verdict.findings(holdout), *(each.finding for each in (first, *further) if each.finding)],
        tables,
        draw_charts(tables, curve, has_thresholds=not verdict.lacks_social_effect(design, tables)),
        subject=study.name,
        advice=said.advice,
        notes=notes,
        warnings=[
            *([unsettled.warning] if unsettled else []),
            *[verdict.NO_SOCIAL_EFFECT] * verdict.lacks_social_effect(design, tables),
        ],
        headline=next((name for name, is_asked in asked.items() if is_asked and tables[name].height), None),
    )
