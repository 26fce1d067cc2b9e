"""Puts a campaign's findings in words: the answer first, then the list, then what to bear in mind."""

from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.target.findings import FEWEST_EVENTS, Findings
from workbench.analyses.target.inputs import Inputs
from workbench.words import percent

BASELINES = {
    "constant": "a random list",
    "traits": "traits",
    "past_adoption": "past adoption",
    "past_spending": "past spending",
    "own_features": "your own features",
}
_ADDITIONS = {
    "baseline": "",
    "social": " with adopting contacts",
    "degree": " with the number of contacts",
    "social_and_degree": " with adopting contacts and the number of contacts",
    "richer": " with the richer network model",
}


def campaign_verdict(findings: Findings, inputs: Inputs) -> str:
    paragraphs = (_answer(findings, inputs), _actions(findings), _caveats(inputs, findings.notes))
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs)


def overall_verdict(campaigns: pl.DataFrame, studied: list[Findings], inputs: Inputs) -> str:
    judged = [each for each in studied if "gain" in each.summary]
    helped = [each for each in judged if each.summary["helps_over"]]
    if judged:
        over_all = sum(each.summary["helps_over"] == each.baselines[-1] for each in helped)
        beyond_degree = sum(each.summary["beats_degree"] for each in helped)
        answer = [
            f"Adopting contacts clearly improve the top {percent(judged[0].share)} of the list in {len(helped)} of "
            f"{words.counted(len(judged), 'campaign')}: in {over_all} over the strongest baseline, and in "
            f"{beyond_degree} beyond the plain number of contacts.",
            "Chance alone would do so in up to 1 campaign in 20.",
        ]
    else:
        answer = ["No campaign could test network data, so the lists rest on the baselines."]
    if untested := len(studied) - len(judged) if judged else 0:
        answer.append(f"{words.counted(untested, 'other')} had too few adopters or adopting contacts to test.")
    if skipped := campaigns.height - len(studied):
        answer.append(f"{words.counted(skipped, 'item')} had nothing to predict; see the column note.")
    notes = list(dict.fromkeys(note for each in studied for note in each.notes))
    return f"{' '.join(answer)}\n\n{' '.join(_caveats(inputs, notes))}"


def _answer(findings: Findings, inputs: Inputs) -> list[str]:
    summary, strongest = findings.summary, findings.baselines[-1]
    top, counts = f"the top {percent(findings.share)}", f"{summary['adopters']:,} of {words.people(summary['people'])}"
    if min(summary["adopters"], summary["people"] - summary["adopters"]) < FEWEST_EVENTS:
        return [f"{counts} adopted, and comparing models takes {FEWEST_EVENTS} who did and as many who did not."]
    if "gain" not in summary:
        reason = "No network was used" if inputs.network is None else "Period 1 set nobody apart by adopting contacts"
        best = findings.at_share("lift", baseline=summary["list_baseline"], model="baseline")
        if best["baseline"] == "constant":
            return [f"{reason}, and nothing else that is known predicts better than a random list. {counts} adopted."]
        return [
            f"{reason}, so only the baselines ran. Ranked by {BASELINES[best['baseline']]}, {top} adopt at "
            f"{best['lift']:.2f} times the average rate (95% interval {best['lower']:.2f} to {best['upper']:.2f})"
            f"{'' if best['lower'] > 1 else ', which is not clearly better than a random list'}. {counts} adopted."
        ]
    judged = summary["helps_over"] or strongest
    lifts = {model: findings.at_share("lift", baseline=judged, model=model)["lift"] for model in list(_ADDITIONS)[:3]}
    change = f"the lift of {top} from {lifts['baseline']:.2f} to {lifts['social']:.2f} ({_gain(summary)})"
    if not summary["helps_over"]:
        sentences = [
            f"Network data shows no clear gain. Added to {BASELINES[judged]}, adopting contacts move {change}."
        ]
    else:
        sentences = [
            f"Network data helps over {BASELINES[judged]}: adopting contacts raise {change}, "
            f"and the gain is clear for lists of up to {percent(summary['up_to_share'])} of people.",
            _degree(findings, judged, lifts["degree"]),
        ]
        if judged != strongest:
            over_strongest = findings.at_share("gains", baseline=strongest, model="social", against="baseline")
            sentences.append(f"Over {BASELINES[strongest]} it shows no clear gain ({_gain(over_strongest)}).")
    richer = findings.at_share("gains", model="richer", against="social")
    sentences.append(
        f"The richer network model {'beats' if richer['lower'] > 0 else 'does not clearly beat'} "
        f"the count ({_gain(richer)})."
    )
    if "segments" in findings.tables["gains"]["baseline"]:
        promoted = findings.at_share("gains", baseline="segments")
        sentences.append(
            f"Promoting those with an adopting contact within segments "
            f"{'helps' if promoted['lower'] > 0 else 'shows no clear gain'} ({_gain(promoted)})."
        )
    return [*sentences, f"Lift is a multiple of the average rate: {counts} adopted."]


