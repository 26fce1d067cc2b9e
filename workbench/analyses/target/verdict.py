"""The verdict, findings and notes: whether network data improves the strongest baseline, and how good the list is."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.target.campaign import FEWEST_EVENTS, CampaignResult
from workbench.analyses.target.read import Inputs
from workbench.words import amount, multiple, percent

BASELINES = {
    "constant": "a random list",
    "traits": "traits",
    "past_adoption": "past adoption",
    "past_spending": "past purchases",
    "own_features": "your own features",
    "segments": "segments",
}
SEPARATED = "Something tells adopters from the rest perfectly, so check that no trait or feature records the outcome."

_MOST_SHIFT = 1.25
_ADDITIONS = {
    "baseline": [],
    "social": ["adopting contacts"],
    "degree": ["the number of contacts"],
    "social_and_degree": ["adopting contacts", "the number of contacts"],
    "richer": ["the richer network model"],
}


def campaign_verdict(result: CampaignResult, inputs: Inputs) -> str:
    adopters, people = result.summary["adopters"], result.summary["people"]
    if _has_too_few(result):
        return (
            f"There is too little to judge the list by: {adopters:,} of {words.people(people)} adopted, and "
            f"comparing models takes {FEWEST_EVENTS} who did and {FEWEST_EVENTS} who did not."
        )
    answer, rider = _with_network(result) if result.is_network_tested else _without_network(result, inputs)
    return f"{answer} {SEPARATED if result.is_separated else rider}".strip()


def overall_verdict(studied: list[CampaignResult]) -> str:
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


def estimate(row: Mapping[str, Any], *, is_first: bool = False) -> str:
    """A gain in lift with its interval."""
    return Estimate.of(row, "gain").spelled(multiple, is_first=is_first, null=0)


def campaign_findings(result: CampaignResult) -> Iterator[Finding]:
    """The network's gain in lift if it was tested, the list's lift, and the profit of its rule."""
    summary = result.summary
    if result.is_network_tested:
        strongest = result.baselines[-1]
        gain = Estimate.of(result.at_share("gains", baseline=strongest, model="social", against="baseline"), "gain")
        yield gain.finding("network_gain", "predicted", BASELINES[strongest], gain.against(0))
    lift = Estimate.of(result.at_share("lift", baseline=summary["list_baseline"], model=summary["list_model"]), "lift")
    conclusion = "not_shown" if _has_too_few(result) else lift.against(1)
    yield lift.finding("lift", "predicted", BASELINES["constant"], conclusion)
    if result.profit:
        yield result.profit.replayed.finding("profit", "predicted")


def overall_findings(studied: list[CampaignResult]) -> list[Finding]:
    """How many campaigns the network helps. That counts only if chance would rarely give as many."""
    from scipy.special import bdtrc

    tested, helped = sum(each.is_network_tested for each in studied), sum(each.helps for each in studied)
    conclusion: Conclusion = "helps" if helped and bdtrc(helped - 1, tested, 0.025) < 0.05 else "not_shown"
    return [Estimate(helped).finding("campaigns_helped", "predicted", "the strongest baseline", conclusion)]


def _has_too_few(result: CampaignResult) -> bool:
    adopters, people = result.summary["adopters"], result.summary["people"]
    return bool(min(adopters, people - adopters) < FEWEST_EVENTS)


def _with_network(result: CampaignResult) -> tuple[str, str]:
    summary, strongest = result.summary, result.baselines[-1]
    alone, social, degree = (
        result.at_share("lift", baseline=strongest, model=model)["lift"] for model in ("baseline", "social", "degree")
    )
    gain = result.at_share("gains", baseline=strongest, model="social", against="baseline")
    answer = (
        f"Network data {'helps' if result.helps else 'is not shown to help'}: with adopting contacts, the top "
        f"{percent(result.share)} adopt at {social:.2f}× the average rate, against {alone:.2f}× from "
        f"{BASELINES[strongest]}, a gain of {estimate(gain, is_first=True)}."
    )
    if not result.helps:
        weaker = summary["helps_over"]
        return answer, f"It does improve on {BASELINES[weaker]}, by {estimate(summary)}." if weaker else ""
    if summary["beats_degree"]:
        return answer, f"The plain number of contacts is no substitute ({degree:.2f}×)."
    helps = result.at_share("gains", baseline=strongest, model="degree", against="baseline")["lower"] > 0
    return answer, f"But the plain number of contacts {'does about' if helps else 'may do'} as well ({degree:.2f}×)."


def _without_network(result: CampaignResult, inputs: Inputs) -> tuple[str, str]:
    best = result.at_share("lift", baseline=result.summary["list_baseline"], model="baseline")
    rider = (
        "No network was used."
        if inputs.network is None
        else "Network data could not be tested, since everyone had the same number of adopting contacts."
    )
    if best["baseline"] == "constant":
        return "Nothing that is known of people predicts adoption better than a random list.", rider
    return (
        f"Ranked by {BASELINES[best['baseline']]}, the top {percent(result.share)} adopt at "
        f"{Estimate.of(best, 'lift').spelled(multiple, '× the average rate', is_first=True, null=1)}"
        f"{'' if best['lower'] > 1 else ', which is not shown to beat a random list'}."
    ), rider


def campaign_notes(result: CampaignResult, inputs: Inputs) -> list[str]:
    counts = f"{result.summary['adopters']:,} of {words.people(result.summary['people'])} adopted"
    return [
        *result.caveats,
        *_the_list(result),
        *(_network_findings(result) if result.is_network_tested else ()),
        *_setting(inputs, counts),
    ]


def overall_notes(studied: list[CampaignResult], inputs: Inputs) -> list[str]:
    notes = [SEPARATED] if any(each.is_separated for each in studied) else []
    if 0 < (untested := sum(not each.is_network_tested for each in studied)) < len(studied):
        notes.append(f"{words.counted(untested, 'other campaign')} had too few adopters or adopting contacts to test.")
    if skipped := len(inputs.campaigns) - len(studied):
        notes.append(f"{words.counted(skipped, 'item')} had nothing to predict. The table campaigns says why.")
    caveats = dict.fromkeys(caveat for each in studied for caveat in each.caveats)
    return [*notes, *caveats, *_setting(inputs, "Adoption is counted")]


def _the_list(result: CampaignResult) -> Iterator[str]:
    baseline, profit = result.summary["list_baseline"], result.profit
    basis = [BASELINES[baseline]] * (baseline != "constant") + _ADDITIONS[result.summary["list_model"]]
    listed = words.people(result.tables["people"].height)
    if basis:
        yield f"The table people ranks {listed} by {words.listed(basis)}, which predicted best.{_shift(result)}"
    else:
        yield f"The table people gives all {listed} the average rate, so its order is random."
    if profit and not profit.best_length:
        yield "Nobody is likely enough to adopt to repay the cost."
    elif profit:
        yield (
            f"Reaching the first {profit.best_length:,} pays best, and should earn {amount(profit.expected)} if only "
            f"those reached bring revenue. Replayed, that rule earned {profit.replayed.spelled(amount)}, "
            f"against {amount(profit.of_everyone)} for reaching everyone."
        )


def _shift(result: CampaignResult) -> str:
    """Nothing validates the level of scores made from features that have moved since period 1."""
    expected = float(result.tables["people"]["score"].to_numpy().mean()) if result.tables["people"].height else 0
    seen = result.summary["adopters"] / result.summary["people"]
    if not expected or 1 / _MOST_SHIFT <= expected / seen <= _MOST_SHIFT:
        return ""
    return (
        f" It expects {percent(expected)} to adopt where {percent(seen)} last did, so trust its order more than its "
        f"scores{' or the expected profit' if result.profit else ''}."
    )


def _network_findings(result: CampaignResult) -> Iterator[str]:
    """Only what the verdict leaves open, or what clearly helps. The tables hold the rest."""
    if result.helps:
        beyond = result.at_share("gains", baseline=result.baselines[-1], model="social_and_degree", against="degree")
        yield (
            f"The gain is clear for lists of up to {percent(result.summary['up_to_share'])} of people. Once the "
            f"number of contacts is known, the gain in the top {percent(result.share)} is {estimate(beyond)}."
        )
    if (richer := result.at_share("gains", model="richer", against="social"))["lower"] > 0:
        yield f"The richer network model gains a further {estimate(richer)} on the count of adopting contacts."
    if "segments" in result.tables["gains"]["baseline"]:
        promoted = result.at_share("gains", baseline="segments")
        if promoted["lower"] > 0:
            yield f"Within segments, promoting those with an adopting contact gains {estimate(promoted)}."
    if "two_stage" in result.tables:
        replay = result.tables["two_stage"].row(0, named=True)
        if replay["lower"] > replay["baseline_rate"]:
            yield (
                f"A campaign that went on to adopters' contacts would have converted "
                f"{Estimate.of(replay, 'rate').spelled(percent)}, against "
                f"{percent(replay['baseline_rate'])} for going further down the list."
            )


def _setting(inputs: Inputs, counts: str) -> Iterator[str]:
    if inputs.unused_traits and not inputs.traits:
        yield "No traits were used. Naming some may give a stronger baseline."
    periods = inputs.periods
    undated = " Ties are undated, so any that formed later can flatter the network." * (inputs.network is not None)
    yield f"{counts} from {periods.split} until {periods.until}, with features from {periods.start} on.{undated}"
