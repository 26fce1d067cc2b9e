"""The verdict and the notes."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.viral.declaration import Options
from workbench.data.diffusion_fits import DiffusionFit
from workbench.words import amount

Tables = Mapping[str, pl.DataFrame]


def verdict(tables: Tables, options: Options, self_reliance: float, fit: DiffusionFit | None) -> str:
    """Viral marketing against the best plan that needs no network, and how far that rests on self-reliance."""
    *rivals, viral = tables["plans"].head(4).rows(named=True)
    rival = max(rivals, key=lambda plan: plan["lift"])
    terms = f"a cost of {viral['cost']:,g} a {'unit of effort' if options.continuous else 'person'}"
    terms += "" if options.budget is None else f" and a budget of {amount(options.budget)}"
    if viral["people"]:
        answer = f"viral marketing to {words.people(viral['people'])} lifts profit by {amount(viral['lift'])}, "
        if rival["plan"] == "none":
            answer += "where neither direct nor mass marketing pays"
        else:
            is_level = not _is_ahead(viral["lift"], rival["lift"])
            answer += f"{'little or no more than the' if is_level else 'against'} {amount(rival['lift'])} "
            answer += f"for {rival['plan']} marketing"
    elif options.budget is not None and options.budget < viral["cost"] and not options.continuous:
        return f"At {terms}, nobody can be reached."
    else:
        answer = "no marketing pays, even counting influence"
    if fit and not fit.is_contagious:
        return f"By the model, at {terms}, {answer}. But contagion is not shown, so influence is not shown to matter."
    return f"By the model, at {terms}, {answer}. {_sensitivity(tables['sensitivity'], self_reliance)}"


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


def _sensitivity(sensitivity: pl.DataFrame, assumed: float) -> str:
    gain = pl.col("viral_lift") - pl.max_horizontal("direct_lift", "mass_lift", 0)
    gains = dict(sensitivity.select("self_reliance", gain).rows())
    if not any(round(each, 7) for each in gains.values()):
        return "Knowing the network adds nothing."
    worth = amount(gains.pop(assumed))
    others = [f"{amount(value)} if {words.percent(self_reliance)}" for self_reliance, value in gains.items()]
    return (
        f"Its lead over direct or mass marketing is {worth} if people make {words.percent(assumed)} of each "
        "decision themselves" + (f" ({', '.join(others)})." if others else ".")
    )


def notes(
    tables: Tables, options: Options, account: str, asking_gain: Estimate | None, fit: DiffusionFit | None
) -> Iterator[str]:
    """The assumptions, and what knowing part of the network is worth."""
    yield (
        f"No lift here is a measured effect. The model assumes that marketing multiplies a chance of buying by "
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
        kept = "" if np.isnan(least["share_of_lift"]) else f", or {least['share_of_lift']:.0%} of the full lift"
        lift = Estimate.of(least, "lift", "range of runs").spelled(amount, is_first=True)
        share = words.percent(least["known_edges"])
        yield f"Knowing {share} of the ties gives a lift of {lift}{words.with_minus(kept)}."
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
