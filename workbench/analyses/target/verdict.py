"""The verdict and findings: whether network data improves the strongest baseline, and how good the list is."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.target.campaign import FEWEST_EVENTS, CampaignResult
from workbench.analyses.target.read import Inputs
from workbench.words import multiple, percent

BASELINES = {
    "constant": "a random list",
    "traits": "traits",
    "past_adoption": "past adoption",
    "past_spending": "past purchases",
    "history": "purchase history",
    "own_features": "your own features",
    "segments": "segments",
    "sort": "a plain sort",
}
SEPARATED = "Something tells adopters from the rest perfectly, so check that no trait or feature records the outcome."


def campaign_verdict(result: CampaignResult, inputs: Inputs) -> str:
    """Whether the network helps, or without one whether the list beats a plain sort."""
    adopters, people = result.summary["adopters"], result.summary["people"]
    if has_too_few(result):
        return (
            f"There is too little to judge the list by: {adopters:,} of {words.people(people)} adopted, and "
            f"comparing models takes {FEWEST_EVENTS} who did and {FEWEST_EVENTS} who did not."
        )
    answer, rider = _with_network(result) if result.is_network_tested else _without_network(result, inputs)
    return f"{answer} {SEPARATED if result.is_separated else rider}".strip()


def overall_verdict(studied: list[CampaignResult]) -> str:
    """In how many campaigns the network helps, or without one in how many the list beats a plain sort."""
    tested = [each for each in studied if each.is_network_tested]
    if not tested:
        return (
            f"The top {percent(studied[0].share)} of the list clearly beats a plain sort in "
            f"{sum(map(_beats_sort, studied))} of {words.counted(len(studied), 'campaign')}. "
            "No campaign could test network data."
        )
    helped = [each for each in tested if each.helps]
    return (
        f"Adopting contacts clearly improve the strongest baseline's list in "
        f"{len(helped)} of {words.counted(len(tested), 'campaign')}"
        + (f", and beat the plain number of contacts in {sum(map(_beats_degree, helped))} of those" if helped else "")
        + ". Chance alone would show a gain in up to 1 campaign in 20."
    )


def estimate(row: Mapping[str, Any], *, is_first: bool = False) -> str:
    """A gain in lift with its interval."""
    return Estimate.of(row, "gain").spelled(multiple, is_first=is_first, null=0)


def loss_estimate(row: Mapping[str, Any], *, is_first: bool = False) -> str:
    """A fall in log loss with its interval."""
    return Estimate.of(row, "gain").spelled(percent, is_first=is_first, null=0)


def against_sort(result: CampaignResult, *, is_first: bool = False) -> str:
    """The list's lift beside the best plain sort's."""
    gain, theirs = result.at_share("gains", against="sort"), result.at_share("lift", baseline="sort")
    return (
        f"{_list_lift(result).value:.2f}× the average rate, against {theirs['lift']:.2f}× for "
        f"{result.summary['rival']}, a gain of {estimate(gain, is_first=is_first)}"
    )


def campaign_findings(result: CampaignResult) -> Iterator[Finding]:
    """The network's gains if it was tested, the list's gain over a sort and its lift, and the profit of its rule."""
    is_judged = not has_too_few(result)
    if result.is_network_tested:
        where = {"baseline": result.baselines[-1], "model": "social", "against": "baseline"}
        rows = {"network_gain": result.at_share("gains", **where), "whole_list_gain": result.whole_list(**where)}
        for name in reversed(rows) if result.helps and not result.helps_top else rows:
            gain = Estimate.of(rows[name], "gain")
            yield gain.finding(name, "predicted", BASELINES[result.baselines[-1]], gain.against(0))
    if rival := result.summary["rival"]:
        gain = Estimate.of(result.at_share("gains", against="sort"), "gain")
        yield gain.finding("gain_over_sort", "predicted", rival, gain.against(0) if is_judged else "not_shown")
    lift = _list_lift(result)
    yield lift.finding("lift", "predicted", BASELINES["constant"], lift.against(1) if is_judged else "not_shown")
    if result.profit:
        yield result.profit.replayed.finding("profit", "predicted")


def overall_findings(studied: list[CampaignResult]) -> list[Finding]:
    """How many campaigns the network helps, and how many beat a sort, where chance would rarely give as many."""
    from scipy.special import bdtrc

    def counted(name: str, baseline: str, wins: int, tries: int, chance: float) -> Finding:
        conclusion: Conclusion = "helps" if wins and bdtrc(wins - 1, tries, chance) < 0.05 else "not_shown"
        return Estimate(wins).finding(name, "predicted", baseline, conclusion)

    tested, helped = sum(each.is_network_tested for each in studied), sum(each.helps for each in studied)
    network = counted("campaigns_helped", "the strongest baseline", helped, tested, 0.025)
    sort = counted("campaigns_beating_sort", BASELINES["sort"], sum(map(_beats_sort, studied)), len(studied), 0.025)
    return [network, sort] if tested else [sort, network]


def has_too_few(result: CampaignResult) -> bool:
    """Whether too few adopted, or too few did not, for any claim."""
    adopters, people = result.summary["adopters"], result.summary["people"]
    return bool(min(adopters, people - adopters) < FEWEST_EVENTS)


def _list_lift(result: CampaignResult) -> Estimate:
    summary = result.summary
    return Estimate.of(result.at_share("lift", baseline=summary["list_baseline"], model=summary["list_model"]), "lift")


def _beats_sort(result: CampaignResult) -> bool:
    is_judged = result.summary["rival"] and not has_too_few(result)
    return bool(is_judged and result.at_share("gains", against="sort")["lower"] > 0)


def _beats_degree(result: CampaignResult) -> bool:
    """By the test that showed the network to help."""
    if result.helps_top:
        return bool(result.summary["beats_degree"])
    where = {"baseline": result.baselines[-1], "model": "social_and_degree", "against": "degree"}
    return bool(result.whole_list(**where)["lower"] > 0)


def _subject(result: CampaignResult) -> str:
    items, category = result.outcome.items, result.outcome.category
    if len(items) > 2:
        return f"the {len(items)} items"
    return category or words.listed(items, "or") if items or category else "any purchase"


def _with_network(result: CampaignResult) -> tuple[str, str]:
    summary, strongest = result.summary, result.baselines[-1]
    if result.helps and not result.helps_top:
        fall = loss_estimate(result.whole_list(baseline=strongest, model="social"), is_first=True)
        return (
            f"Network data helps predict {_subject(result)} over the whole list: adopting contacts cut the log loss "
            f"of {BASELINES[strongest]} by {fall}, with no clear gain in the top {percent(result.share)}."
        ), "" if _beats_degree(result) else "But the plain number of contacts may do as well."
    alone, social, degree = (
        result.at_share("lift", baseline=strongest, model=model)["lift"] for model in ("baseline", "social", "degree")
    )
    gain = result.at_share("gains", baseline=strongest, model="social", against="baseline")
    answer = (
        f"Network data {'helps' if result.helps else 'is not shown to help'} predict {_subject(result)}: the top "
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
    rider = "No network was used." if inputs.network is None else "Adopting contacts did not vary, so went untested."
    baseline, top = result.summary["list_baseline"], f"top {percent(result.share)}"
    if result.summary["rival"]:
        outcome = Estimate.of(result.at_share("gains", against="sort"), "gain").against(0)
        verb = {"helps": "beats", "not_shown": "is not shown to beat", "hurts": "loses to"}[outcome]
        comparison = against_sort(result, is_first=True)
        return f"The list for {_subject(result)} {verb} a plain sort: its {top} adopt at {comparison}.", rider
    if baseline == "constant":
        return f"Nothing that is known of people predicts {_subject(result)} better than a random list.", rider
    lift = _list_lift(result)
    return (
        f"Ranked by {BASELINES[baseline]}, the {top} for {_subject(result)} adopt at "
        f"{lift.spelled(multiple, '× the average rate', is_first=True, null=1)}"
        f"{'' if lift.lower > 1 else ', which is not shown to beat a random list'}."
    ), rider
