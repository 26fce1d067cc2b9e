"""`forecast launch`: each item's opening, from a fit to all the others."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.forecast import figures
from workbench.analyses.forecast.backtest import Backtest, Scale, upcoming_rows
from workbench.analyses.forecast.launch_items import Launches, read_launches
from workbench.analyses.forecast.options import LaunchOptions
from workbench.analyses.forecast.scoring import score
from workbench.analyses.forecast.study import Study, open_study
from workbench.analyses.forecast.verdict import Wording, notes, verdict
from workbench.errors import DataError
from workbench.stats.arrays import Flags, Floats
from workbench.stats.conformal import half_widths, held_in_pool
from workbench.stats.least_squares import fit_and_predict, leave_one_out
from workbench.store.session import Session

_MODELS = ("naive", "baseline", "search", "combined")
# A group needs this many more launches than it has traits.
_SPARE_ROWS = 6


def read(session: Session, options: LaunchOptions) -> tuple[Study, Launches]:
    study = open_study(session, options, "launch")
    return study, read_launches(session, options, study)


def compute(inputs: tuple[Study, Launches], options: LaunchOptions) -> Result:
    study, launches = inputs
    scale = Scale(options.log_shift, 0 if (launches.items["value"] >= 0).all() else -np.inf)
    outcome = scale.modelled(launches.items["value"].to_numpy())
    attempts = {lead: _backtest(launches, outcome, lead, options.level) for lead in launches.volumes}
    backtests = [each for each in attempts.values() if each]
    if not backtests:
        raise DataError(
            f"Too few launches have an outcome, every trait and a full week of searches: a fit needs {_SPARE_ROWS} "
            "more than it has traits, in each group. Use fewer --traits, no --by or another --lead, or import more."
        )
    first, caveats = backtests[0], study.caveats
    if lacking := [str(lead) for lead, each in attempts.items() if not each]:
        caveats.append(f"Too few launches have searches {words.listed(lacking, 'or')} days before release.")
    if untested := launches.items["value"].count() - len(first.actual):
        caveats.append(f"{words.counted(untested, 'item')} went untested, for want of a trait, searches or peers.")
    tables = study.tables | score(backtests, scale)
    tested = words.counted(len(first.actual), "launch", "launches")
    baseline = "the items' traits" if launches.traits else "the average launch"
    wording = Wording(tested, "day", options.level, baseline, "the average launch")
    said = notes(backtests, tables, wording)
    if options.by is not None:
        said.insert(0, _by_segment(tables["models"].filter(model="combined", lead=first.lead), options.by))
    if not launches.traits and launches.unused_traits:
        unused = words.listed([repr(trait) for trait in launches.unused_traits[:3]], "or")
        said.insert(
            0, f"The baseline knows nothing of the items. Traits such as {unused} may leave search less to add."
        )
    charts = [figures.actual_by_predicted(first, scale, study.series), figures.error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.insert(0, figures.error_by_lead(backtests, scale, "day"))
    return Result(verdict(backtests, tables["next"], wording), tables, charts, study.series, [*said, *caveats])


def _backtest(launches: Launches, outcome: Floats, lead: int, level: float) -> Backtest | None:
    items, is_reported = launches.items, ~np.isnan(outcome)
    days = items["period"].to_physical().to_numpy()
    predicted, held, widths = ({model: np.full(items.height, np.nan) for model in _MODELS} for _ in range(3))
    for is_inside in _groups(items):
        # A trait that a whole group lacks, such as a predecessor's sales, is not asked of it.
        traits = [each for each in launches.traits.values() if not np.isnan(each[is_inside & is_reported]).all()]
        features = np.column_stack([*traits, launches.volumes[lead]])
        is_fitted, is_new = is_inside & is_reported & ~np.isnan(features).any(axis=1), is_inside & ~is_reported
        if is_fitted.sum() < features.shape[1] - 1 + _SPARE_ROWS:
            continue
        for model, columns in zip(
            _MODELS, (features[:, :0], features[:, :-1], features[:, -1:], features), strict=True
        ):
            predicted[model][is_fitted] = leave_one_out(columns[is_fitted], outcome[is_fitted])
            predicted[model][is_new] = fit_and_predict(columns[is_fitted], outcome[is_fitted], columns[is_new])
            errors = np.abs(predicted[model] - outcome)[is_fitted]
            held[model][is_fitted] = held_in_pool(errors, days[is_fitted], 1, level)
            widths[model][is_new] = half_widths(errors, level)
    is_tested = is_reported & ~np.isnan(predicted["combined"])
    if not is_tested.any():
        return None
    return Backtest(
        lead=lead,
        rows=items.filter(is_tested).drop("value"),
        steps=np.arange(is_tested.sum()),
        overlap=None,
        actual=outcome[is_tested],
        predicted=_among(predicted, is_tested),
        held=_among(held, is_tested),
        upcoming=upcoming_rows(
            items.filter(~is_reported), _among(predicted, ~is_reported), _among(widths, ~is_reported)
        ),
    )


def _groups(items: pl.DataFrame) -> list[Flags]:
    if "segment" not in items:
        return [np.ones(items.height, bool)]
    return [(items["segment"] == label).to_numpy() for label in items["segment"].unique()]


def _among(values: dict[str, Floats], kept: Flags) -> dict[str, Floats]:
    return {model: each[kept] for model, each in values.items()}


def _by_segment(combined: pl.DataFrame, by: str) -> str:
    segments = combined.drop_nulls("segment").sort("n", descending=True, maintain_order=True).head(4)
    parts = [
        f"{ratio:.2f} for {label!r}" + ("" if np.isnan(p) else f" ({words.p_value(p)})")
        for label, ratio, p in segments.select("segment", "relative_rmse", "p_value").rows()
    ]
    return f"By {by!r}, search multiplies the error by {words.listed(parts)}."
