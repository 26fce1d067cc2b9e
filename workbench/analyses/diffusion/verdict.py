"""The verdict, findings and notes of `workbench diffusion`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from workbench import words
from workbench.analyses.diffusion.history import History
from workbench.analyses.diffusion.model import Model
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.stats.intervals import normal_margin


@dataclass(frozen=True)
class Effect:
    """β without and with the controls, and the exposure at which it is put into words."""

    raw: Estimate
    alike: Estimate
    exposure: float

    @classmethod
    def of(cls, models: dict[str, Model]) -> "Effect":
        """From the fit under each control."""
        raw, alike = models["raw"], models["likeness"]
        return cls(raw.estimate("share"), alike.estimate("share"), raw.panel.typical_exposure)

    @property
    def is_residue(self) -> bool:
        """Whether what remains is under a quarter of the raw β, or under both half of it and 1.

        The control is not perfect. Simulated likeness alone often left that much, with an interval above 0.
        """
        return self.alike.value < max(self.raw.value / 4, min(self.raw.value / 2, 1))

    @property
    def conclusion(self) -> Conclusion:
        """A negative β is no finding, since the control overshoots where groups are sharply divided."""
        return "helps" if self.alike.lower > 0 and not self.is_residue else "not_shown"

    def odds_ratio(self, effect: Estimate) -> Estimate:
        """e^(β·s): the odds at the typical exposure s, against none."""
        return effect.mapped(lambda value: math.exp(min(value * self.exposure, 30)))


def verdict(effect: Effect, history: History) -> str:
    """The answer, how much likelier exposed people were, what remains of that, and what to do."""
    raw = words.multiple(effect.odds_ratio(effect.raw).value)
    alike = effect.odds_ratio(effect.alike).spelled(words.multiple, "×", is_first=True, null=1)
    figures = f"Once contacts had adopted, people's odds of adopting were {raw}× as high; among people who are alike, "
    if effect.conclusion == "helps":
        return (
            f"The spread of {history.subject} is consistent with contagion. {figures}{alike}. "
            "Plan with `workbench seed --diffusion-run`, and confirm with an experiment."
        )
    remark = ", which likeness can leave behind" if effect.alike.lower > 0 else ""
    return (
        f"Contagion is not shown for {history.subject}. {figures}{alike}{remark}. "
        "Run an experiment before paying for word of mouth."
    )


def findings(effect: Effect, self_reliance: Estimate, tables: dict[str, pl.DataFrame]) -> list[Finding]:
    """The odds ratios, β itself, what `viral` takes from the fit, and the backtest's count."""
    unexposed = "no adopting contacts"
    found = [
        effect.odds_ratio(effect.alike).finding(
            "odds_ratio", "measured", f"alike, with {unexposed}", effect.conclusion
        ),
        effect.odds_ratio(effect.raw).finding("raw_odds_ratio", "measured", unexposed),
        effect.alike.finding("contagion", "measured", f"alike, with {unexposed}"),
        self_reliance.finding("self_reliance", "simulated"),
    ]
    if "backtest" in tables:
        row = tables["backtest"].row(0, named=True)
        forecast = Estimate.of(row, "predicted", "range of runs")
        found.append(forecast.finding("backtest_adopters", "predicted", f"the actual {row['actual']:,}"))
    return found


def warnings(history: History) -> list[str]:
    """Adopters who were left out, where they are so many that the ids may not match."""
    inside, outside = int((history.adopted < history.periods.count).sum()), sum(history.outsiders)
    return [_outsiders(outside)] if outside > inside else []


def _outsiders(count: int) -> str:
    return (
        f"This leaves out {words.counted(count, 'adoption')} by people in neither the network nor an import of people. "
        "Nobody like them is known who did not adopt."
    )


