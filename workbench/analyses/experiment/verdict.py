"""The verdicts, findings and notes of `experiment design` and `experiment measure`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.experiment.declaration import ONE_LOOK, DesignOptions, MeasureOptions
from workbench.analyses.experiment.read import Look
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.stats.treatment_effects import Effect
from workbench.store.quoting import literal
from workbench.words import amount, whole

_FAILURES = {
    "arm_sizes": "The arms' sizes differ from the design",
    "balance": "The arms differed before the start",
    "attrition": "More outcomes are missing in one arm than another",
}


def design_verdict(
    design: pl.DataFrame,
    effect: float,
    usual: float,
    is_rate: bool,
    basis: str,
    options: DesignOptions,
    is_one_look: bool,
) -> tuple[str, list[str]]:
    """What was drawn and what it can detect, and then the notes."""
    arms = [f"{people:,} to {arm}" for arm, people in design.select("arm", "people").rows()]
    drawn = words.listed(arms) if len(arms) < 4 else f"{words.people(int(design['people'].sum()))} to {len(arms)} arms"
    spell = words.percent if is_rate else amount
    reach = f"It can detect a rise from {spell(usual)} to {spell(usual + effect)} four times in five."
    if is_rate and usual + effect > 1:
        reach = "It is too small to detect any rise reliably."
    action = "Drop --dry-run to store it." if options.dry_run else "Reach people only as their arm says."
    notes = [f"That assumes that {basis}."]
    if not is_one_look:
        notes.append(
            "With no end fixed, the trial may be looked at every week, and so needs stronger evidence each time. "
            "With --until it could detect an effect about a quarter smaller."
        )
    if not options.dry_run:
        notes.append(f"The arms are in the view assignments, where experiment = {literal(options.name)}.")
    verb = "would assign" if options.dry_run else "assigns"
    return f"The trial {options.name} {verb} {drawn}. {reach} {action}", notes


@dataclass(frozen=True)
class Reading:
    """Puts a measured trial into words. The verdict is about the arm that added the most per person."""

    name: str
    tables: Mapping[str, pl.DataFrame]
    look: Look
    options: MeasureOptions
    is_rate: bool
    direct: Mapping[str, Effect]

    @cached_property
    def _best(self) -> str:
        rows = self.tables["effects"].filter(effect=self._kind)
        return str(rows["arm"][rows["estimate"].fill_nan(-math.inf).round(12).arg_max() or 0])

    @property
    def _kind(self) -> str:
        """The effect that the verdict is about: spillover where nobody measured was treated, and otherwise direct."""
        return str(self.tables["effects"]["effect"][0])

    def _row(self, table: str, arm: str, **where: str) -> dict[str, Any] | None:
        rows = self.tables[table].filter(arm=arm, **where).rows(named=True) if table in self.tables else []
        return rows[0] if rows else None

    def _estimate(self, row: Mapping[str, Any] | None, column: str) -> Estimate:
        return replace(Estimate.of(row, column) if row else Estimate(math.nan), level=1 - self.look.alpha)

    def _conclusion(self, arm: str, effect: str) -> Conclusion | None:
        """None at an interim look. A trial that failed a check shows nothing."""
        row = self._row("effects", arm, effect=effect)
        if self.look.awaited:
            return None
        if not row or not row["p_value"] < self.look.alpha or self.failed_checks():
            return "not_shown"
        return self._estimate(row, "estimate").against(0)

    def _added(self, arm: str) -> Estimate:
        return self._estimate(self._row("arms", arm), "added")

    def _profit(self, arm: str) -> Estimate | None:
        if (cost := self.options.cost) is None:
            return None
        people, revenue = self._people(arm), 1 if self.options.revenue is None else self.options.revenue
        return self._added(arm).mapped(lambda added: added * revenue - people * cost)

    def _people(self, arm: str) -> int:
        return int(self.tables["arms"].filter(arm=arm)["people"].item())

    @property
    def _unit(self) -> str:
        """What is added, as in `12 buyers of tea`."""
        options = self.options
        if options.outcome is not None:
            return f" people with {options.outcome}" if self.is_rate else f" to {options.outcome}"
        what = options.category or (words.listed(options.item, "or") if len(options.item) < 3 else "these items")
        return (" in sales" if options.spending else " buyers") + (f" of {what}" if what else "")

    def _spelled(self, added: Estimate, unit: str = "", *, is_first: bool = False) -> str:
        return added.spelled(whole if self.is_rate else amount, unit, is_first=is_first, null=0)

    def verdict(self) -> str:
        """What the best arm added, and what to do."""
        if self._kind == "spillover":
            return " ".join([self._spillover_note(self._best), *self.failed_checks()])
        arm, conclusion = self._best, self._conclusion(self._best, "direct")
        added, subject = self._added(arm), f"{arm} in {self.name}"
        total = f"{self._spelled(added, self._unit, is_first=True)} among {words.people(self._people(arm))}"
        if failed := self.failed_checks():
            return f"Do not act on {self.name} yet. {failed[0]} As it stands, {arm} added {total}."
        if conclusion is None:
            return f"This is an interim look: so far {subject} has added {total}. Judge it on {self.look.awaited}."
        if conclusion == "hurts":
            return f"The arm {subject} did harm: it added {total}. Stop it."
        if conclusion == "not_shown":
            missed = self.direct[arm].detectable(self.look.alpha) * self._people(arm)
            return (
                f"The arm {subject} is not shown to help: it added {total}. The trial could have missed a gain of up "
                f"to {self._spelled(Estimate(missed))}, so test more people before you decide."
            )
        return f"The arm {subject} added {total}{self._spillover_clause(arm)}. {self._action(arm)}"

    def _spillover_clause(self, arm: str) -> str:
        if self._conclusion(arm, "spillover") not in ("helps", "hurts"):
            return ""
        spilled = float(self.tables["arms"].filter(arm=arm)["added_by_spillover"].item())
        size = self._spelled(Estimate(abs(spilled)))
        change = f"about {size} more" if spilled > 0 else f"lost about {size}"
        return f", and {change} through contacts, which that comparison misses"

    def _action(self, arm: str) -> str:
        if (profit := self._profit(arm)) is None:
            return "Repeat it if that is worth its cost."
        earned = profit.spelled(amount, null=0)
        return {
            "helps": f"It made a profit of {earned}, so repeat it.",
            "not_shown": f"Its profit of {earned} is not shown to be above zero.",
            "hurts": f"It did not pay: its profit was {earned}.",
        }[profit.against(0)]

    def failed_checks(self) -> list[str]:
        """A sentence for each kind that failed."""
        failed = self.tables["checks"].filter(~pl.col("has_passed"))["check_name"].unique(maintain_order=True)
        return [f"{_FAILURES[name]}." for name in failed]

    def findings(self) -> Iterator[Finding]:
        """Of the best arm: its total, its effect per person, and its profit, spillover and ranking where known."""
        arm, control = self._best, self.options.control
        conclusion = self._conclusion(arm, "direct")
        if self._kind == "direct":
            yield self._added(arm).finding("added", "measured", control, conclusion)
        for effect in ("direct", "spillover"):
            if row := self._row("effects", arm, effect=effect):
                yield self._estimate(row, "estimate").finding(
                    effect, "measured", control, self._conclusion(arm, effect)
                )
        is_final = conclusion is not None and not self.failed_checks()
        if self._kind == "direct" and (profit := self._profit(arm)):
            yield profit.finding("profit", "measured", control, profit.against(0) if is_final else None)
        if row := self._row("rankings", arm, ranking="effect"):
            gain = self._estimate(row, "gain")
            yield gain.finding("ranking_gain", "predicted", "treating everyone", gain.against(0) if is_final else None)

    def notes(self, left_out: int, *, has_chances: bool) -> Iterator[str]:
        """The other arms, spillover, rankings, and what the figures rest on."""
        for arm in self.direct:
            if arm != self._best and self._kind == "direct":
                doubt = ", which is not shown to help" * (self._conclusion(arm, "direct") == "not_shown")
                yield f"The arm {arm} added {self._spelled(self._added(arm))} among {self._people(arm):,}{doubt}."
            if self._row("effects", arm, effect="spillover") and (arm, self._kind) != (self._best, "spillover"):
                yield self._spillover_note(arm)
            if row := self._row("rankings", arm, ranking="effect"):
                yield self._ranking_note(arm, row)
        if left_out:
            yield f"The comparison leaves out {words.people(left_out)} in blocks that lack one of its arms."
        if missing := int(self.tables["checks"].filter(check_name="attrition")["observed"].sum()):
            yield f"The outcome is missing for {words.people(missing)}, who are left out."
        if not has_chances:
            yield "The assignments give no probabilities, so the arms' sizes could not be checked."
        if self.look.alpha != ONE_LOOK and not self.look.awaited:
            yield "The end was not fixed beforehand, so the intervals are wider, and hold however often you look."
        if self.look.until:
            yield f"Outcomes count until {self.look.until}."

    def _per_person(self, estimate: Estimate) -> str:
        if self.is_rate:
            return estimate.mapped(lambda rate: 100 * rate).spelled(amount, " points", null=0)
        return estimate.spelled(amount, null=0)

    def _spillover_note(self, arm: str) -> str:
        row = self.tables["effects"].filter(arm=arm, effect="spillover").row(0, named=True)
        if math.isnan(row["estimate"]):
            return f"Spillover from {arm} cannot be measured: contacts were always in the same arm."
        is_shown = self._conclusion(arm, "spillover") in ("helps", "hurts")
        return (
            f"Spillover from {arm} in {self.name} is {'shown' if is_shown else 'not shown'}: having all contacts in "
            f"that arm, against none, adds {self._per_person(self._estimate(row, 'estimate'))} per person "
            f"({words.p_value(row['p_value'])})."
        )

    def _ranking_note(self, arm: str, row: Mapping[str, Any]) -> str:
        rival = self.tables["rankings"].filter(arm=arm, ranking="outcome").row(0, named=True)
        top, by_outcome, everyone = (
            self._per_person(Estimate(each))
            for each in (row["estimate"], rival["estimate"], row["estimate"] - row["gain"])
        )
        outcome = "beats" if row["lower"] > 0 else "is not shown to beat"
        return (
            f"For {arm}, choosing people by their estimated effect {outcome} treating everyone: the better half gains "
            f"{top} each, against {everyone} for all, and {by_outcome} for the half likeliest to respond."
        ) + " That simpler ranking does beat treating everyone." * bool(rival["lower"] > 0 >= row["lower"])

    def chart(self) -> Chart:
        """Every effect with its interval."""
        rows = self.tables["effects"].drop_nans("estimate")
        labels = [arm if effect == "direct" else f"{arm}, through contacts" for arm, effect in rows[:, :2].rows()]
        series = Series("effect", labels, rows["estimate"], rows["lower"], rows["upper"])
        title = f"What {self.name} added per person"
        return Chart(title, "bar", "arm", "added outcome", (series,), 0, self.options.control)
