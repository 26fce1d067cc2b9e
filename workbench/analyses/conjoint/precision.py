"""How precise a planned survey's thresholds will be: simulated people answer it, and it is fitted as a real one is."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design, build_design
from workbench.analyses.conjoint.priors import build_model
from workbench.analyses.conjoint.products import build_catalogue
from workbench.analyses.conjoint.read import Study
from workbench.analyses.conjoint.summaries import resampled_weights
from workbench.analyses.conjoint.thresholds import threshold_tables
from workbench.stats.arrays import Floats, random_stream
from workbench.stats.hierarchical_logit.sampler import Effort, sample_posterior

# The mean and standard deviation over people of γ, and of resistance to an average product.
_SIGNAL_WEIGHT, _RESISTANCE = (4.0, 1.5), (2.0, 1.5)
_EFFORT = Effort(chains=2, most_draws=2000, is_fixed=True)
_OPTIONS = Options(most_products=20)


def simulated_precision(
    shown: pl.DataFrame, attributes: list[str], is_dual_response: bool, seed: int
) -> dict[str, float]:
    """For a questionnaire with none rows, on the scale of thresholds clipped to between 0 and 1.

    `mean_margin` is half the 95% interval of a product's mean threshold, counting who happens to be asked.
    `person_margin` is half that of the median person's, and `person_error` the mean distance from their true one.
    """
    rows = shown.select(
        "task",
        "alternative",
        "signal",
        respondent_id=pl.col("respondent").cast(pl.String),
        is_none=pl.col("none") == 1,
        is_chosen=pl.col("alternative") == 1,
        is_holdout=False,
        would_buy=pl.lit(None, pl.Boolean),
    )
    blank = Study("the survey", rows, {name: shown[name].cast(pl.String) for name in attributes}, {})
    offered = build_design(blank, ())
    truth = _population(offered, seed)
    random = random_stream(seed, "survey", "answers")
    design = build_design(_answered(blank, offered, truth, is_dual_response, random), ())
    posterior = sample_posterior(design.answers, build_model(design, _OPTIONS), _EFFORT, random, label="Simulating")

    products = build_catalogue(design, _OPTIONS).listed
    tables = threshold_tables(design, products, posterior, resampled_weights(design, posterior, random))
    true = (truth @ products.weights.T / (truth @ products.signal_weights.T).clip(1e-9)).clip(0, 1)
    own = tables["thresholds"].with_columns(true=true.ravel()).drop_nans("threshold").fill_nan(None)
    widths = own["upper"].fill_null(1).clip(0, 1) - own["lower"].fill_null(0).clip(0, 1)
    figures = {
        "mean_margin": (tables["products"]["upper"] - tables["products"]["lower"]).to_numpy().mean() / 2,
        "person_margin": np.median(widths.to_numpy()) / 2,
        "person_error": (own["threshold"].clip(0, 1) - own["true"]).abs().to_numpy().mean(),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def _population(design: Design, seed: int) -> Floats:
    """Respondents × parameters. A level's partworth, or a number's over its range, varies by about 1 between people.

    Its mean over people is drawn once, with half that spread, and is the same whatever the survey's size.
    """
    count, columns = design.answers.respondent_count, []
    means, people = random_stream(seed, "survey", "means"), random_stream(seed, "survey", "people")
    middle = np.zeros(count)
    for attribute in design.attributes:
        size = len(attribute.parameters)
        own = means.normal(0, 0.5, size) + people.normal(size=(count, size))
        if attribute.is_linear and attribute.values is not None:
            columns.append(own / np.ptp(attribute.values))
            middle += columns[-1][:, 0] * attribute.middle
        else:
            columns.append(own - own.mean(axis=1, keepdims=True))
    return np.column_stack(
        [*columns, people.normal(*_SIGNAL_WEIGHT, count), middle + people.normal(*_RESISTANCE, count)]
    )


def _answered(
    blank: Study, offered: Design, truth: Floats, is_dual_response: bool, random: np.random.Generator
) -> Study:
    """Logit choices. None is the last alternative of every task."""
    utilities = offered.answers.utilities(truth).reshape(len(offered.answers.sizes), -1)
    noisy = utilities + random.gumbel(size=utilities.shape)
    picks = noisy[:, : -1 if is_dual_response else None].argmax(axis=1)
    is_chosen = picks[:, None] == np.arange(utilities.shape[1])
    rows = blank.rows.with_columns(is_chosen=is_chosen.ravel())
    if not is_dual_response:
        return replace(blank, rows=rows)
    would_buy = utilities - utilities[:, -1:] > random.logistic(size=utilities.shape)
    rows = rows.with_columns(would_buy=pl.when("is_chosen").then(pl.Series(would_buy.ravel())))
    levels = {name: each.filter(~offered.is_none) for name, each in blank.levels.items()}
    return replace(blank, rows=rows.filter(~offered.is_none), levels=levels)
