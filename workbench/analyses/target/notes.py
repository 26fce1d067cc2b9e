"""The notes of a `target` run: what the list rests on, and what the verdict leaves open."""

from collections.abc import Iterator

from workbench import words
from workbench.analyses.findings import Estimate
from workbench.analyses.target.campaign import CampaignResult
from workbench.analyses.target.comparison import LIST
from workbench.analyses.target.read import Inputs
from workbench.analyses.target.verdict import BASELINES, SEPARATED, against_sort, estimate, has_too_few, loss_estimate
from workbench.words import amount, percent

_MOST_SHIFT = 1.25
_ADDITIONS = {
    "baseline": [],
    "social": ["adopting contacts"],
    "degree": ["the number of contacts"],
    "social_and_degree": ["adopting contacts", "the number of contacts"],
    "richer": ["what their contacts bought lately"],
}


def campaign_notes(result: CampaignResult, inputs: Inputs) -> list[str]:
    """The caveats first, then the list, the network and the dates."""
    counts = f"{result.summary['adopters']:,} of {words.people(result.summary['people'])} adopted"
    return [
        *result.caveats,
        *_the_list(result),
        *(_network_findings(result) if result.is_network_tested else ()),
        *_setting(inputs, counts, len(result.earlier)),
    ]


def overall_notes(studied: list[CampaignResult], inputs: Inputs) -> list[str]:
    """For one campaign per item or category."""
    notes = [SEPARATED] if any(each.is_separated for each in studied) else []
    if 0 < (untested := sum(not each.is_network_tested for each in studied)) < len(studied):
        notes.append(f"{words.counted(untested, 'other campaign')} had too few adopters or adopting contacts to test.")
    if skipped := len(inputs.campaigns) - len(studied):
        notes.append(f"{words.counted(skipped, 'campaign')} had nothing to predict. `--show campaigns` says why.")
    caveats = dict.fromkeys(caveat for each in studied for caveat in each.caveats)
    notes.append("`--show best_next` gives each person's likeliest choice, and `--show people` every list.")
    return [*notes, *caveats, *_setting(inputs, "Adoption is counted", max(len(each.earlier) for each in studied))]


def _the_list(result: CampaignResult) -> Iterator[str]:
    baseline, profit = result.summary["list_baseline"], result.profit
    baseline = result.baselines[-1] if baseline == LIST else baseline
    basis = [BASELINES[baseline]] * (baseline != "constant") + _ADDITIONS[result.summary["list_model"]]
    listed = words.people(result.tables["people"].height)
    if "added" in result.tables["people"]:
        yield f"The scores come from {words.listed(basis) if basis else 'the average rate'}."
    elif basis:
        yield f"The list ranks {listed} by {words.listed(basis)}.{_expected(result)}"
    else:
        yield f"The list gives all {listed} the average rate, so its order is random."
    if result.is_network_tested and result.summary["rival"] and not has_too_few(result):
        yield f"Its top {percent(result.share)} buy {against_sort(result)}."
    if profit and not profit.best_length:
        yield "Nobody is likely enough to adopt to repay the cost."
    elif profit:
        yield (
            f"Next period, reaching the first {profit.best_length:,} should earn most: {amount(profit.expected)}, "
            "counting sales that would have happened anyway. Last period, a list cut by the same rule would have "
            f"earned {profit.replayed.spelled(amount)}, and reaching everyone {amount(profit.of_everyone)}."
        )


def _expected(result: CampaignResult) -> str:
    """The promise with its range. Without one, nothing validates scores from features that have moved."""
    promise = result.tables["promises"].row(0, named=True)
    if promise["lower"] is not None and promise["listed"]:
        adopters = Estimate.of(promise, "promised", "prediction interval").spelled(words.whole, is_first=True)
        return f" Of its first {promise['listed']:,}, expect {adopters} to buy."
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
    if not result.helps:
        shown = result.tables["whole_list"].filter(model="social", against="baseline")
        for row in shown.filter(shown["lower"] > 0, shown["baseline"] != "segments").tail(1).iter_rows(named=True):
            yield (
                f"Over the whole list, adopting contacts cut the errors (log loss) of {BASELINES[row['baseline']]} by "
                f"{loss_estimate(row)}, but are not shown to cut those of {BASELINES[result.baselines[-1]]}."
            )
    if result.helps_top:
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


def _setting(inputs: Inputs, counts: str, earlier: int) -> Iterator[str]:
    if inputs.unused_traits and not inputs.traits:
        yield "No traits were used. Naming some may give a stronger baseline."
    periods, newest = inputs.periods, inputs.campaigns[0].newest.snapshot.periods
    also = f" The models also learnt from {words.counted(earlier, 'earlier cut-off')}." * (earlier > 0)
    undated = " Ties without a date that formed later can flatter the network." * inputs.has_undated_ties
    yield (
        f"{counts} from {periods.split} until {periods.until}, with period 1 from {periods.start}.{also} "
        f"The list is for {newest.split} until {newest.until}.{undated}"
    )
