"""The verdict, findings and notes of `workbench diffusion`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from workbench import words
from workbench.analyses.diffusion.history import History
from workbench.analyses.diffusion.model import Model
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.verdicts import Verdict, within_limit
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

    @property
    def is_too_thin(self) -> bool:
        """Whether the raw effect is clear, and the data can neither confirm nor reject all of it."""
        return self.conclusion != "helps" and self.raw.lower > 0 and self.alike.upper > self.raw.value

    def odds_ratio(self, effect: Estimate) -> Estimate:
        """e^(β·s): the odds at the typical exposure s, against none."""
        return effect.mapped(lambda value: math.exp(min(value * self.exposure, 30)))


def verdict(effect: Effect, history: History, category: str | None) -> Verdict:
    """The answer, how much likelier exposed people were than others like them, and what to do."""
    items = history.item_ids
    subject = words.listed([*map(words.named, items)]) if len(items) < 3 else f"the {len(items):,} items"
    subject += f" in {words.named(category)}" if category and len(items) >= 3 else ""
    times = effect.odds_ratio(effect.alike).spelled(words.multiple, " times as high", is_first=True, null=1)
    figures = f"Among similar people, the odds of adopting were {times} if contacts had it"
    advice = "Run a trial before you pay for word of mouth."
    if effect.conclusion == "helps":
        answer = f"It looks as if {subject} spread from person to person."
        advice = "Plan a word-of-mouth campaign, and prove it with a trial."
    elif effect.is_too_thin:
        answer = f"There is too little data to tell whether {subject} spread from person to person."
    else:
        answer = f"There is no clear sign that {subject} spread from person to person."
    if warnings(history):
        advice = "Most adopters are missing from the network, so check their ids first."
    if effect.conclusion != "helps" and effect.alike.lower > 0:
        return within_limit([answer, f"{figures}, which shared tastes could explain."], advice)
    return within_limit([answer, f"{figures}."], advice)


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
        "Friends also adopt together because they are alike. Without allowing for that, the odds were "
        f"{words.multiple(effect.odds_ratio(effect.raw).value)} times as high.",
        f"The odds compare people with {words.percent(effect.exposure)} of their contacts adopting, which is typical, "
        f"and people with none. They rest on {words.counted(int(items['adoptions'].sum()), 'adoption')} among "
        f"{words.people(len(history.person_ids))}, by {periods.length} from {periods.first_day} "
        f"until {periods.start(periods.count)}.",
    ]
    if effect.conclusion == "helps":
        said.append("Friends may share a cause that others near them lack. No record of adoptions can rule that out.")
    elif effect.is_too_thin:
        said.append("The data is too thin to tell shared tastes from word of mouth: all of it may yet be real.")
    doubt = " It may not beat picking people at random." * (effect.conclusion != "helps")
    said.append(f"For a plan of whom to approach, give this run's number to `workbench seed --diffusion-run`.{doubt}")
    if "backtest" in tables:
        said += _backtest_notes(tables["backtest"])
        said += _shape_notes(tables["shapes"]) if effect.conclusion == "helps" else []
    else:
        said.append("Too few adopted before or within the last --horizon periods to test the model's forecasts.")
    if not model.panel.has_exact_likeness:
        said.append("The network is large, so similar people were found by the simpler of the two usual measures.")
    if outsiders := sum(history.outsiders):
        said.append(_outsiders(outsiders))
    return [*said, *history.notes]


def _backtest_notes(backtest: pl.DataFrame) -> Iterator[str]:
    rows = {row["model"]: row for row in backtest.fill_nan(None).rows(named=True)}
    network = rows["network"]
    rivals = {
        "no_network": "without the network",
        "bass": "by a standard growth curve (Bass)",
        "last_period": "at the last period's rate",
    }
    others = [
        f"{rows[name]['predicted']:,.0f} {how}" for name, how in rivals.items() if rows[name]["predicted"] is not None
    ]
    forecast = Estimate.of(network, "predicted", "range of runs").spelled(words.whole, is_first=True)
    yield (
        f"From {network['cut_off']} on, which was kept back as a test, the file has "
        f"{words.counted(network['actual'], 'adoption')}. The model forecast {forecast}, "
        f"against {words.listed(others)}."
    )
    if network["auc"] is not None:
        yield (
            f"It ranked an adopter above a non-adopter {network['auc']:.0%} of the time (AUC), against "
            f"{rows['no_network']['auc']:.0%} without the network, {rows['exposure']['auc']:.0%} by adopting contacts "
            f"alone and {rows['contacts']['auc']:.0%} by the number of contacts."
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
        f"Of the ways to count contacts, “{best['shape']}” predicted later periods best"
        if is_clear
        else "No way to count contacts clearly helped to predict later periods"
    )
    yield f"A first adopting contact multiplied the odds by {one}, and a second by {two}. {kind}. {scored}."
