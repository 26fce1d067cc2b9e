"""Tables of partworths, importance and fit."""

import json

import numpy as np
import polars as pl

from workbench.analyses.conjoint.covariates import Covariates
from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.products import Catalogue
from workbench.analyses.conjoint.repeats import Repeats
from workbench.data.conjoint_fits import evenly
from workbench.stats.arrays import Floats, round_for_ranking
from workbench.stats.hierarchical_logit.model import Model
from workbench.stats.hierarchical_logit.sampler import Posterior
from workbench.stats.intervals import percentile_interval

_STORED_DRAWS, _FEWEST_STORED_DRAWS, _MOST_STORED_VALUES = 100, 24, 4_000_000


def interval(draws: Floats) -> dict[str, Floats]:
    """The columns `lower` and `upper`, from draws along the first axis."""
    return dict(zip(("lower", "upper"), percentile_interval(draws), strict=True))


def resampled_weights(design: Design, posterior: Posterior, random: np.random.Generator) -> Floats:
    """Draws × respondents: their weights in each draw, so that an interval allows for who happened to be asked.

    Rubin, "The Bayesian Bootstrap". Each row sums to 1.
    """
    weights = design.weights * random.standard_exponential(posterior.draws.shape[:2])
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def population(design: Design, posterior: Posterior) -> pl.DataFrame:
    """Each parameter's mean and spread over people, with the diagnostics of both."""
    return pl.DataFrame(
        {
            "parameter": design.parameters,
            "mean": posterior.population.mean(axis=0),
            "sd": np.sqrt(posterior.means.var(axis=0) + (posterior.sds**2).mean(axis=0)),
            "ess": posterior.effective_sizes.round(),
            "r_hat": posterior.r_hats,
            "sd_r_hat": posterior.spread_r_hats,
            **interval(posterior.population),
        }
    )


def partworth_tables(design: Design, posterior: Posterior) -> dict[str, pl.DataFrame]:
    """Each respondent's posterior means, and thinned draws."""
    people, parameters = np.divmod(np.arange(posterior.means.size), len(design.parameters))
    keys = pl.DataFrame(
        {
            "respondent_id": design.respondent_ids.gather(people),
            "parameter": pl.Series(design.parameters).gather(parameters),
        }
    )
    count = int(np.clip(_MOST_STORED_VALUES // posterior.means.size, _FEWEST_STORED_DRAWS, _STORED_DRAWS))
    draws = np.ascontiguousarray(evenly(posterior.draws, count).reshape(-1, posterior.means.size).T)
    return {
        "partworths": keys.with_columns(mean=posterior.means.ravel(), sd=posterior.sds.ravel()),
        "draws": keys.with_columns(draws=pl.Series(draws)),
    }


def importance(design: Design, posterior: Posterior, resampled: Floats) -> pl.DataFrame:
    """Each attribute's range of utility over the sum of all attributes' ranges, per respondent and draw."""
    draws = np.ascontiguousarray(np.moveaxis(evenly(posterior.draws, 200), 2, 0))
    ranges = {}
    for attribute, span in zip(design.attributes, design.spans, strict=True):
        if attribute.is_linear and attribute.values is not None:
            ranges[attribute.name] = np.abs(draws[span.start]) * float(np.ptp(attribute.values))
        else:
            ranges[attribute.name] = np.ptp(draws[span], axis=0)
    if design.spanning is not None:
        # Such columns also carry the utility of buying at all. Only the gaps between them sway a choice of product.
        members = np.flatnonzero(design.spanning)
        names = [design.parameters[member] for member in members]
        ranges = {name: values for name, values in ranges.items() if name not in names}
        ranges["/".join(names)] = np.ptp(draws[members] / design.spanning[members, None, None], axis=0)
    if design.has_signal:
        ranges["signal"] = np.abs(draws[design.width]) * float(
            np.ptp(design.answers.design[~design.is_none, design.width])
        )
    shares = np.array(list(ranges.values()))
    shares /= shares.sum(axis=0)
    means, spread = shares.mean(axis=1) @ design.weights, np.einsum("adn,dn->da", shares, evenly(resampled, 200))
    table = pl.DataFrame({"attribute": list(ranges), "importance": round_for_ranking(means), **interval(spread)})
    return table.sort("importance", descending=True, maintain_order=True)


def respondents(design: Design, posterior: Posterior, repeats: Repeats) -> pl.DataFrame:
    """How well the model fits each respondent. The root likelihood is exp of the mean log probability of an answer."""
    answers = design.answers
    tasks = np.bincount(answers.respondents, ~design.is_follow_up)

    def mean(per_answer: Floats) -> Floats:
        return np.bincount(answers.respondents, per_answer) / np.bincount(answers.respondents)

    fit = answers.log_probabilities(answers.utilities(posterior.means))[answers.is_chosen]
    columns = {
        "respondent_id": design.respondent_ids,
        "tasks": tasks.astype(np.int64),
        "root_likelihood": round_for_ranking(np.exp(mean(fit))),
        "weight": design.weights * answers.respondent_count,
        "chance": np.exp(mean(-np.log(answers.sizes))),
    }
    if design.has_none:
        columns["none_share"] = np.bincount(answers.respondents, design.is_none[answers.is_chosen]) / tasks
    with np.errstate(invalid="ignore"):
        columns["repeat_agreement"] = mean(1.0 * (repeats.is_repeat & repeats.is_agreed)) / mean(
            1.0 * repeats.is_repeat
        )
    if design.has_signal:
        columns["signal_weight"] = posterior.means[:, design.width]
    if design.threshold_index is not None:
        columns["has_threshold"] = posterior.means[:, design.width] > 0
    return pl.DataFrame(columns).sort("root_likelihood", maintain_order=True)


def covariate_effects(design: Design, covariates: Covariates, posterior: Posterior) -> pl.DataFrame:
    """How one unit of each covariate shifts each mean partworth."""
    draws = (posterior.effects / covariates.units[:, None]).reshape(len(posterior.effects), -1)
    return pl.DataFrame(
        {
            "covariate": [name for name in covariates.names for _ in design.parameters],
            "parameter": design.parameters * len(covariates.names),
            "effect": draws.mean(axis=0),
            **interval(draws),
        }
    )


def stored_model(design: Design, model: Model, catalogue: Catalogue) -> pl.DataFrame:
    """What `data.conjoint_fits.read_fit` reads back."""
    stored = {
        "parameters": design.parameters,
        "signal_index": design.threshold_index,
        "products": catalogue.listed.names,
        "resistance_weights": catalogue.listed.weights.tolist(),
        "survey_weights": catalogue.surveyed.weights.tolist(),
        "descriptions": catalogue.listed.descriptions,
        **model.to_json(),
    }
    if design.interactions:
        stored["signal_weights"] = catalogue.listed.signal_weights.tolist()
        stored["survey_signal_weights"] = catalogue.surveyed.signal_weights.tolist()
    return pl.DataFrame({"model": [json.dumps(stored, separators=(",", ":"))]})
