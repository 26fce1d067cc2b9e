"""The answer in a sentence or two: whether network data improves the strongest baseline."""

from typing import Any

from workbench import words
from workbench.analyses.target.findings import FEWEST_EVENTS, Findings
from workbench.analyses.target.inputs import Inputs
from workbench.words import percent

BASELINES = {
    "constant": "a random list",
    "traits": "traits",
    "past_adoption": "past adoption",
    "past_spending": "past purchases",
    "own_features": "your own features",
    "segments": "segments",
}
SEPARATED = "Something tells adopters from the rest perfectly, so check that no trait or feature records the outcome."


def campaign_verdict(findings: Findings, inputs: Inputs) -> str:
    adopters, people = findings.summary["adopters"], findings.summary["people"]
    if min(adopters, people - adopters) < FEWEST_EVENTS:
        return (
            f"There is too little to judge the list by: {adopters:,} of {words.people(people)} adopted, and "
            f"comparing models takes {FEWEST_EVENTS} who did and {FEWEST_EVENTS} who did not."
        )
    answer, rider = _with_network(findings) if findings.is_network_tested else _without_network(findings, inputs)
    return f"{answer} {SEPARATED if findings.is_separated else rider}".strip()


def overall_verdict(studied: list[Findings]) -> str:
    tested = [each for each in studied if each.is_network_tested]
    if not tested:
        return "No campaign could test network data, so the lists rest on the baselines."
    helped = [each for each in tested if each.helps]
    beyond_degree = sum(each.summary["beats_degree"] for each in helped)
    return (
        f"Adopting contacts clearly improve the top {percent(tested[0].share)} of the strongest baseline's list in "
        f"{len(helped)} of {words.counted(len(tested), 'campaign')}"
        + (f", and beat the plain number of contacts in {beyond_degree} of those" if helped else "")
        + ". Chance alone would show a gain in up to 1 campaign in 20."
    )


def estimate(row: dict[str, Any], *, is_first: bool = False) -> str:
    """A gain in lift with its interval."""
    # A bound that rounds to 0.00 would hide which side of 0 it is on.
    digits = 3 if 0 < abs(row["lower"]) < 0.005 else 2
    gain, lower, upper = (words.with_minus(f"{row[name]:.{digits}f}") for name in ("gain", "lower", "upper"))
    return f"{gain} ({'95% interval ' * is_first}{lower} to {upper})"


def _with_network(findings: Findings) -> tuple[str, str]:
    summary, strongest = findings.summary, findings.baselines[-1]
    alone, social, degree = (
        findings.at_share("lift", baseline=strongest, model=model)["lift"] for model in ("baseline", "social", "degree")
    )
    gain = findings.at_share("gains", baseline=strongest, model="social", against="baseline")
    answer = (
        f"Network data {'helps' if findings.helps else 'is not shown to help'}: with adopting contacts, the top "
        f"{percent(findings.share)} adopt at {social:.2f}× the average rate, against {alone:.2f}× from "
        f"{BASELINES[strongest]}, a gain of {estimate(gain, is_first=True)}."
    )
    if not findings.helps:
        weaker = summary["helps_over"]
        return answer, f"It does improve on {BASELINES[weaker]}, by {estimate(summary)}." if weaker else ""
    if summary["beats_degree"]:
        return answer, f"The plain number of contacts is no substitute ({degree:.2f}×)."
    helps = findings.at_share("gains", baseline=strongest, model="degree", against="baseline")["lower"] > 0
    return answer, f"But the plain number of contacts {'does about' if helps else 'may do'} as well ({degree:.2f}×)."


def _without_network(findings: Findings, inputs: Inputs) -> tuple[str, str]:
    best = findings.at_share("lift", baseline=findings.summary["list_baseline"], model="baseline")
    rider = (
        "No network was used."
        if inputs.network is None
        else "Network data could not be tested, since everyone had the same number of adopting contacts."
    )
    if best["baseline"] == "constant":
        return "Nothing that is known of people predicts adoption better than a random list.", rider
    return (
        f"Ranked by {BASELINES[best['baseline']]}, the top {percent(findings.share)} adopt at {best['lift']:.2f}× "
        f"the average rate (95% interval {best['lower']:.2f} to {best['upper']:.2f})"
        f"{'' if best['lower'] > 1 else ', which is not shown to beat a random list'}."
    ), rider
