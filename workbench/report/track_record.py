"""The section on what earlier lists and forecasts promised, and what came of them."""

from dataclasses import replace

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.data.track_record import all_records
from workbench.render.report import Section
from workbench.report.excerpts import Excerpts
from workbench.store.session import Session

_LINES_IN_ANSWER = 2
_MOST_LISTS = 4
_MEANINGS = {
    "run_id": "The run that made the promise.",
    "command": "Its command.",
    "list": "The item, category, group or network, where the run made a promise for each.",
    "starts_on": "The first day that the promise is about.",
    "due_on": "The day after the last.",
    "listed": "How many people, items or seeds were on the list.",
    "promised": "The adopters or successes to expect, or the forecast.",
    "delivered": "What came.",
    "rival": "The simple rule or model that the run was compared with.",
    "rival_result": "What the rival's list delivered, or the rival's forecast.",
}


def track_record(excerpts: Excerpts, rows: int) -> list[Section]:
    """One section on the promises that have been scored, if any has."""
    session = excerpts.session
    lines = [excerpts.safe(line) for line in all_records(session)]
    if not lines:
        return []
    select = f"""SELECT {", ".join(_MEANINGS)} FROM track_record
        WHERE status = 'scored' ORDER BY run_id DESC, list, starts_on"""
    table = replace(excerpts.of("track_record", select, rows), title="Each promise that fell due", meanings=_MEANINGS)
    # A list is named by an item, a category or a group, and any of those could be a person.
    is_safe = not excerpts.rule or not excerpts.rule.mentioning({name for row in table.rows if (name := row[2])})
    charts, advice = _lists(session) or (_forecasts(session), "Allow for misses of this size in the next forecasts.")
    return [
        Section(
            title="Track record",
            summary="What earlier lists and forecasts promised, and what came of them.",
            command="workbench query track_record",
            question="Did earlier promises come true?",
            subject="Track record",
            answer=" ".join(lines[:_LINES_IN_ANSWER]),
            advice=advice,
            evidence="measured",
            notes=lines[_LINES_IN_ANSWER:],
            charts=charts,
            tables=[table] if is_safe else [],
            left_out=[] if is_safe else ["its table, since a list's name could identify people"],
            is_synthetic=excerpts.is_synthetic,
        )
    ]


def _lists(session: Session) -> tuple[list[Chart], str] | None:
    """The newest scored lists, as shares of their promises, and the advice that follows."""
    rows = session.rows(
        f"""SELECT command || ', run ' || run_id, sum(delivered) / sum(promised), sum(rival_result) / sum(promised)
        FROM track_record WHERE status = 'scored' AND listed IS NOT NULL
        GROUP BY run_id, command HAVING sum(promised) > 0 ORDER BY run_id DESC LIMIT {_MOST_LISTS}"""
    )
    if not rows:
        return None
    labels, ours, theirs = zip(*rows, strict=True)
    series = (Series("the list", labels, ours), Series("the simple rule's list", labels, theirs, style="baseline"))
    title = f"The newest list to fall due delivered {words.whole_percent(ours[0])} of what it promised"
    chart = Chart(title, "bar", "", "delivered, as a share of the promise", series, 1, "promised", y_unit="share")
    if behind := [label for label, own, rival in rows if rival is not None and own < rival]:
        return [chart], f"Be wary of lists like that of {words.listed(behind)}: a simple rule did better."
    return [chart], "Keep using the lists, and read their promises with this record in mind."


def _forecasts(session: Session) -> list[Chart]:
    """The forecasts of the newest run that has been scored."""
    rows = session.rows(
        """SELECT promised, delivered FROM track_record WHERE status = 'scored' AND listed IS NULL
        QUALIFY run_id = max(run_id) OVER () ORDER BY ALL"""
    )
    if not rows:
        return []
    promised, delivered = zip(*rows, strict=True)
    miss = sum(abs(one - other) for one, other in rows) / len(rows)
    ends = [min(*promised, *delivered), max(*promised, *delivered)]
    series = (Series("forecasts", promised, delivered), Series("no error", ends, ends, style="baseline"))
    title = f"The newest forecasts to fall due missed by {words.amount(miss)} on average"
    return [Chart.from_json(Chart(title, "scatter", "forecast", "what came", series).to_json())]
