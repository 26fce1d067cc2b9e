"""What follows the verdict: the list, further findings, and what to bear in mind."""

from collections.abc import Iterator

from workbench import words
from workbench.analyses.target.findings import Findings
from workbench.analyses.target.inputs import Inputs
from workbench.analyses.target.verdict import BASELINES, SEPARATED, estimate
from workbench.words import amount, percent

_MOST_SHIFT = 1.25
_ADDITIONS = {
    "baseline": [],
    "social": ["adopting contacts"],
    "degree": ["the number of contacts"],
    "social_and_degree": ["adopting contacts", "the number of contacts"],
    "richer": ["the richer network model"],
}


def campaign_notes(findings: Findings, inputs: Inputs) -> list[str]:
    counts = f"{findings.summary['adopters']:,} of {words.people(findings.summary['people'])} adopted"
    return [
        *findings.caveats,
        *_the_list(findings),
        *(_network_findings(findings) if findings.is_network_tested else ()),
        *_setting(inputs, counts),
    ]


def overall_notes(studied: list[Findings], inputs: Inputs) -> list[str]:
    notes = [SEPARATED] if any(each.is_separated for each in studied) else []
    if 0 < (untested := sum(not each.is_network_tested for each in studied)) < len(studied):
        notes.append(f"{words.counted(untested, 'other campaign')} had too few adopters or adopting contacts to test.")
    if skipped := len(inputs.campaigns) - len(studied):
        notes.append(f"{words.counted(skipped, 'item')} had nothing to predict. The table campaigns says why.")
    caveats = dict.fromkeys(caveat for each in studied for caveat in each.caveats)
    return [*notes, *caveats, *_setting(inputs, "Adoption is counted")]


def _the_list(findings: Findings) -> Iterator[str]:
    baseline, profit = findings.summary["list_baseline"], findings.profit
    basis = [BASELINES[baseline]] * (baseline != "constant") + _ADDITIONS[findings.summary["list_model"]]
    listed = words.people(findings.tables["people"].height)
    if basis:
        yield f"The table people ranks {listed} by {words.listed(basis)}, which predicted best.{_shift(findings)}"
    else:
        yield f"The table people gives all {listed} the average rate, so its order is random."
    if profit and not profit.best_length:
        yield "Nobody is likely enough to adopt to repay the cost."
    elif profit:
        lower, upper = profit.replayed - profit.margin, profit.replayed + profit.margin
        yield (
            f"Reaching the first {profit.best_length:,} pays best, and should earn {amount(profit.expected)} if only "
            f"those reached bring revenue. Replayed, that rule earned {amount(profit.replayed)} ({amount(lower)} to "
            f"{amount(upper)}), against {amount(profit.of_everyone)} for reaching everyone."
        )


def _shift(findings: Findings) -> str:
    """Nothing validates the level of scores made from features that have moved since period 1."""
    expected = float(findings.tables["people"]["score"].to_numpy().mean()) if findings.tables["people"].height else 0
    seen = findings.summary["adopters"] / findings.summary["people"]
    if not expected or 1 / _MOST_SHIFT <= expected / seen <= _MOST_SHIFT:
        return ""
    return (
        f" It expects {percent(expected)} to adopt where {percent(seen)} last did, so trust its order more than its "
        f"scores{' or the expected profit' if findings.profit else ''}."
    )


def _network_findings(findings: Findings) -> Iterator[str]:
    """Only what the verdict leaves open, or what clearly helps. The tables hold the rest."""
    if findings.helps:
        beyond = findings.at_share(
            "gains", baseline=findings.baselines[-1], model="social_and_degree", against="degree"
        )
        yield (
            f"The gain is clear for lists of up to {percent(findings.summary['up_to_share'])} of people. Once the "
            f"number of contacts is known, the gain in the top {percent(findings.share)} is {estimate(beyond)}."
        )
    if (richer := findings.at_share("gains", model="richer", against="social"))["lower"] > 0:
        yield f"The richer network model gains a further {estimate(richer)} on the count of adopting contacts."
    if "segments" in findings.tables["gains"]["baseline"]:
        promoted = findings.at_share("gains", baseline="segments")
        if promoted["lower"] > 0:
            yield f"Within segments, promoting those with an adopting contact gains {estimate(promoted)}."
    if "two_stage" in findings.tables:
        replay = findings.tables["two_stage"].row(0, named=True)
        if replay["lower"] > replay["baseline_rate"]:
            yield (
                f"A campaign that went on to adopters' contacts would have converted {percent(replay['rate'])} "
                f"({percent(replay['lower'])} to {percent(replay['upper'])}), against "
                f"{percent(replay['baseline_rate'])} for going further down the list."
            )


def _setting(inputs: Inputs, counts: str) -> Iterator[str]:
    if inputs.unused_traits and not inputs.traits:
        yield "No traits were used. Naming some may give a stronger baseline."
    periods = inputs.periods
    undated = " Ties are undated, so any that formed later can flatter the network." * (inputs.network is not None)
    yield f"{counts} from {periods.split} until {periods.until}, with features from {periods.start} on.{undated}"
