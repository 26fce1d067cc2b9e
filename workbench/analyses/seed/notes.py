"""The notes under the verdict: how far a plan holds up, what was known, and what was cut short."""

from collections.abc import Iterator

import polars as pl

from workbench import words
from workbench.analyses.seed.declaration import SEARCHED, SLOW_POLICIES, THRESHOLD_AWARE, Options
from workbench.analyses.seed.plan import MOST_SEEDS_TO_DROP
from workbench.analyses.seed.policies import MOST_CANDIDATES, most_focals
from workbench.analyses.seed.read import Inputs
from workbench.analyses.seed.verdict import IN_WORDS, Tables, is_about_a_plan, is_told_by_added, map_caveat, price
from workbench.analyses.spreading_assumptions import error_notes
from workbench.words import whole

_VARIANTS = {"half_refuse": "if half of those approached refuse", "everyone_hears": "if everyone hears of it anyway"}


def notes(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> list[str]:
    """The weightiest first. `coverage` is the share of people whose thresholds the policies saw."""
    said = []
    if "top_degree" not in inputs.policies and options.is_about_real_people and len(inputs.policies) > 1:
        said.append("Only the policies that you named were compared. Simply seeding the best connected may do as well.")
    if options.pin:
        said.append(f"You pinned {words.people(len(options.pin))} in the plan, so the search did not choose them.")
    has_total = not map_caveat(inputs, options)
    if not has_total:
        said.append("Those who name nobody lack most of their ties, so the tables' adopters hold for this map alone.")
    if not is_about_a_plan(inputs):
        said += _comparison(tables, inputs)
    else:
        said += [*(_totals(tables, inputs, options) if has_total else ()), *_seeds(tables, inputs, options)]
    return [*said, *_knowledge(tables, inputs, options, coverage), *_shortcuts(inputs, options)]


def _totals(tables: Tables, inputs: Inputs, options: Options) -> Iterator[str]:
    summary = tables["summary"].row(0, named=True)
    verb, anyway = "adds" if is_told_by_added(summary, inputs) else "brings", summary["unseeded"]
    parts = [] if summary["policy"] in ("optimised", None) else [f"The plan is {_named(summary['policy'])}."]
    if summary["rival"] not in (None, summary["policy"]):
        spend = f" {price(summary['rival_spend'])}" if summary["rival_spend"] != summary["spend"] else ""
        rule = _named(summary["rival"])
        parts.append(f"The best simple rule, {rule}, {verb} {whole(summary['rival_adopters'] - anyway)}{spend}.")
        if summary["lower"] < summary["upper"]:
            parts.append(f"The plan beats it in {words.share(summary['wins'])} of simulations.")
    parts.append(f"With nobody approached, {whole(summary['unseeded'])} would adopt{' anyway' * bool(anyway)}.")
    if matching := summary["random_seeds"]:
        parts.append(f"It would take {words.people(matching)} picked at random to match the plan.")
    yield " ".join(parts)
    # In each network and model the plan's row comes first.
    ours = tables["models"].unique(["network", "model"], keep="first")
    variants = [
        f"{whole(float(rows['added'].sum()))} {case}"
        for name, case in _VARIANTS.items()
        if (rows := ours.filter(model=name)).height
    ]
    yield f"The plan adds {words.listed(variants)}."
    if not inputs.has_one_plan:
        return
    others = tables["models"].filter(~pl.col("model").is_in([options.model, *_VARIANTS]), pl.col("lead").is_not_nan())
    if behind := others.filter(pl.col("lead") <= 1)["model"].to_list():
        yield f"The simple rule does as well or better under the {words.listed(behind, 'or')} model."
    elif others.height:
        least = words.change(min(others["lead"]))
        yield f"Under the other models of spreading, it brings at least {least} than the simple rule."


def _seeds(tables: Tables, inputs: Inputs, options: Options) -> Iterator[str]:
    seeds, groups = tables["plan"].filter(role="seed"), tables["communities"].filter(pl.col("people") > 1)
    if "loss" in seeds.columns and not seeds["loss"].has_nulls():
        yield (
            f"Dropping any one person loses at most {words.counted(round(max(seeds['loss'])), 'adopter')}. "
            f"Equally good stand-ins are listed for {seeds['is_replaceable'].sum():,} of {seeds.height:,}."
        )
    else:
        yield f"Each person's own worth is worked out only in plans of up to {MOST_SEEDS_TO_DROP:,}."
    if groups.height > len(inputs.parts):
        missed = groups.filter(~pl.col("is_reached"))
        share = words.share(float(missed["people"].sum()) / float(tables["networks"]["people"].sum()))
        which = ""
        if len(inputs.parts) == 1 and 0 < missed.height <= 5:
            which = f" (number {words.listed([str(each) for each in missed['community']])})"
        rest = f" Those that it misses{which} hold {share} of people." if missed.height else ""
        yield f"The plan reaches {groups.height - missed.height:,} of {groups.height:,} communities.{rest}"
    elif tables["communities"].is_empty():
        yield "To see which communities a plan reaches in so large a network, run `workbench network` first."
    if options.pool and (unseeded := tables["networks"].filter(seeds=0).height):
        yield f"{unseeded:,} of the {len(inputs.parts):,} networks get nobody. Give --least to reach them all."
    is_priced_in = inputs.costs[0] == "resistance" or not options.uses_thresholds() or options.accept is not None
    # A surveyed person's threshold is missing only where friends never sway them.
    is_unwilling = pl.col("is_surveyed") & (pl.col("threshold").fill_nan(2) > 1)
    if not is_priced_in and (unwilling := seeds.filter(is_unwilling).height):
        yield f"Friends alone would never persuade {unwilling:,} of those chosen. If they may refuse, give --accept."


def _comparison(tables: Tables, inputs: Inputs) -> Iterator[str]:
    for (rival,), rows in tables["leads"].group_by("rival", maintain_order=True):
        yield f"Under the {words.listed(rows['cost'].to_list(), 'or')} cost, the rule to beat is {_named(rival)}."
    trials = words.counted(tables["trials"].height // tables["policies"].height, "simulation")
    products = f" and {words.counted(len(inputs.products), 'product')}" if inputs.study else ""
    if "plan" in tables:
        names = "`--show plan` lists whom to approach for each"
    elif "people" in tables:
        names = "`--show people` lists whom each policy would approach"
    else:
        names = "Respondents were placed at random, so nobody is named: match them by id for a list"
    yield f"The figures are averages of {trials} on {words.counted(len(inputs.parts), 'network')}{products}. {names}."


def _named(policy: str) -> str:
    return f"{IN_WORDS[policy]} (the policy {policy})"


def _knowledge(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> Iterator[str]:
    if inputs.study is None:
        return
    if coverage < 1:
        note = (
            f"How many contacts it takes to persuade someone (their threshold) was known for {words.share(coverage)} "
            "of people, and drawn from the survey for the rest."
        )
        if inputs.has_one_plan:
            surveyed = tables["plan"].filter(role="seed")["is_surveyed"]
            note += f" It was known for {surveyed.sum():,} of the plan's {words.people(len(surveyed))}."
        yield note
    if options.survey:
        recovery = tables["recovery"].mean().row(0, named=True)
        yield (
            f"Seeds were chosen from simulated surveys, whose partworths correlate at {recovery['correlation']:.2f} "
            f"with the true ones and cover {recovery['coverage']:.0%} of them in 95% intervals."
        )
    elif inputs.study.fit:
        yield "People were chosen on half of the survey's estimates and scored on the other half, so as not to flatter."
    elif errors := list(error_notes(inputs.study, inputs.reliability)):
        yield from errors
    elif {*SEARCHED, *THRESHOLD_AWARE, "top_susceptibility"} & {*inputs.policies}:
        yield "The same thresholds chose and scored the seeds, which flatters the policies that use them."


def _shortcuts(inputs: Inputs, options: Options) -> Iterator[str]:
    """What was cut short on the largest network."""
    network = max(inputs.networks, key=lambda each: each.ties.size)
    eligible, focals, asked = int(network.eligible.sum()), most_focals(network.ties), {*inputs.policies}
    cuts = []
    if left_out := [policy for policy in SLOW_POLICIES if policy in options.policies and policy not in asked]:
        cuts.append(f"{len(left_out)} slow policies were left out (name them with --policy)")
    if eligible > MOST_CANDIDATES and "optimised" in asked:
        cuts.append(f"the search was pruned to the {MOST_CANDIDATES:,} most promising candidates")
    if eligible > focals and asked & {"optimised_cluster", "calibrated_cc", "uncalibrated_cc"}:
        cuts.append(f"whole clusters were tried for {words.people(focals)}")
    if (pivots := max(part.pivots or 0 for part in network.parts)) and asked & {"betweenness", "closeness"}:
        cuts.append(f"betweenness and closeness come from a sample of {words.people(pivots)}")
    if cuts:
        yield f"Because the network is large, {words.listed(cuts)}."
