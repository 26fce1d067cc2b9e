"""Adoption thresholds that were measured elsewhere."""

from statistics import NormalDist

from workbench.errors import Fix
from workbench.ingest import rejects
from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.writers.traits import check_repeats
from workbench.store.quoting import identifier, literal
from workbench.words import counted

_KEY = ["study", "person_id", "product"]
# The width of a 95% interval, in standard errors.
_WIDTH = 2 * NormalDist().inv_cdf(0.975)


def check_thresholds(job: Job, staged: Staged) -> None:
    """A person has one threshold for each product, and perhaps its error or both ends of its interval."""
    if ("lower" in staged.fields) != ("upper" in staged.fields):
        raise job.error("an interval needs both `lower` and `upper`. Name the other with --map, or rename this one.")
    if "resistance" not in staged.fields and "threshold" not in staged.calculated:
        _refuse_other_units(job, staged.fields["threshold"])
    rejects.reject(job, "error < 0", literal("is negative, and a standard error cannot be"), value="error")
    rejects.reject(job, "lower > upper", literal("is a lower end above its upper end"), value="lower")
    check_repeats(job, _KEY, ["threshold", "resistance", "error", "lower", "upper"], "person and product")


def _refuse_other_units(job: Job, column: str) -> None:
    """A threshold above 1 means never, so percentages or counts would make almost nobody adopt."""
    [(lowest, highest, shares, above)] = job.session.rows(
        f"""SELECT min(threshold), max(threshold), count(*) FILTER (threshold > 0 AND threshold < 1),
        avg((threshold > 1)::INTEGER) FROM {STAGED}"""
    )
    if above and lowest >= 0 and (not shares or above >= 0.9):
        raise job.error(
            f"a threshold is a share of a person's contacts, and these run from {lowest:g} to {highest:g}. Are they "
            "percentages or counts? For percentages add --map 'threshold=threshold/100', with your column's name. "
            "Divide counts by each person's number of contacts. If above 1 means never, use 'threshold=threshold*1'.",
            fixes=[
                Fix("They are percentages", map={"threshold": f"{identifier(column)}/100"}),
                Fix("They are shares, and above 1 means never", map={"threshold": f"{identifier(column)}*1"}),
            ],
        )


def write_thresholds(job: Job, staged: Staged) -> Changes:
    """Store the thresholds. Without an `error`, the standard error is (upper - lower) / (2 * 1.96)."""
    rows = f"""SELECT {", ".join(_KEY)}, threshold, resistance,
        coalesce(error, (upper - lower) / {_WIDTH}) AS error FROM {STAGED}"""
    job.session.execute(f"INSERT INTO store.thresholds BY NAME SELECT {job.import_id} AS import_id, * FROM ({rows})")
    [(people, products)] = job.session.rows(f"SELECT count(DISTINCT person_id), count(DISTINCT product) FROM {STAGED}")
    job.note(f"{counted(people, 'person', 'people')}, {counted(products, 'product')}.")
    return Changes()
