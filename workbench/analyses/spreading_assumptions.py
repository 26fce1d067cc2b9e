"""What `spread` and `seed` assume about people, and how their verdicts say so."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench import words
from workbench.analyses.findings import Estimate
from workbench.analyses.spreading_options import DEFAULT_RELIABILITY, ModelOptions
from workbench.data.fitted_hazards import FittedHazard
from workbench.data.studies import Study
from workbench.errors import UsageError
from workbench.graph.ties import Ties
from workbench.spreading.parameters import ModelParameters
from workbench.spreading.thresholds import ThresholdAssignment

NO_CONTAGION = "Word of mouth is not shown for it, so whom you choose may not matter."
# A map is partial from this share of its people, and this many, who are named and name nobody.
_UNASKED_SHARE, _FEWEST_UNASKED = 0.2, 10


def common_thresholds(ties: Ties, options: ModelOptions) -> ThresholdAssignment | None:
    """From --threshold or --threshold-count, if one was given."""
    if options.threshold is not None:
        return ThresholdAssignment.exactly(np.full(ties.size, options.threshold))
    if options.threshold_count is not None:
        return ThresholdAssignment.exactly(options.threshold_count / np.maximum(ties.contacts.lengths, 1))
    return None


def settings_of(options: ModelOptions, fitted: FittedHazard | None) -> ModelParameters:
    """The model's settings, with the horizon of a fit."""
    return replace(options.settings, steps=fitted.periods) if fitted else options.settings


def reliability_of(study: Study | None, options: ModelOptions, *, is_by_id: bool) -> float | None:
    """How well an import is taken to be measured. None where no error is to be added to the thresholds."""
    if study and study.fit and options.reliability is not None:
        raise UsageError(f"{study.name!r} has a conjoint fit, whose draws hold its error. Leave out --reliability.")
    if study is None or study.fit:
        return None
    return DEFAULT_RELIABILITY if options.reliability is None and is_by_id else options.reliability


def partial_map(unasked: int, people: int) -> str | None:
    """A sentence, if many of the people are named but name nobody."""
    share = unasked / people
    if share < _UNASKED_SHARE or unasked < _FEWEST_UNASKED:
        return None
    return f"No total is given, as {words.share(share)} of people seem never to have been asked for their contacts."


def provisos(adopters: Estimate, options: ModelOptions) -> str:
    """Says that a figure is simulated, where no range does, and the assumption that flatters a plan most."""
    return ", by simulation" * (not adopters.lower < adopters.upper) + ", if all agree" * (options.acceptance == 1)


def adopting_anyway(unseeded: float) -> str:
    """A sentence on those who adopt with no seeds, unless that rounds to nobody."""
    return f"Another {words.whole(unseeded)} would adopt anyway." * (unseeded >= 0.5)


def advice_in_doubt(study: Study | None, fitted: FittedHazard | None, *, is_partial: bool) -> str | None:
    """What to do first, where the simulation rests on something unsound."""
    if study and study.warnings:
        return "Resolve the survey's warning before you act."
    if fitted and not fitted.fit.is_contagious:
        return "Run a trial before you pay for this."
    return "Collect the missing contacts before you rely on this." if is_partial else None


def assumed(study: Study | None, reliability: float | None, options: ModelOptions) -> str:
    """The note that states the assumptions which move the answer most."""
    chance = options.acceptance
    if isinstance(chance, str):
        parts = [f"those approached agree with the chance in {chance}"]
    else:
        parts = [f"{'all' if chance == 1 else words.share(chance)} of those approached agree"]
    if options.model in ("threshold", "logit"):
        parts.append(f"{f'{words.share(options.aware)} hear' if options.aware else 'nobody hears'} of it on their own")
    if study and reliability is not None and options.uses_thresholds():
        exactness = "are exact" if reliability == 1 else f"have a reliability of {reliability:g}"
        parts += ["thresholds have their own errors"] * bool(study.has_error.any())
        parts += [f"thresholds {exactness}"] * (not study.has_error.all())
    if options.model == "hazard":
        parts.append("adoption goes on as it has so far")
    elif options.model != "threshold":
        parts.append(f"it spreads by the {options.model} model")
    return f"The simulation assumes that {words.listed(parts)}."


def error_notes(study: Study | None, reliability: float | None) -> Iterator[str]:
    """How the error in imported thresholds was allowed for."""
    if study is None or reliability is None:
        return
    share = float(study.has_error.mean())
    if share:
        yield f"{words.share(share).capitalize()} of thresholds have their own error, which overrides --reliability."
    if share < 1 and reliability < 1:
        yield (
            f"Each simulation draws true thresholds that correlate at {reliability:g} with the imported ones. "
            "Give --reliability if you know how well yours were measured."
        )
