"""The verdict and the notes."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.verdicts import Sentence, Verdict, within_limit
from workbench.analyses.viral.declaration import Options
from workbench.data.diffusion_fits import DiffusionFit
from workbench.words import amount

Tables = Mapping[str, pl.DataFrame]
# How each plan picks people.
PLANS = {"viral": "counting influence", "direct": "by own purchases", "mass": "without choosing"}
_RIVALS = {"direct": "direct marketing, which ignores it", "mass": "mass marketing"}


def verdict(tables: Tables, options: Options, network: str, self_reliance: float, fit: DiffusionFit | None) -> Verdict:
    """Viral marketing against the best plan that needs no network, and how far that rests on self-reliance."""
    *rivals, viral = tables["plans"].head(4).rows(named=True)
    rival, where = max(rivals, key=lambda plan: plan["lift"]), f"in the {words.named(network)} network"
    if not viral["people"]:
        if options.budget is not None and options.budget < viral["cost"] and not options.continuous:
            return within_limit([f"At {_terms(options)}, nobody {where} can be reached."], "Raise the budget.")
        answer = f"By the model, no marketing {where} pays at {_terms(options)}, even counting influence."
        return within_limit([answer], "Do not run this campaign, or find a cheaper one.")
    is_ahead = _is_ahead(viral["lift"], rival["lift"])
    if rival["plan"] == "none":
        against = "where no plan that ignores it pays"
    else:
        against = f"{'against' if is_ahead else 'little or no more than the'} {amount(rival['lift'])} "
        against += f"for {_RIVALS[rival['plan']]}"
    answer = (
        f"By the model, counting influence picks {words.people(viral['people'])} {where} and adds "
        f"{amount(viral['lift'])} in profit, {against}."
    )
    if fit and not fit.is_contagious:
        return within_limit([answer, "But contagion is not shown."], "Do not count on influence before a trial.")
    advice = f"Market to the plan's {words.people(viral['people'])}."
    if not is_ahead:
        advice = f"Use {rival['plan']} marketing, which needs no network."
    return within_limit([answer, _sensitivity(tables["sensitivity"], self_reliance)], advice)


def _terms(options: Options) -> str:
    cost = f"a cost of {options.cost[0]:,g} a {'unit of effort' if options.continuous else 'person'}"
    return cost if options.budget is None else f"{cost} and a budget of {amount(options.budget)}"


def findings(tables: Tables, fit: DiffusionFit | None) -> list[Finding]:
    """The viral plan's lead in profit over the best plan that needs no network, and its whole lift."""
    *rivals, viral = tables["plans"].head(4).rows(named=True)
    rival = max(rivals, key=lambda plan: plan["lift"])
    baseline = f"{rival['plan'].replace('none', 'no')} marketing"
    is_ahead = _is_ahead(viral["lift"], rival["lift"]) and (fit is None or fit.is_contagious)
    conclusion: Conclusion = "helps" if is_ahead else "not_shown"
    return [
        Estimate(viral["lift"] - rival["lift"]).finding("lead", "simulated", baseline, conclusion),
        Estimate(viral["lift"]).finding("lift", "simulated", "no marketing"),
    ]


def _is_ahead(lift: float, rival: float) -> bool:
    return lift - rival >= 0.01 * lift > 0


def _sensitivity(sensitivity: pl.DataFrame, assumed: float) -> Sentence:
    gain = pl.col("viral_lift") - pl.max_horizontal("direct_lift", "mass_lift", 0)
    gains = dict(sensitivity.select("self_reliance", gain).rows())
    if not any(round(each, 7) for each in gains.values()):
        return "Knowing the network adds nothing."
    if len(gains) == 1:
        return f"The lead is {amount(gains[assumed])}."
    span = f"{amount(min(gains.values()))} to {amount(max(gains.values()))}"
    return (
        f"The lead is {amount(gains[assumed])}, or {span} if people are swayed less or more than assumed.",
        f"Other assumptions give a lead of {span}.",
    )


def notes(
    tables: Tables,
    options: Options,
    self_reliance: float,
    account: str,
    asking_gain: Estimate | None,
    fit: DiffusionFit | None,
) -> Iterator[str]:
    """The assumptions, and what knowing part of the network is worth."""
    yield (
        f"Nothing here is a measured effect. The model assumes {_terms(options)}, that people make "
        f"{words.percent(self_reliance)} of each decision themselves, that marketing multiplies a chance of buying by "
        f"{options.boost:.3g}, and that a sale brings {options.revenue:,g}"
        + (f", or {options.marketed_revenue:,g} after the discount." if options.discount else ".")
    )
    if fit:
        fitted = Estimate(*fit.self_reliance).spelled(words.percent, is_first=True)
        horizon = words.counted(fit.horizon, fit.period)
        yield f"Diffusion run {fit.run_id} puts self-reliance over {horizon} at {fitted}. No less than 5% is used."
    if account:
        yield account
    if "knowledge" in tables:
        known = tables["knowledge"]
        # A share of 0 is only there to compare with.
        least = known.row(int((known["known_edges"] > 0).arg_max() or 0), named=True)
        kept = "" if np.isnan(least["share_of_lift"]) else f", or {least['share_of_lift']:.0%} of that from all of them"
        lift = Estimate.of(least, "lift", "range of runs").spelled(amount, is_first=True)
        share = words.percent(least["known_edges"])
        yield f"Knowing {share} of the ties gives an added profit of {lift}{words.with_minus(kept)}."
    if asking_gain is not None:
        outcome = {"helps": "beats", "hurts": "loses to", "not_shown": "is not shown to beat"}[asking_gain.against(0)]
        yield (
            f"From no known ties, asking {words.people(tables['acquisition']['asked'][-1])} by the expected value of "
            f"their answer {outcome} asking at random: a gain of {asking_gain.spelled(amount, is_first=True)}. So "
            f"the list of whom to ask is {'in that order' if asking_gain.lower > 0 else 'a random sample'}."
        )
        asked = tables["acquisition"].filter(pl.col("asked") == pl.col("asked").max())
        if (rival := max(tables["plans"]["lift"][:3])) >= max(asked["lift"]):
            yield f"However they are chosen, so few answers do not beat a plan with no network, at {amount(rival)}."
