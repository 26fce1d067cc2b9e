"""With `--experiment`: the list by what reaching someone adds, and the profit from that alone."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.target.declaration import Options
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.data import Session
from workbench.data.transactions import Outcome
from workbench.data.trial_results import TrialResult, read_personal_effects, read_trial_result
from workbench.errors import UsageError


@dataclass(frozen=True)
class Uplift:
    """A trial's average effect, and its estimate for each person who took part."""

    trial: TrialResult
    effects: pl.DataFrame

    @property
    def is_personal(self) -> bool:
        """Whether ranking by each person's effect beat treating everyone."""
        return self.effects["effect"].count() > 0

    def ranked(self, people: pl.DataFrame) -> pl.DataFrame:
        """The list with `added`, the most first. Without an estimate of their own, people get the average."""
        joined = people.drop("rank").join(self.effects, "person_id", "left", maintain_order="left")
        added = joined.with_columns(added=pl.col("effect").fill_null(self.trial.estimate)).drop("effect")
        return added.sort("added", descending=True, maintain_order=True).with_row_index("rank", 1)

    def added_by(self, top: pl.DataFrame) -> Estimate:
        """The adopters that reaching these people adds.

        The interval is the trial's. For k of its n people, chosen by their own effects, it is √(n / k) as wide.
        """
        total, margin = float(top["added"].sum()), (self.trial.upper - self.trial.lower) / 2 * top.height
        if self.is_personal and top.height:
            margin *= np.sqrt(max(self.effects.height / top.height, 1))
        return Estimate(total, total - margin, total + margin)


def read_uplift(session: Session, reference: str, outcome: Outcome) -> Uplift:
    """Refuses a trial that was measured on other items than the list's."""
    trial = read_trial_result(session, reference)
    if trial.outcome not in (None, Outcome(tuple(sorted(outcome.items)), outcome.category)):
        raise UsageError(
            f"Run {trial.run_id} measured {trial.experiment!r} on other items than this list is for. "
            "Give both commands the same --item or --category."
        )
    return Uplift(trial, read_personal_effects(session, trial))


def conclude(uplift: Uplift, people: pl.DataFrame, options: Options) -> tuple[Verdict, Finding, list[str]]:
    """The verdict on the ranked list, its finding, and notes."""
    trial, revenue, cost = uplift.trial, options.revenue, options.cost
    if revenue is None or cost is None:
        top = people.head(int(np.ceil(round(options.share * people.height, 6))))
        name, gain, outcome = "added_adopters", uplift.added_by(top), "add"
    else:
        top = people.filter(pl.col("added") * revenue > cost)
        gain = uplift.added_by(top).mapped(lambda added: added * revenue - top.height * cost)
        name, outcome = "added_profit", "earn"
    source = f"By the effect of {trial.name}"
    if top.is_empty():
        answer, advice = f"{source}, reaching nobody adds enough to repay the cost.", "Do not run this campaign."
    else:
        spelled = gain.spelled(
            words.amount, words.unit(gain.value, "buyer") * (outcome == "add"), is_first=True, null=0
        )
        answer = f"{source}, reaching the first {words.people(top.height)} should {outcome} {spelled}"
        if gain.lower > 0:
            answer, advice = f"{answer}, beyond what they would buy anyway.", "Reach those people, from the list's top."
        else:
            answer, advice = (
                f"{answer}, so it is not shown to be worth it.",
                "Run a larger trial before you spend more.",
            )
    notes = [
        "The list is in the order of each person's estimated effect, which beat treating everyone in the trial."
        if uplift.is_personal
        else "The trial does not show who responds most, so all get its average effect, and the scores break the tie."
    ]
    if outside := top.join(uplift.effects, "person_id", "anti").height:
        notes.append(f"Of those reached, {outside:,} were not in the trial, and may respond differently.")
    return within_limit([answer], advice), gain.finding(name, "predicted", "reaching nobody", gain.against(0)), notes
