"""What a measured trial found, for the analyses that plan on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench import words
from workbench.data.experiments import experiment_names, outcome_to_measure
from workbench.data.runs import newest_parent
from workbench.data.transactions import Outcome
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl

EXPERIMENTS = "SELECT DISTINCT experiment FROM assignments"


@dataclass(frozen=True)
class TrialResult:
    """One arm's direct effect on the chance of buying."""

    experiment: str
    arm: str
    run_id: int
    # None where the outcome was a column of people.
    outcome: Outcome | None
    control_rate: float
    estimate: float
    lower: float
    upper: float

    @property
    def name(self) -> str:
        """For a sentence."""
        return f"{self.arm!r} in the trial {self.experiment!r}"


def read_trial_result(session: Session, reference: str) -> TrialResult:
    """From the newest measurement of the experiment `NAME`, or of one of its arms as `NAME:ARM`."""
    known = experiment_names(session)
    name, _, arm = (reference, "", "") if reference in known or ":" not in reference else reference.rpartition(":")
    if name not in known:
        raise DataError(f"--experiment: {describe_unknown('experiment', name, known)}")
    run = newest_parent(session, "experiment", name)
    if run is None or run.command != "experiment measure":
        raise DataError(f"The trial {name!r} has not been measured. Run `workbench experiment measure` on it first.")
    if session.rows("FROM results.experiment_checks WHERE run_id = ? AND NOT has_passed", [run.run_id]):
        raise DataError(f"The trial {name!r} failed a check in run {run.run_id}, so nothing can be planned on it.")
    effects = {
        row[0]: row[1:]
        for row in session.rows(
            """SELECT arm, estimate, lower, upper FROM results.experiment_effects
            WHERE run_id = ? AND effect = 'direct' AND isfinite(lower) ORDER BY arm""",
            [run.run_id],
        )
    }
    rates = dict(session.rows("SELECT arm, mean FROM results.experiment_arms WHERE run_id = ?", [run.run_id]))
    measured, _ = outcome_to_measure(session, name, run.parameters)
    if not effects or "spending" in measured or not all(0 <= rate <= 1 for rate in rates.values()):
        raise DataError(
            f"Run {run.run_id} does not give the effect of {name!r} on the chance of buying. "
            "Measure it again with --item or --category, and without --spending."
        )
    if not arm and len(effects) > 1:
        raise UsageError(
            f"The trial {name!r} has the arms {words.listed([repr(each) for each in effects])}. "
            f"Name one, as in --experiment {name}:{next(iter(effects))}."
        )
    if (arm := arm or next(iter(effects))) not in effects:
        raise DataError(f"--experiment: {describe_unknown('treated arm', arm, effects)}")
    outcome = None if "outcome" in measured else Outcome(measured.get("item", ()), measured.get("category"))
    return TrialResult(name, arm, run.run_id, outcome, rates[run.parameters["control"]], *effects[arm])


def read_personal_effects(session: Session, trial: TrialResult) -> pl.DataFrame:
    """person_id, and the `effect` on each who took part. It is null unless ranking by it beat treating everyone."""
    return session.frame(
        """SELECT person_id, effect FROM store.assignments
        LEFT JOIN (
            SELECT person_id, effect FROM results.experiment_people WHERE run_id = ? AND arm = ? AND beats_everyone
        ) USING (person_id)
        WHERE experiment = ?""",
        [trial.run_id, trial.arm, trial.experiment],
    )
