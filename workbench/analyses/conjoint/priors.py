"""The coefficients that the sampler moves, and the prior on them."""

from dataclasses import replace

import numpy as np

from workbench import words
from workbench.analyses.conjoint.constraints import constrained
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design
from workbench.errors import DataError
from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.model import Model

# The R packages' priors suit numbers of order 1. Far beyond that, single precision fails as well.
_LARGEST_UNSCALED = 10_000
# The default prior expects mild correlations, and a variance of about 8 until the answers show otherwise.
_EXTRA_DEGREES, _TYPICAL_SCALE = 12, 104


def build_model(design: Design, options: Options) -> Model:
    coding, spread, owners = _coding(design, options.prior)
    _refuse_confounding(design.answers.differences @ coding, owners)
    size = len(spread)
    is_positive, groups = np.zeros(size, bool), np.full(size, -1)
    if options.prior == "bayesm":
        model = Model(coding, size + 3, (size + 3) * np.eye(size), is_positive, groups)
    elif options.prior == "choicemodelr":
        model = Model(coding, size + 5, 2 * (size + 5) * spread, is_positive, groups)
    else:
        # A fixed scale that is too wide or too narrow stretches every partworth, so each attribute learns its own.
        groups = np.array([owners.index(owner) for owner in owners])
        model = Model(coding, size + _EXTRA_DEGREES, _TYPICAL_SCALE * spread, is_positive, groups)
    model = constrained(model, design, options.constrain)
    return replace(model, coding=_centred(model.coding, design)) if options.prior == "adaptive" else model


def _coding(design: Design, prior: str) -> tuple[Floats, Floats, list[str]]:
    """Parameters × coefficients; ChoiceModelR's prior covariance C; and each coefficient's attribute."""
    identity = np.eye(len(design.parameters))
    columns: list[Floats] = []
    owners: list[str] = []
    spread = identity.copy()
    for attribute, span in zip(design.attributes, design.spans, strict=True):
        if attribute.is_linear and attribute.values is not None:
            if prior != "adaptive" and np.abs(attribute.values).max() > _LARGEST_UNSCALED:
                raise DataError(
                    f"{attribute.name!r} goes past {_LARGEST_UNSCALED:,}, and the prior {prior} is for numbers near 1. "
                    "Leave out --prior, or import it in larger units."
                )
            columns.append(identity[:, span] / (np.ptp(attribute.values) if prior == "adaptive" else 1))
        else:
            columns.append(identity[:, span][:, :-1] - identity[:, span][:, -1:])
            own = slice(len(owners), len(owners) + len(attribute.levels) - 1)
            spread[own, own] -= 1 / len(attribute.levels)
        owners += [attribute.name] * columns[-1].shape[1]
    columns.append(identity[:, design.width :])
    owners += design.parameters[design.width :]
    if design.has_none and design.spanning is None:
        # ChoiceModelR codes none as ±1 with C = 1/2. The utility of none is twice that coefficient.
        spread[len(owners) - 1, len(owners) - 1] = 2
    return np.hstack(columns), spread[: len(owners), : len(owners)], owners


def _centred(coding: Floats, design: Design) -> Floats:
    """Put the prior on none against a product in the middle of each number's range, not at a year or price of 0.

    The partworths that come out still measure each number from 0, so no threshold moves.
    """
    if not design.has_none:
        return coding
    constant = np.zeros(len(coding))
    if design.spanning is None:
        constant[-1] = 1
    else:
        constant[: design.width] = -design.spanning
    middles = np.zeros(len(coding))
    for attribute, span in zip(design.attributes, design.spans, strict=True):
        if attribute.is_linear and attribute.values is not None and not constant[span.start]:
            middles[span] = (attribute.values[0] + attribute.values[-1]) / 2
    return coding + np.outer(constant, middles @ coding)


def _refuse_confounding(differences: Floats, owners: list[str]) -> None:
    # With none first, the blame falls on an attribute, which can be left out.
    order = np.argsort([owner != "none" for owner in owners], kind="stable")
    owners, products = [owners[at] for at in order], (differences.T @ differences)[np.ix_(order, order)]
    lengths = np.sqrt(np.diag(products)).clip(1e-300)
    products /= np.outer(lengths, lengths)
    for last in range(len(owners)):
        weights = np.linalg.solve(products[:last, :last], products[:last, last])
        if products[last, last] - weights @ products[:last, last] < 1e-11:
            others = dict.fromkeys(owner for owner, weight in zip(owners, weights, strict=False) if abs(weight) > 1e-5)
            names = [repr(other) for other in others if other not in (owners[last], "none")]
            fault = f"is fixed by {words.listed(names)}" if names else "has levels that are never compared"
            raise DataError(
                f"{owners[last]!r} {fault} in every task, so their effects cannot be told apart. "
                "Leave one out with --ignore."
            )
