"""The verdict and findings: whether network data improves the strongest baseline, and how good the list is."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.target.campaign import FEWEST_EVENTS, CampaignResult
from workbench.analyses.target.read import Inputs
from workbench.analyses.verdicts import Sentence, Verdict, within_limit
from workbench.words import multiple, percent

BASELINES = {
    "constant": "a random list",
    "traits": "traits",
    "past_adoption": "past adoption",
    "past_spending": "past purchases",
    "history": "purchase history",
    "own_features": "your own features",
    "list": "all that is known of people",
    "segments": "segments",
    "sort": "a plain sort",
}
_PERFECT = "Something tells adopters from the rest perfectly."
_CHECK = "Check that no trait or feature records the outcome."
SEPARATED = f"{_PERFECT} {_CHECK}"
NOT_INFLUENCE = "That is prediction, and no proof of influence."


def campaign_verdict(result: CampaignResult, inputs: Inputs) -> Verdict:
    """Whether the network helps, or without one whether the list beats a plain sort, and whom to reach."""
    adopters, people = result.summary["adopters"], result.summary["people"]
    if has_too_few(result):
        too_few = (
            f"There is too little to tell who buys {subject(result)}: {adopters:,} of {words.people(people)} "
            f"adopted, and comparing lists takes {FEWEST_EVENTS} who did and {FEWEST_EVENTS} who did not."
        )
        return within_limit([too_few], "Choose other dates or items, or import more data.")
    answer, *riders = _with_network(result) if result.is_network_tested else _without_network(result, inputs)
    if result.is_separated:
        return within_limit([answer, _PERFECT], _CHECK)
    return within_limit([answer, *riders], _advice(result))


def overall_verdict(studied: list[CampaignResult]) -> Verdict:
    """In how many campaigns the network helps, or without one in how many the list beats a plain sort."""
    tested, advice = [each for each in studied if each.is_network_tested], "Offer each person their likeliest choice."
    if not tested:
        answer = (
            f"The top {percent(studied[0].share)} of the list clearly beats a plain sort in "
            f"{sum(map(_beats_sort, studied))} of {words.counted(len(studied), 'campaign')}."
        )
        return within_limit([answer, "No campaign could test network data."], advice)
    helped = [each for each in tested if each.helps]
    answer = (
        f"Knowing whose contacts bought clearly helps predict who buys next in "
        f"{len(helped)} of {words.counted(len(tested), 'campaign')}"
        + (f", and beats merely counting contacts in {sum(map(_beats_degree, helped))} of those." if helped else ".")
    )
    return within_limit([answer, "Chance alone would show a gain in up to 1 campaign in 20."], advice)


def _advice(result: CampaignResult) -> str:
    summary = result.summary
    if summary["rival"] and not has_too_few(result) and result.at_share("gains", against="sort")["upper"] < 0:
        return f"Use {summary['rival']} instead."
    if result.profit and not result.profit.best_length:
        return "Reach nobody, since nobody repays the cost."
    if _list_lift(result).lower <= 1:
        return "Add traits or history before trusting the list."
    if not (listed := result.tables["people"].height):
        return "Import new prospects, since none is left."
    reached = result.profit.best_length if result.profit else ceil(round(result.share * listed, 6))
    return f"Reach the list's first {words.people(reached)}."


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
        f"{_list_lift(result).value:.2f} times as often as average, against {theirs['lift']:.2f} for "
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


def subject(result: CampaignResult) -> str:
    """What people are predicted to buy."""
    items, category = result.outcome.items, result.outcome.category
    if len(items) > 2 or len(" ".join(items).split()) > len(items) > 1:
        return f"the {len(items)} chosen items"
    names = [category] if category else items
    return words.listed([words.named(name) for name in names], "or") if names else "anything"


def _with_network(result: CampaignResult) -> list[Sentence]:
    summary, strongest, top = result.summary, result.baselines[-1], f"top {percent(result.share)}"
    opening = f"Network data {'helps' if result.helps else 'is not shown to help'} predict who buys {subject(result)}"
    if result.helps and not result.helps_top:
        fall = loss_estimate(result.whole_list(baseline=strongest, model="social"), is_first=True)
        return [
            f"{opening}, though not clearly in the {top}: errors are {fall} smaller than from {BASELINES[strongest]}.",
            (NOT_INFLUENCE, "This need not be influence."),
            "" if _beats_degree(result) else "Merely counting contacts may do as well.",
        ]
    alone, social = (result.at_share("lift", baseline=strongest, model=name)["lift"] for name in ("baseline", "social"))
    gain = estimate(result.at_share("gains", baseline=strongest, model="social", against="baseline"), is_first=True)
    answer = (
        f"{opening}: the {top} buy {social:.2f} times as often as average, against {alone:.2f} from "
        f"{BASELINES[strongest]}, a gain of {gain}.",
        f"{opening}: it raises the lift of the {top} by {gain} over {BASELINES[strongest]}.",
    )
    if not result.helps:
        weaker = summary["helps_over"]
        return [answer, f"It does improve on {BASELINES[weaker]}, by {estimate(summary)}." if weaker else ""]
    if summary["beats_degree"]:
        return [answer, NOT_INFLUENCE]
    helps = result.at_share("gains", baseline=strongest, model="degree", against="baseline")["lower"] > 0
    return [answer, f"Merely counting contacts {'does about' if helps else 'may do'} as well.", NOT_INFLUENCE]


def _without_network(result: CampaignResult, inputs: Inputs) -> list[Sentence]:
    rider = "No network was used." if inputs.network is None else "Adopting contacts did not vary, so went untested."
    baseline, top = result.summary["list_baseline"], f"top {percent(result.share)}"
    if result.summary["rival"]:
        gain = result.at_share("gains", against="sort")
        verb = {"helps": "beats", "not_shown": "is not shown to beat", "hurts": "loses to"}
        opening = f"The list of who buys {subject(result)} {verb[Estimate.of(gain, 'gain').against(0)]}"
        ours, theirs = _list_lift(result).value, result.at_share("lift", baseline="sort")["lift"]
        rival, lead = result.summary["rival"], estimate(gain, is_first=True)
        full = f"its {top} buy {ours:.2f} times as often as average, against {theirs:.2f}, a gain of {lead}"
        return [(f"{opening} {rival}: {full}.", f"{opening} a plain sort: its {top} gain {lead} in lift."), rider]
    if baseline == "constant":
        return [f"Nothing that is known of people predicts who buys {subject(result)} better than chance.", rider]
    lift = _list_lift(result)
    return [
        f"The list's {top} buy {subject(result)} "
        f"{lift.spelled(multiple, ' times as often as average', is_first=True, null=1)}"
        f"{'' if lift.lower > 1 else ', which is not shown to beat chance'}.",
        rider,
    ]
