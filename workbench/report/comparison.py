"""The section that sets two runs of one analysis side by side."""

from dataclasses import replace

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.findings import Estimate
from workbench.analyses.registry import find_analysis
from workbench.render.report import Section
from workbench.report.excerpts import Excerpts
from workbench.store.runs import Run

_PARTS = {"estimate": "The figure", "lower": "The low end of its interval", "upper": "The high end"}


def comparison(excerpts: Excerpts, before: Run, after: Run, subjects: list[str], rows: int) -> Section:
    """The runs' findings. Options are only named, since their values may be people."""
    runs = (before, after)
    flags = [
        each.flag
        for each in find_analysis(before.command).parameters
        if before.parameters.get(each.name) != after.parameters.get(each.name)
    ]
    sides = (
        f"any_value({part}) FILTER (run_id = {run.run_id:d}) AS {part}_{run.run_id:d}"
        for run in runs
        for part in _PARTS
    )
    select = f"""SELECT finding, {", ".join(sides)} FROM findings
        WHERE run_id IN ({before.run_id:d}, {after.run_id:d})
        GROUP BY finding ORDER BY bool_or(is_headline) DESC, finding"""
    meanings = {f"{part}_{run.run_id}": f"{text} in run {run.run_id}." for run in runs for part, text in _PARTS.items()}
    table = excerpts.of("findings", select, rows)
    table = replace(table, title="What each run found", meanings={"finding": "The claim.", **meanings})
    pair = f"run {before.run_id} against run {after.run_id}"
    section = Section(
        title=f"{before.command.capitalize()}: {pair}",
        summary="What each run found, with its interval.",
        command=f"workbench runs diff {before.run_id} {after.run_id}",
        question="What changed between the two runs?",
        subject=" · ".join(filter(None, [pair, " against ".join(dict.fromkeys(filter(None, subjects)))])),
        answer=f"The runs differ in {words.listed(flags)}." if flags else "The runs have the same options.",
        is_synthetic=before.is_synthetic or after.is_synthetic,
        is_stale=before.is_stale or after.is_stale,
    )
    if excerpts.rule and excerpts.rule.mentioning({str(row[0]) for row in table.rows}):
        return replace(section, left_out=["its table, since a finding's name could identify people"])
    section = replace(section, tables=[table])
    shared = next((row for row in table.rows if row[1] is not None and row[4] is not None), None)
    if shared is None:
        return section
    old, new = (Estimate.of(dict(zip(_PARTS, cells, strict=True)), "estimate") for cells in (shared[1:4], shared[4:]))
    evidence = excerpts.session.value(
        "SELECT min(evidence) FROM findings WHERE run_id = ? AND finding = ?", [after.run_id, shared[0]]
    )
    name, labels = str(shared[0]).replace("_", " "), [f"run {run.run_id}" for run in runs]
    change = f"went from {old.spelled(words.amount)} to {new.spelled(words.amount)}"
    title = f"The figure “{name}” went from {words.amount(old.value)} to {words.amount(new.value)}"
    if old.value == new.value:
        change, title = (
            f"stayed at {new.spelled(words.amount)}",
            f"The figure “{name}” stayed at {words.amount(new.value)}",
        )
    is_advised = before.advice and after.advice
    advised = f", and the advice {'is the same' if before.advice == after.advice else 'changed'}" if is_advised else ""
    # Points, since a longer bar would look better, and for an error it is not.
    points = Series.of_estimates(name, labels, [old.numbers, new.numbers])
    return replace(
        section,
        answer=f"The figure “{name}” {change}{advised}. {section.answer}",
        advice=_advice(old, new),
        evidence=evidence,
        charts=[Chart(title, "scatter", "", name, (points,))],
    )


def _advice(old: Estimate, new: Estimate) -> str:
    if old.value == new.value:
        return "Use either run: they agree on this figure."
    if old.lower <= new.upper and new.lower <= old.upper:
        return "Do not read much into the change, since the two intervals overlap."
    return "Act on the run whose subject, options and data fit your case."