def notes(effect: Effect, model: Model, tables: dict[str, pl.DataFrame]) -> list[str]:
    """What the figures rest on, the tests on later periods, and caveats."""
    history, items = model.panel.history, tables["items"]
    periods = history.periods
    said = [
        f"The odds are for {words.percent(effect.exposure)} of a person's contacts, the mean where any had adopted. "
        f"They rest on {items['adoptions'].sum():,} adoptions among {words.people(len(history.person_ids))}, "
        f"by {periods.length} from {periods.first_day} until {periods.start(periods.count)}."
    ]
    if effect.conclusion == "helps":
        said.append("Friends may share a cause that others near them lack. No record of adoptions can rule that out.")
    elif effect.raw.lower > 0 and effect.alike.upper > effect.raw.value:
        said.append("The data is too thin to tell likeness from contagion: the whole effect may yet be real.")
    if "backtest" in tables:
        said += _backtest_notes(tables["backtest"])
        said += _shape_notes(tables["shapes"]) if effect.conclusion == "helps" else []
    else:
        said.append("Too few adopted before or within the last --horizon periods for a backtest or a test of shapes.")
    unbounded = [term for term, flag in zip(model.terms, model.fit.is_unbounded, strict=True) if flag]
    if traits := sorted({term[0] for term in unbounded if isinstance(term, tuple)}):
        said.append(f"Some values of {words.listed(traits)} settle adoption alone, so those people add no evidence.")
    if not model.panel.has_exact_likeness:
        said.append("The network is large, so the likeness control has only the first of its two shares.")
    if outsiders := sum(history.outsiders):
        said.append(_outsiders(outsiders))
    return [*said, *history.notes]


def _backtest_notes(backtest: pl.DataFrame) -> Iterator[str]:
    rows = {row["model"]: row for row in backtest.fill_nan(None).rows(named=True)}
    network = rows["network"]
    rivals = {
        "no_network": "without the network",
        "bass": "by Bass's curve",
        "last_period": "at the last period's rate",
    }
    others = [
        f"{rows[name]['predicted']:,.0f} {how}" for name, how in rivals.items() if rows[name]["predicted"] is not None
    ]
    forecast = Estimate.of(network, "predicted", "range of runs").spelled(words.whole, is_first=True)
    yield (
        f"From {network['cut_off']} on there were {network['actual']:,} adoptions. The model forecast {forecast}, "
        f"against {words.listed(others)}."
    )
    if network["auc"] is not None:
        yield (
            f"It told who would adopt with an AUC of {network['auc']:.2f}, against {rows['no_network']['auc']:.2f} "
            f"without the network, {rows['exposure']['auc']:.2f} by exposure alone and "
            f"{rows['contacts']['auc']:.2f} by the number of contacts."
            + " So a plain sort made the better list."
            * (max(rows[name]["auc"] for name in ("exposure", "contacts")) > network["auc"])
        )


def _shape_notes(shapes: pl.DataFrame) -> Iterator[str]:
    """Complex contagion is claimed where the second contact adds clearly more than the first."""
    first, second = (shapes.row(by_predicate=pl.col("term") == f"at_least_{n}", named=True) for n in ("one", "two"))
    # The two estimates are negatively correlated, and the sum of their errors bounds that of their difference.
    margin = normal_margin() * (first["standard_error"] + second["standard_error"])
    if math.isnan(margin):
        return
    if second["estimate"] - first["estimate"] > margin:
        kind = "That points to complex contagion: people wait for a second contact"
    elif first["lower"] > 0:
        kind = "One contact is enough to matter, as in simple contagion"
    else:
        kind = "That cannot tell simple from complex contagion"
    one, two = (words.multiple(math.exp(min(row["estimate"], 30))) for row in (first, second))
    best = shapes.sort("gain", descending=True, maintain_order=True).row(0, named=True)
    is_clear = best["gain"] > normal_margin() * best["gain_error"]
    scored = (
        f"The shape `{best['shape']}` predicted later periods best" if is_clear else "No shape clearly helped later"
    )
    yield f"A first adopting contact multiplied the odds by {one}, and a second by {two}. {kind}. {scored}."
