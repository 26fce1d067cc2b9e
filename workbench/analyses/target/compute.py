"""Studies each campaign, and gathers the result."""

import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.target.added import conclude
from workbench.analyses.target.campaign import NothingToLearn, campaign_name, run_campaign
from workbench.analyses.target.charts import campaign_charts, overall_charts
from workbench.analyses.target.declaration import Options
from workbench.analyses.target.notes import campaign_notes, overall_notes
from workbench.analyses.target.read import Inputs
from workbench.analyses.target.verdict import (
    SEPARATED,
    campaign_findings,
    campaign_verdict,
    overall_findings,
    overall_verdict,
)
from workbench.errors import DataError


def compute(inputs: Inputs, options: Options) -> Result:
    """One campaign's result, or that of one for each item or category."""
    if options.has_several:
        return _compute_each(inputs, options)
    result = run_campaign(inputs, inputs.campaigns[0], options)
    verdict, findings = campaign_verdict(result, inputs), list(campaign_findings(result))
    notes = [*verdict.left_over, *campaign_notes(result, inputs)]
    if inputs.uplift:
        of_scores = verdict.answer
        verdict, added, on_trial = conclude(inputs.uplift, result.tables["people"], options)
        findings, notes = [added, *findings], [*on_trial, f"On the scores: {of_scores}", *notes]
    return Result(
        verdict.answer,
        findings,
        result.tables,
        campaign_charts(result),
        subject=inputs.network,
        notes=notes,
        warnings=[SEPARATED] if result.is_separated else [],
        advice=verdict.advice,
    )


def _compute_each(inputs: Inputs, options: Options) -> Result:
    column, noun = ("category", "category") if options.categories else ("item_id", "item")
    studied, parts = [], dict[str, list[pl.DataFrame]]()
    for campaign in inputs.campaigns:
        try:
            studied.append(run_campaign(inputs, campaign, options))
            tables = studied[-1].tables
        except NothingToLearn as reason:
            tables = {"campaigns": pl.DataFrame({"note": str(reason)})}
        label = pl.lit(campaign_name(campaign.outcome)).alias(column)
        for name, table in tables.items():
            parts.setdefault(name, []).append(table if name == "promises" else table.with_columns(label))
    tables = {name: pl.concat(frames, how="diagonal_relaxed") for name, frames in parts.items()}
    campaigns = tables["campaigns"]
    if not studied:
        raise DataError(f"No {noun} can be predicted. The first is {campaigns[column][0]!r}: {campaigns['note'][0]}")
    tables["best_next"] = _best_next(tables["people"], column)
    verdict, notes = overall_verdict(studied), overall_notes(studied, inputs)
    findings = overall_findings(studied)
    charts = overall_charts(studied, noun)
    return Result(
        verdict.answer, findings, tables, charts, inputs.network, notes, headline="campaigns", advice=verdict.advice
    )


def _best_next(people: pl.DataFrame, column: str) -> pl.DataFrame:
    """Each person's likeliest campaign, the likeliest people first."""
    ordered = people.drop("rank", "own_score").sort("score", "person_id", column, descending=[True, False, False])
    return ordered.unique("person_id", keep="first", maintain_order=True).with_row_index("rank", 1)
