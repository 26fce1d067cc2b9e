"""Sign and order constraints. Each becomes one coefficient that the sampler keeps above zero."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from workbench.analyses.conjoint.attributes import ABSENT
from workbench.analyses.conjoint.design import Design
from workbench.errors import UsageError, describe_unknown
from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.model import Model


def constrained(model: Model, design: Design, rules: Sequence[str]) -> Model:
    """The same prior, over coefficients of which the first are the quantities that must be positive."""
    if not rules:
        return model
    basis: list[Floats] = []
    for rule in rules:
        for contrast in _contrasts(rule, design):
            row = contrast @ model.coding
            # A number's unit must not decide how soft its bound is.
            row = row / np.abs(row).max() if np.count_nonzero(contrast) == 1 else row
            if np.linalg.matrix_rank(np.array([*basis, row])) == len(basis):
                raise UsageError(f"--constrain {rule!r} repeats or contradicts an order. Compare no level in a circle.")
            basis.append(row)
    is_positive = np.arange(len(model.scale)) < len(basis)
    # What is left free is uncorrelated with the constrained part under the prior, and so favours no level.
    for row in np.eye(len(model.scale)):
        known = np.array(basis)
        rest = row - np.linalg.solve(known @ model.scale @ known.T, known @ model.scale @ row) @ known
        if np.abs(rest).max() > 1e-8:
            basis.append(rest)
    change = np.array(basis)
    # No coefficient mixes attributes, so each takes the group of any that it is made from.
    groups = model.groups[np.abs(change).argmax(axis=1)]
    scale = change @ model.scale @ change.T
    return Model(model.coding @ np.linalg.inv(change), model.degrees, scale, is_positive, groups)


def _contrasts(rule: str, design: Design) -> Iterator[Floats]:
    """The weights on the parameters of each quantity that the rule says is positive."""
    unit = np.eye(len(design.parameters))
    subject = re.split("[:<>]", rule)[0].strip()
    if any(subject in (each.first.name, each.second.name) for each in design.interactions):
        raise UsageError(f"--constrain {rule!r} cannot hold while {subject!r} is in --interactions. Leave one out.")
    if sign := re.fullmatch(r"([^:]+?)\s*([<>])=?\s*0", rule.strip()):
        numeric = [each.name for each in design.attributes if each.is_linear] + ["signal"] * design.has_signal
        if sign[1] not in numeric:
            raise UsageError(f"--constrain {rule!r}: " + describe_unknown("numeric attribute", sign[1], numeric))
        column = design.parameters.index(sign[1])
        if design.spanning is not None and column < design.width and design.spanning[column]:
            raise UsageError(f"--constrain {rule!r}: {sign[1]!r} stands in for the none option, and takes no sign.")
        yield unit[column] * (1 if sign[2] == ">" else -1)
        return

    name, _, order = (part.strip() for part in rule.partition(":"))
    if ("<" in order) == (">" in order):
        raise UsageError(f"--constrain takes a sign or an order, as in 'price<0' or 'size:small<big', not {rule!r}.")
    levelled = {each.name: each for each in design.attributes if not each.is_linear}
    if name not in levelled:
        raise UsageError(f"--constrain {rule!r}: " + describe_unknown("categorical attribute", name, levelled))
    columns = []
    for level in map(str.strip, re.split("[<>]=?", order)):
        if (code := levelled[name].code(level)) is None or code == ABSENT:
            raise UsageError(f"--constrain {rule!r}: " + describe_unknown("level", level, levelled[name].levels))
        columns.append(design.parameters.index(levelled[name].parameters[code]))
    for worse, better in pairwise(columns if "<" in order else columns[::-1]):
        yield unit[better] - unit[worse]
