"""Studies each campaign, and gathers the result."""

import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.target.campaign import NothingToLearn, run_campaign
from workbench.analyses.target.charts import campaign_charts, overall_charts
from workbench.analyses.target.declaration import Options
from workbench.analyses.target.read import Inputs
from workbench.analyses.target.verdict import (
    SEPARATED,
    campaign_findings,
    campaign_notes,
    campaign_verdict,
    overall_findings,
    overall_notes,
    overall_verdict,
)
from workbench.errors import DataError


def compute(inputs: Inputs, options: Options) -> Result:
    if options.each:
        return _compute_each(inputs, options)
    result = run_campaign(inputs, inputs.campaigns[0], options)
    return Result(
        campaign_verdict(result, inputs),
        list(campaign_findings(result)),
        result.tables,
        campaign_charts(result),
        subject=inputs.network,
        notes=campaign_notes(result, inputs),
        warnings=[SEPARATED] if result.is_separated else [],
    )


def _compute_each(inputs: Inputs, options: Options) -> Result:
    studied, parts = [], dict[str, list[pl.DataFrame]]()
    for campaign in inputs.campaigns:
        try:
            studied.append(run_campaign(inputs, campaign, options))
            tables = studied[-1].tables
        except NothingToLearn as reason:
            tables = {"campaigns": pl.DataFrame({"note": str(reason)})}
        for name, table in tables.items():
            parts.setdefault(name, []).append(table.with_columns(item_id=pl.lit(campaign.item_id)))
    tables = {name: pl.concat(frames, how="diagonal_relaxed") for name, frames in parts.items()}
    campaigns = tables["campaigns"]
    if not studied:
        raise DataError(f"No item can be predicted. The first is {campaigns['item_id'][0]!r}: {campaigns['note'][0]}")
    verdict, notes = overall_verdict(studied), overall_notes(studied, inputs)
    findings = overall_findings(studied)
    return Result(verdict, findings, tables, overall_charts(studied), inputs.network, notes, headline="campaigns")
