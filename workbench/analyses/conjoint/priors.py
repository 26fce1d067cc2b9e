"""The coefficients that the sampler moves, and the prior on them."""

from dataclasses import replace

import numpy as np

from workbench import words
from workbench.analyses.conjoint.attributes import SIGNAL, Attribute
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
    """The coding and prior that the options ask for. Refuses a design whose effects cannot be told apart."""
    coding, spread, owners = _coding(design, options.prior)
    _refuse_confounding(design, coding, owners)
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
    blocks = [(each.name, *_own_coding(each, prior)) for each in [*design.attributes, *[SIGNAL] * design.has_signal]]
    if design.none_index is not None:
        # ChoiceModelR codes none as ±1 with C = 1/2. The utility of none is twice that coefficient.
        blocks.append(("none", np.eye(1), 2 * np.eye(1)))
    for each in design.interactions:
        (one, one_spread), (other, other_spread) = _own_coding(each.first, prior), _own_coding(each.second, prior)
        blocks.append((each.name, np.kron(one, other), np.kron(one_spread, other_spread)))
    owners = [name for name, _, spread in blocks for _ in spread]
    return _block_diagonal([own for _, own, _ in blocks]), _block_diagonal([own for _, _, own in blocks]), owners


def _own_coding(attribute: Attribute, prior: str) -> tuple[Floats, Floats]:
    """One attribute's coding and C: effects codes for levels, and for a number its unit."""
    if not attribute.is_linear or attribute.values is None:
        count = len(attribute.levels)
        return np.vstack([np.eye(count - 1), -np.ones(count - 1)]), np.eye(count - 1) - 1 / count
    if prior != "adaptive" and np.abs(attribute.values).max() > _LARGEST_UNSCALED:
        raise DataError(
            f"{attribute.name!r} goes past {_LARGEST_UNSCALED:,}, and the prior {prior} is for numbers near 1. "
            "Leave out --prior, or import it in larger units."
        )
    return np.eye(1) / (np.ptp(attribute.values) if prior == "adaptive" else 1), np.eye(1)


def _block_diagonal(blocks: list[Floats]) -> Floats:
    # Loading scipy.linalg for this would take longer than a small fit.
    return np.block(
        [[one if one is other else np.zeros((len(one), other.shape[1])) for other in blocks] for one in blocks]
    )


def _centred(coding: Floats, design: Design) -> Floats:
    """Put the prior on none against a product in the middle of each number's range, not at a year or price of 0.

    The partworths that come out still measure each number from 0, so no threshold moves.
    """
    if not design.has_none:
        return coding
    constant = np.zeros(len(coding))
    if design.spanning is None:
        constant[design.none_index] = 1
    else:
        constant[: design.width] = -design.spanning
    middles = np.zeros(len(coding))
    for attribute, span in zip(design.attributes, design.spans, strict=True):
        if not constant[span.start]:
            middles[span] = attribute.middle
    return coding + np.outer(constant, middles @ coding)


def _refuse_confounding(design: Design, coding: Floats, owners: list[str]) -> None:
    differences = design.answers.differences(coding)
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
            is_pair = owners[last] in [each.name for each in design.interactions]
            raise DataError(
                f"{owners[last]!r} {fault} in every task, so their effects cannot be told apart. "
                + ("Take it out of --interactions." if is_pair else "Leave one out with --ignore.")
            )
