"""The arms of trials that were randomised elsewhere."""

from workbench.ingest import rejects
from workbench.ingest.job import STAGED, Job, some
from workbench.ingest.overlap import settle_overlap
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.writers.traits import check_repeats
from workbench.store.quoting import literal

_KEY = ["experiment", "person_id"]
_DESIGN = ["probability", "block", "cluster", "starts_at"]


def check_assignments(job: Job, staged: Staged) -> None:
    """A person is in one arm. Of someone in two, no row is kept, since either could be the true one."""
    person = f"OVER (PARTITION BY {', '.join(_KEY)})"
    rejects.reject(job, f"min(arm) {person} <> max(arm) {person}", literal("is in two arms"), value="person_id")
    rejects.reject(job, "probability = 0", literal("was given an arm that had no chance"), value="person_id")
    check_repeats(job, _KEY, _DESIGN, "person")


def write_assignments(job: Job, staged: Staged) -> Changes:
    """Store the assignments. A trial that was drawn in this file is never added to."""
    session = job.session
    drawn = (
        f"SELECT min(experiment) FROM store.assignments SEMI JOIN {STAGED} USING (experiment) WHERE import_id IS NULL"
    )
    if name := session.value(drawn):
        raise job.error(f"the experiment {name} was drawn in this file, and cannot change. Give another --name.")
    rows = f"SELECT rowid AS id, {', '.join([*_KEY, 'arm', *_DESIGN])} FROM {STAGED}"
    changes = settle_overlap(job, "assignments", rows, _KEY, tiebreak="arm", is_unique=True)
    session.execute(
        f"INSERT INTO store.assignments BY NAME SELECT {job.import_id} AS import_id, * EXCLUDE (id) FROM ({rows})"
    )
    if arms := session.rows(f"SELECT arm, count(*) FROM {STAGED} GROUP BY arm ORDER BY arm"):
        job.note(f"Arms: {some([f'{arm} ({count:,})' for arm, count in arms])}.")
    return changes
