"""Fits the hazard under each control, tests it on later periods, and fills the tables."""

from dataclasses import asdict

import numpy as np
import polars as pl

from workbench import progress, words
from workbench.analyses.declaration import Result
from workbench.analyses.diffusion import verdict
from workbench.analyses.diffusion.backtest import FEWEST_ADOPTIONS, backtest
from workbench.analyses.diffusion.charts import charts
from workbench.analyses.diffusion.curves import adopter_categories, bass_curve, curve_table, rates_table
from workbench.analyses.diffusion.declaration import Options
from workbench.analyses.diffusion.history import History
from workbench.analyses.diffusion.model import Model, all_controls, informative, personal_terms
from workbench.analyses.diffusion.panel import Panel, RiskSet, build_panel
from workbench.analyses.findings import Estimate
from workbench.errors import DataError
from workbench.spreading.hazard import Hazard
from workbench.stats.logistic import expit


def compute(history: History, options: Options) -> Result:
    """The steps, from the history to the result."""
    with progress.task("Measuring exposure"):
        panel = build_panel(history)
    with progress.task("Fitting"):
        models = fit_controls(panel)
        model = models["likeness"].for_prediction(panel.risk_sets)
    periods = history.periods.count
    horizon = options.horizon or int(np.clip((periods - max(history.adopted.min(), 0)) // 3, 1, 12))
    with progress.task("Backtesting"):
        tested = backtest(panel, periods - horizon, options.random_seed)

    hazards = [model.hazard(end) for end in panel.ends]
    people = pl.concat(_people(panel, end, hazard) for end, hazard in zip(panel.ends, hazards, strict=True))
    tables = {
        "effects": pl.DataFrame([{"control": name, **each.row("share")} for name, each in models.items()]),
        "rates": rates_table(panel),
        "people": people.sort("chance", "adopted_on", descending=[True, False], nulls_last=True, maintain_order=True),
        "networks": pl.DataFrame({"network": history.networks}),
        "levels": _levels(model, hazards, horizon),
        **_items_and_curve(panel, horizon),
        **({"shapes": tested.shapes, "backtest": tested.forecasts} if tested else {}),
    }
    effect = verdict.Effect.of(models)
    said = verdict.verdict(effect, history, options.category)
    return Result(
        said.answer,
        verdict.findings(effect, _self_reliance(model, hazards, horizon), tables),
        tables,
        charts(tables, effect, history.periods.length),
        subject=options.category or ", ".join(history.item_ids[:3]) + ", …" * (len(history.item_ids) > 3),
        advice=said.advice,
        notes=[*said.left_over, *verdict.notes(effect, model, tables)],
        warnings=verdict.warnings(history),
    )


def fit_controls(panel: Panel) -> dict[str, Model]:
    """The effect of the share of adopting contacts, under each of the nested controls."""
    _require_evidence(panel)
    raw = Model.of(panel, panel.risk_sets, ["contacts", "share"])
    _require_effect(raw)
    personal = personal_terms(panel)
    traits = Model.of(panel, panel.risk_sets, ["contacts", *personal, "share"], raw) if personal else raw
    likeness = Model.of(panel, panel.risk_sets, [*all_controls(panel), "share"], traits)
    _require_effect(likeness)
    return {"raw": raw, "traits": traits, "likeness": likeness}


def _require_evidence(panel: Panel) -> None:
    history, length = panel.history, panel.history.periods.length
    adoptions = sum(int(each.adopts.sum()) for each in informative(panel.risk_sets))
    if adoptions >= FEWEST_ADOPTIONS:
        return
    times = [np.unique(each[each < history.periods.count]) for each in history.adopted]
    if all(len(each) == 1 and each[0] >= 0 for each in times):
        raise DataError(
            f"Everyone who adopted {history.subject} did so in the same {length}, so nobody could follow a contact. "
            "Give a shorter --period, if the dates allow it."
        )
    raise DataError(
        f"Only {words.counted(adoptions, 'adoption')} of {history.subject} came after its first {length} and while "
        f"others held back, and a fit needs {FEWEST_ADOPTIONS}. Give a longer time, a shorter --period or more items."
    )


def _require_effect(model: Model) -> None:
    if model.fit.is_unbounded[-1]:
        side = "more" if model.coefficient("share") > 0 else "less"
        raise DataError(
            f"Exposure predicts adoption perfectly: people adopted only where their contacts had done so {side} than "
            "others' had. No finite effect fits that. If the network was made from these adoptions, use another "
            "--network, and otherwise pool more items or periods."
        )
    if np.isnan(model.error("share")):
        raise DataError(
            "People who are alike never differed in the share of their contacts who had adopted, so its effect cannot "
            "be told. Either no adopter has ties, or all are tied to all of their group. Check the --network."
        )


def _people(panel: Panel, end: RiskSet, hazard: Hazard | None) -> pl.DataFrame:
    history, item = panel.history, end.item
    has_adopted = history.adopted[item] < history.periods.count
    chances = np.full(len(has_adopted), np.nan)
    if hazard:
        chances = expit(hazard.unprompted(hazard.contagion) + hazard.contagion * end.columns["share"].astype(float))
    days = np.datetime64(history.periods.first_day) + np.where(has_adopted, history.days[item], 0)
    columns = {
        "person_id": history.person_ids,
        # Rounded, so that the order of a sum cannot decide the order of the list.
        "chance": np.where(has_adopted, np.nan, chances.round(12)),
        "adopted_on": np.where(has_adopted, days, np.datetime64("NaT", "D")),
        "category": adopter_categories(history.adopted[item], history.periods.count),
        "contacts": panel.contacts[item],
        "adopting_contacts": panel.counts[item],
        "exposure": panel.counts[item].astype(float) / np.maximum(panel.contacts[item], 1),
        "propensity": hazard.propensities if hazard else chances,
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(item_id=pl.lit(history.item_ids[item]))


def _levels(model: Model, hazards: list[Hazard | None], horizon: int) -> pl.DataFrame:
    """The launch's level goes with the final propensities, which hold the most about who is inclined."""
    rows = []
    for item, (item_id, hazard) in enumerate(zip(model.panel.history.item_ids, hazards, strict=True)):
        if hazard:
            early = [each for each in model.panel.risk_sets if each.item == item][:horizon]
            stages = {"recent": hazard.level, "launch": model.launch_level(early, hazard.propensities)}
            rows += [{"item_id": item_id, "stage": stage, **asdict(level)} for stage, level in stages.items()]
    return pl.DataFrame(rows)


def _items_and_curve(panel: Panel, horizon: int) -> dict[str, pl.DataFrame]:
    history, rows, curves = panel.history, [], []
    for item, item_id in enumerate(history.item_ids):
        bass, values = bass_curve(history, item, horizon)
        curves.append(curve_table(history, item, values))
        own = [each.adopts for each in panel.risk_sets if each.item == item]
        totals = {
            "adopters": int((history.adopted[item] < history.periods.count).sum()),
            "outsiders": history.outsiders[item],
            "person_periods": sum(map(len, own)),
            "adoptions": int(sum(map(np.count_nonzero, own))),
        }
        rows.append({"item_id": item_id, **totals, **(asdict(bass) if bass else dict.fromkeys("pqm", np.nan))})
    items = pl.DataFrame(rows).with_columns(period=pl.lit(history.periods.length), horizon=horizon)
    return {"items": items, "curve": pl.concat(curves)}


def _self_reliance(model: Model, hazards: list[Hazard | None], horizon: int) -> Estimate:
    """1 less the mean rise in a person's chance over the horizon, from no adopting contacts to all. β is cut at 0."""

    def at(contagion: float) -> float:
        rises = [
            np.mean(expit(-unprompted) ** horizon - expit(-unprompted - contagion) ** horizon)
            for unprompted in (hazard.unprompted(contagion) for hazard in hazards if hazard)
        ]
        return 1 - float(np.mean(rises))

    # The rise need not grow with β throughout, since α falls to make up for it.
    values = [at(max(contagion, 0)) for contagion in model.estimate("share").numbers]
    return Estimate(values[0], min(values), max(values))
