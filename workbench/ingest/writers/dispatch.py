"""What each kind checks across its rows, and where they go."""

from collections.abc import Collection

from workbench.ingest.job import Job
from workbench.ingest.writers import choices, edges, events, outcomes, searches, traits
from workbench.ingest.writers.traits import Column, check_repeats


def check(job: Job, columns: list[Column]) -> None:
    others = [sql for sql, _, _ in columns]
    match job.request.kind:
        case "people":
            check_repeats(job, ["person_id"], others, "person")
        case "items":
            check_repeats(job, ["item_id"], ["category", "released_on", *others], "item")
        case "thresholds":
            check_repeats(job, ["study", "person_id", "product"], ["threshold", "resistance"], "person and product")
        case "outcomes":
            outcomes.refuse_unnamed_items(job)
            check_repeats(job, ["series", "item_id", "period", "known_at"], ["value"], "period")
        case "searches" if job.terms:
            check_repeats(job, ["query", "item_id", "url", "occurred_at"], ["volume"], "term and period")
        case "choices":
            choices.check_choices(job, columns)


def write(job: Job, found: Collection[str], columns: list[Column]) -> None:
    match job.request.kind:
        case "people":
            traits.write_traits(job, "people", columns)
        case "items":
            own = [(name, name, type_) for name, type_ in (("category", "VARCHAR"), ("released_on", "DATE"))]
            traits.write_traits(job, "items", [column for column in own if column[0] in found] + columns)
        case "table":
            traits.write_table(job, columns)
        case "edges":
            edges.write_edges(job)
        case "calls":
            events.write_calls(job)
        case "transactions":
            events.write_transactions(job, has_category="category" in found)
        case "choices":
            choices.write_choices(job, columns)
        case "thresholds":
            choices.write_thresholds(job)
        case "searches":
            searches.write_searches(job, has_volume="volume" in found)
        case "outcomes":
            outcomes.write_outcomes(job)
