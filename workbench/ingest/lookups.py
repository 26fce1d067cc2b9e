"""What an import looks its rows up in: an id map, and a survey's design. Each becomes a temporary table."""

from pathlib import Path

from workbench.errors import DataError
from workbench.ingest.formats.surveys import DESIGN
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.side_files import read_table
from workbench.ingest.staging import ID_MAP
from workbench.ingest.table import cell
from workbench.ingest.values.meanings import person_id

_LENT = "_import_lent"


def load_lookups(job: Job) -> None:
    if job.request.id_map:
        _load_id_map(job, job.request.id_map)
    if path := job.request.design:
        names = _load(job, path, DESIGN)
        if [plain_name(name) for name in names[:3]] != ["version", "task", "concept"] or len(names) < 4:
            raise DataError(f"{path.name}: a design has the columns Version, Task, Concept and one per attribute.")
        job.design = tuple(names[3:])


def _load_id_map(job: Job, path: Path) -> None:
    if len(_load(job, path, ID_MAP)) != 2:
        raise DataError(
            f"{path.name}: an id map has a header and two columns: the id in the file, and the id to store."
        )
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE {ID_MAP} AS
        SELECT DISTINCT {person_id("_c0")} AS old, {person_id("_c1")} AS new FROM {ID_MAP}"""
    )
    if twice := job.session.value(f"SELECT old FROM {ID_MAP} GROUP BY old HAVING count(old) > 1 ORDER BY old LIMIT 1"):
        raise DataError(f"{path.name}: {shown(twice)} has two new ids. Keep one.")


def _load(job: Job, path: Path, name: str) -> list[str]:
    """Make the table `name`, whose content counts towards the import's hash, and return the file's columns."""
    rows = read_table(path)
    if rows.is_empty():
        raise DataError(f"{path.name} has no rows under a header. Check the file.")
    with job.session.lending(_LENT, rows.rename({name: cell(index) for index, name in enumerate(rows.columns)})):
        job.session.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS FROM {_LENT}")
    job.side_hash += job.session.value(f"SELECT concat(sum(md5_number_lower(q::VARCHAR))) FROM {name} AS q")
    return rows.columns