def _degree(findings: Findings, baseline: str, lift: float) -> str:
    beyond = _gain(findings.at_share("gains", baseline=baseline, model="social_and_degree", against="degree"))
    if findings.summary["beats_degree"]:
        return f"The plain number of contacts is no substitute (lift {lift:.2f}): adopting ones add to it ({beyond})."
    helps = findings.at_share("gains", baseline=baseline, model="degree", against="baseline")["lower"] > 0
    return (
        f"But the plain number of contacts {'does about' if helps else 'may do'} as well (lift {lift:.2f}): "
        f"adopting contacts add nothing clear to it ({beyond})."
    )


def _gain(row: dict[str, Any]) -> str:
    # A bound that rounds to 0.00 would hide which side of 0 it is on.
    digits = 3 if 0 < abs(row["lower"]) < 0.005 else 2
    gain, lower, upper = (f"{row[name]:.{digits}f}".replace("-", "−") for name in ("gain", "lower", "upper"))
    return f"gain {gain}, 95% interval {lower} to {upper}"


def _money(amount: float) -> str:
    return f"{amount:,.{0 if abs(amount) >= 100 else 2}f}".replace("-", "−")


def _actions(findings: Findings) -> list[str]:
    summary, profit = findings.summary, findings.profit
    basis = BASELINES[summary["list_baseline"]] + _ADDITIONS[summary["list_model"]]
    basis = basis.replace("a random list with ", "").replace("a random list", "the average rate alone")
    sentences = [f"The list scores {words.people(findings.tables['people'].height)} by {basis}, which predicted best."]
    if profit and not profit.best_length:
        sentences.append("Nobody on it is likely enough to adopt to repay the cost.")
    elif profit:
        sentences.append(
            f"Reaching the first {profit.best_length:,} pays best, and should earn {_money(profit.expected)}. "
            f"In period 2 that rule would have earned {_money(profit.replayed)} ± {_money(profit.margin)}, "
            f"against {_money(profit.of_everyone)} for reaching everyone, if only those reached bring revenue."
        )
    if "two_stage" in findings.tables:
        replay = findings.tables["two_stage"].row(0, named=True)
        sentences.append(
            f"A two-stage campaign would have converted {percent(replay['rate'])} ({percent(replay['lower'])} to "
            f"{percent(replay['upper'])}; Theorem 2 predicts {percent(replay['predicted_rate'])}), "
            f"against {percent(replay['baseline_rate'])} without the network."
        )
    return sentences


def _caveats(inputs: Inputs, notes: list[str]) -> list[str]:
    periods = inputs.periods
    sentences = [
        f"Features are from {periods.start} until {periods.split}, and outcomes until {periods.until}.",
        *notes,
    ]
    if inputs.network is not None:
        sentences.append("Ties are undated, so any that formed after the split can flatter the network.")
    if inputs.unused_traits and not inputs.traits:
        sentences.append("No traits were used; name them with --traits for a stronger baseline.")
    return sentences
