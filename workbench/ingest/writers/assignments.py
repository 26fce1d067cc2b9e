"""The arms of trials that were randomised elsewhere."""

from workbench.ingest import rejects
from workbench.ingest.job import STAGED, Job, some
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.writers.traits import check_repeats
from workbench.store.quoting import literal

_KEY = ["experiment", "person_id"]
_DESIGN = ["probability", "block", "cluster", "starts_at"]


def check_assignments(job: Job, staged: Staged) -> None:
    """A person is in one arm. Of someone in two, no row is kept, since either could be the true one."""
    if name := job.session.value(
        f"""SELECT min(experiment) FROM store.assignments JOIN store.imports USING (import_id)
        WHERE source = 'experiment design' AND experiment IN (SELECT experiment FROM {STAGED})"""
    ):
        raise job.error(f"the experiment {name} was drawn in this file, and cannot change. Give another --name.")
    person = f"OVER (PARTITION BY {', '.join(_KEY)})"
    rejects.reject(job, f"min(arm) {person} <> max(arm) {person}", literal("is in two arms"), value="person_id")
    rejects.reject(job, "probability = 0", literal("was given an arm that had no chance"), value="person_id")
    check_repeats(job, _KEY, _DESIGN, "person")


def write_assignments(job: Job, staged: Staged) -> Changes:
    """Store the assignments."""
    session = job.session
    rows = f"SELECT {', '.join([*_KEY, 'arm', *_DESIGN])} FROM {STAGED}"
    session.execute(f"INSERT INTO store.assignments BY NAME SELECT {job.import_id} AS import_id, * FROM ({rows})")
    if arms := session.rows(f"SELECT arm, count(*) FROM {STAGED} GROUP BY arm ORDER BY arm"):
        job.note(f"Arms: {some([f'{arm} ({count:,})' for arm, count in arms])}.")
    return Changes()
