"""Lets each signal flag the validation period's new items, and scores it."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from workbench.analyses.discover.groups import Groups, top_count
from workbench.analyses.discover.model import Evidence, Features, TraitCoding, forecast
from workbench.analyses.discover.read import Inputs, Trial, instant
from workbench.stats.arrays import Flags, Integers, random_stream
from workbench.stats.classification import flag_scores, fold_difference
from workbench.stats.hypothesis_tests import stratified_p_value


class Validation:
    """One trial on one segment. Flags have a row for each window, and a column for each item."""

    def __init__(self, inputs: Inputs, groups: Groups, windows: Sequence[int]) -> None:
        self.windows = np.array(sorted(set(windows)))
        self.groups, trial = groups, groups.trial
        launches, outcome = inputs.launches, trial.outcome
        in_segment = launches.items["segment"].to_numpy() == groups.segment
        self.rows = np.flatnonzero(in_segment & outcome.is_new & (outcome.customers >= self.windows[0]))
        self.past_rows = np.flatnonzero(in_segment & trial.training.judged.is_new)
        self.is_success, self.cohort = outcome.is_success[self.rows], outcome.cohort[self.rows]
        customers = outcome.customers[self.rows]
        self.reached = customers >= self.windows[:, None]
        self._multiples = np.zeros(self.reached.shape)
        for multiples, reached in zip(self._multiples, self.reached, strict=True):
            cohort, counts = self.cohort[reached], customers[reached]
            multiples[reached] = counts * np.bincount(cohort)[cohort] / np.bincount(cohort, counts)[cohort]

        self.flags: dict[str, Flags] = {}
        buyers = launches.buyers[self.rows]
        for group, members in self.groups.members.items():
            is_member = np.zeros(len(inputs.person_ids) + 1, bool)
            is_member[members] = True
            has_member = np.logical_or.accumulate(is_member[buyers], axis=1)
            self.flags[group] = has_member.T[self.windows - 1] & self.reached
        self._flag_by_pace_and_model(inputs, trial)

    def _flag_by_pace_and_model(self, inputs: Inputs, trial: Trial) -> None:
        training = trial.training
        past, new = (
            Features(inputs.launches, rows, self.groups.records, training, trial.settings)
            for rows in (self.past_rows, self.rows)
        )
        coding = TraitCoding(past.traits)
        past_traits, new_traits = coding.code(past.traits), coding.code(new.traits)
        self.flags["pace"], self.flags["model"] = np.zeros((2, *self.reached.shape), bool)
        fitted = None
        for place, window in enumerate(self.windows.tolist()):
            reached = self.reached[place]
            items, pace = np.flatnonzero(reached), new.waits[reached, window - 1]
            count = self.flags["discoverers"][place].sum() or top_count(len(items), trial.settings.success_percent)
            order: Integers = np.argsort(pace, kind="stable")
            self.flags["pace"][place, items[order[:count]]] = True
            known = np.flatnonzero(past.times[:, window - 1] < instant(training.end))
            was_success = training.judged.is_success[self.past_rows[known]]
            if was_success.any() and not was_success.all():
                fitted = forecast(
                    Evidence(past.waits[known, window - 1], past.buyers(known, window), past_traits[known]),
                    was_success,
                    coding,
                    Evidence(pace, new.buyers(items, window), new_traits[reached]),
                    fitted,
                )
                order = order[np.argsort(-fitted.logits[order], kind="stable")]
            self.flags["model"][place, items[order[:count]]] = True

    def scores(self) -> pl.DataFrame:
        """Each signal's scores in each window."""
        return pl.concat(self._score(flags, signal=signal) for signal, flags in self.flags.items())

    def pairs(self) -> pl.DataFrame:
        """The same, where two groups must both flag an item."""
        return pl.concat(
            self._score(self.flags[one] & self.flags[other], signal=one, other_signal=other)
            for one, other in combinations(self.groups.members, 2)
        )

    def comparison(self, windows: Sequence[int], seed: int) -> pl.DataFrame:
        """The folds of the model and the discoverers, less that of pace."""
        rows = []
        for signal in ("model", "discoverers"):
            for window in windows:
                place = np.searchsorted(self.windows, window)
                reached = self.reached[place]
                one, other = self.flags[signal][place, reached], self.flags["pace"][place, reached]
                random = random_stream(seed, "against pace", signal, window)
                rows.append((signal, window, *fold_difference(one, other, self.is_success[reached], random)))
        return pl.DataFrame(rows, ["signal", "earliest", "difference", "lower", "upper"], orient="row")

    def p_values(self, window: int) -> dict[str, float]:
        """Within cohorts, so that a group gains nothing by favouring a category or month where success is easy."""
        place = int(np.searchsorted(self.windows, window))
        reached = self.reached[place]
        return {
            group: stratified_p_value(self.flags[group][place, reached], self.is_success[reached], self.cohort[reached])
            for group in self.groups.members
        }

    def _score(self, flags: Flags, **names: str) -> pl.DataFrame:
        counts = {
            "items": self.reached.sum(axis=1),
            "successes": (self.reached & self.is_success).sum(axis=1),
            "flagged": flags.sum(axis=1),
            "hits": (flags & self.is_success).sum(axis=1),
        }
        customer_fold = (self._multiples * flags).sum(axis=1) / np.where(counts["flagged"], counts["flagged"], np.nan)
        columns = {"earliest": self.windows, **counts, **flag_scores(**counts), "customer_fold": customer_fold}
        return pl.DataFrame({**{name: [value] * len(self.windows) for name, value in names.items()}, **columns})
