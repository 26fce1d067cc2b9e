"""The verdicts, findings and notes of `experiment design` and `experiment measure`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.experiment.declaration import ONE_LOOK, DesignOptions, MeasureOptions
from workbench.analyses.experiment.read import Look
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.stats.treatment_effects import Effect
from workbench.store.quoting import literal
from workbench.words import amount, whole

_FAILURES = {
    "arm_sizes": "The groups' sizes differ from the design",
    "balance": "The groups differed before the start",
    "attrition": "More outcomes are missing in one group than another",
}
_RANKINGS = {"effect": "their modelled effect", "outcome": "how likely they are to respond", "trait": "a single trait"}


def design_verdict(
    design: pl.DataFrame,
    effect: float,
    usual: float,
    is_rate: bool,
    basis: str,
    options: DesignOptions,
    is_one_look: bool,
) -> tuple[Verdict, list[str]]:
    """What was drawn and what it can detect, and then the notes."""
    arms = [f"{people:,} to {arm}" for arm, people in design.select("arm", "people").rows()]
    everyone = f"{words.people(int(design['people'].sum()))} to {len(arms)} groups"
    verb, trial = "would assign" if options.dry_run else "assigns", f"The trial {words.named(options.name)}"
    drawn = (f"It {verb} {words.listed(arms)}.",) * (len(arms) < 4) + (f"It {verb} {everyone}.",)
    spell = words.percent if is_rate else amount
    reach = f"{trial} has four chances in five of detecting a rise from {spell(usual)} to {spell(usual + effect)}."
    action = "Reach people only as their group says."
    if options.dry_run:
        action = "If you expect a rise that large, drop --dry-run to store it."
    if is_rate and usual + effect > 1:
        reach, action = f"{trial} is too small to detect any rise reliably.", "Add people before you start."
    notes = [f"That assumes that {basis}."]
    if not design["clusters"].has_nulls():
        counts = [f"{count:,} to {arm}" for arm, count in design.select("arm", "clusters").rows()]
        notes.append(f"People are assigned in whole clusters, by {options.cluster}: {words.listed(counts)}.")
    if not is_one_look:
        notes.append(
            "With no end fixed, the trial may be looked at every week, and so needs stronger evidence each time. "
            "With --until it could detect an effect about a quarter smaller."
        )
    if not options.dry_run:
        notes.append(
            f"To see who is in which group, query `FROM assignments WHERE experiment = {literal(options.name)}`."
        )
    return within_limit([reach, drawn], action), notes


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

    def _row(self, table: str, arm: str, **where: object) -> dict[str, Any] | None:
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

    def _unit(self, added: float) -> str:
        """What is added, as in `12 buyers of tea`."""
        options = self.options
        if options.outcome is not None:
            return f"{words.unit(added, 'case')} of “{options.outcome}”" if self.is_rate else f" in “{options.outcome}”"
        items = words.listed([*map(words.named, options.item)], "or") if len(options.item) < 3 else "these items"
        what = words.named(options.category) if options.category else items
        return (" in sales" if options.spending else words.unit(added, "buyer")) + (f" of {what}" if what else "")

    def _spelled(self, added: Estimate, unit: str = "", *, is_first: bool = False) -> str:
        return added.spelled(whole if self.is_rate else amount, unit, is_first=is_first, null=0)

    def _total(self, arm: str) -> tuple[str, str]:
        """What an arm added, as a sentence in two lengths."""
        added, conclusion = self._added(arm), self._conclusion(arm, "direct")
        verb = {"helps": "added", "hurts": "lost"}.get(conclusion or "", "made a difference of")
        added = added.negated() if conclusion == "hurts" else added
        group = f"Among the {words.people(self._people(arm))} assigned to {words.named(arm)}"
        return (
            f"{group}, it {verb} {self._spelled(added, self._unit(added.value), is_first=True)}.",
            f"In the group {words.named(arm)}, it {verb} {self._spelled(added, is_first=True)}.",
        )

    def verdict(self) -> Verdict:
        """Whether the campaign worked, what its best arm added, and what to do."""
        arm, name, outcome = self._best, words.named(self.name), self.options.outcome
        conclusion = self._conclusion(arm, self._kind)
        figure = self._spillover_note(arm) if self._kind == "spillover" else self._total(arm)
        if failed := self.failed_checks():
            distrust = f"The trial {name} cannot be trusted yet."
            return within_limit([distrust, failed[0], figure], "Find the cause before you act on it.")
        if conclusion is None:
            early = f"It is too early to judge {name}."
            return within_limit([early, figure], f"Wait, and measure it again on {self.look.awaited}.")
        if self._kind == "spillover":
            advice = "Count that when you judge the campaign."
            return within_limit([figure], "Do not count on it yet." if conclusion == "not_shown" else advice)
        if conclusion == "not_shown":
            unclear = f"The campaign {name} is not shown to {f'change “{outcome}”' if outcome else 'work'}."
            missed = self.direct[arm].detectable(self.look.alpha) * self._people(arm)
            advice = f"Test more people before you decide: a gain of {self._spelled(Estimate(missed))} could be missed."
            return within_limit([unclear, figure], advice)
        # More of a column need not be better, so its verdict gives only the direction.
        if conclusion == "hurts" and outcome:
            return within_limit([f"The campaign {name} lowered “{outcome}”.", figure], "Stop it, unless you want that.")
        if conclusion == "hurts":
            return within_limit([f"The campaign {name} did harm.", figure], "Stop it.")
        return self._success(arm, f"The campaign {name} {f'raised “{outcome}”' if outcome else 'worked'}")

    def _success(self, arm: str, opening: str) -> Verdict:
        profit, spillover = self._profit(arm), self._conclusion(arm, "spillover")
        pays = profit.against(0) if profit else None
        opening += {"helps": ", and paid.", "not_shown": ", but may not have paid.", "hurts": ", but did not pay."}.get(
            pays or "", "."
        )
        advice = {
            "helps": "Repeat it.",
            "not_shown": "Cut its cost, or test more people.",
            "hurts": "Repeat it only at a lower cost.",
        }.get(pays or "", "Repeat it if that is worth its cost.")
        earned = through_contacts = ""
        if profit and pays == "hurts":
            earned = f"The loss was {profit.negated().spelled(amount, null=0)}."
        elif profit:
            earned = f"The profit was {profit.spelled(amount, null=0)}."
        if spillover in ("helps", "hurts"):
            spilled = float(self.tables["arms"].filter(arm=arm)["added_by_spillover"].item())
            size = self._spelled(Estimate(abs(spilled)), self._unit(spilled).partition(" of ")[0])
            through_contacts = f"It also {'added' if spilled > 0 else 'lost'} about {size} through contacts."
            if spilled <= 0:
                advice = "Weigh the loss through contacts before you repeat it."
            elif pays in ("not_shown", "hurts"):
                advice = "Count the gain through contacts before you drop it."
        return within_limit([opening, self._total(arm), earned, through_contacts], advice)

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
        if row := self._row("rankings", arm, is_chosen=True):
            gain = self._estimate(row, "gain")
            yield gain.finding("ranking_gain", "predicted", "treating everyone", gain.against(0) if is_final else None)

    def notes(self, left_out: int, *, has_chances: bool) -> Iterator[str]:
        """The other arms, spillover, rankings, and what the figures rest on."""
        for arm in self.direct:
            if arm != self._best and self._kind == "direct":
                doubt = ", which is not shown to help" * (self._conclusion(arm, "direct") == "not_shown")
                added = self._spelled(self._added(arm))
                yield f"Among the {words.people(self._people(arm))} assigned to {arm}, it added {added}{doubt}."
            if self._row("effects", arm, effect="spillover") and (arm, self._kind) != (self._best, "spillover"):
                yield self._spillover_note(arm)
            if row := self._row("rankings", arm, is_chosen=True):
                yield self._ranking_note(arm, row)
        if left_out:
            yield f"The comparison leaves out {words.people(left_out)} in blocks that lack one of its groups."
        if missing := int(self.tables["checks"].filter(check_name="attrition")["observed"].sum()):
            yield f"The outcome is missing for {words.people(missing)}, who are left out."
        if not has_chances:
            yield "The assignments give no probabilities, so the groups' sizes could not be checked."
        if self.look.is_other_outcome:
            yield "The design named another outcome, so the intervals are wider, and hold however many you try."
        elif self.look.alpha != ONE_LOOK and not self.look.awaited:
            yield "The end was not fixed beforehand, so the intervals are wider, and hold however often you look."
        if self.look.until:
            yield f"Outcomes count until {self.look.until}."

    def _per_person(self, estimate: Estimate) -> str:
        if self.is_rate:
            return estimate.mapped(lambda rate: 100 * rate).spelled(amount, " percentage points", null=0)
        return estimate.spelled(amount, null=0)

    def _spillover_note(self, arm: str) -> str:
        row = self.tables["effects"].filter(arm=arm, effect="spillover").row(0, named=True)
        if math.isnan(row["estimate"]):
            return f"The effect of {arm} in {self.name} on contacts cannot be measured: they always shared a group."
        is_shown = self._conclusion(arm, "spillover") in ("helps", "hurts")
        return (
            f"In {self.name}, {arm} {'carried' if is_shown else 'is not shown to carry'} over to people's contacts: "
            f"having all of one's contacts in that group, against none, made a difference of "
            f"{self._per_person(self._estimate(row, 'estimate'))} per person."
        )

    def _ranking_note(self, arm: str, row: Mapping[str, Any]) -> str:
        top, everyone = (self._per_person(Estimate(each)) for each in (row["estimate"], row["estimate"] - row["gain"]))
        outcome = "beats" if row["lower"] > 0 else "is not shown to beat"
        return (
            f"For {arm}, choosing people by {_RANKINGS[row['ranking']]} {outcome} treating everyone: the better half "
            f"gains {top} each, against {everyone} for all. It was the best of three ways to choose."
        )
