"""`workbench viral` against a polars and scipy.sparse script, on 2M people and 10M edges with text ids."""

import shutil
import subprocess
import sys

import numpy as np
import polars as pl

from benchmarks.harness import DATA, ROOT, WORKBENCH, arguments, compare, time_process
from workbench.api.database import open_database
from workbench.querying.query import query_frame


def write_inputs(people: int, stem: str) -> None:
    """A few people are trusted by many. A third of the ties stay within circles of a hundred."""
    random, edges = np.random.default_rng(0), 5 * people
    sources = random.integers(people, size=edges)
    famous = random.permutation(people)[(people * random.random(edges) ** 2.5).astype(int)]
    near = np.minimum(sources // 100 * 100 + random.integers(100, size=edges), people - 1)
    targets = np.where(random.random(edges) < 1 / 3, near, famous)
    ids = "customer-" + pl.Series(random.permutation(people)).cast(pl.String)
    pl.DataFrame({"source": ids[sources], "target": ids[targets]}).write_parquet(DATA / f"{stem}_edges.parquet")
    chances = random.beta(2, 12, people).round(4)
    pl.DataFrame({"person_id": ids, "chance": chances}).write_parquet(DATA / f"{stem}_people.parquet")
    draft = DATA / f"{stem}_draft.duckdb"
    draft.unlink(missing_ok=True)
    for kind, *flags in (("people",), ("edges", "--directed")):
        command = [*WORKBENCH, "import", kind, DATA / f"{stem}_{kind}.parquet", *flags, "--db", draft]
        subprocess.run(command, check=True, cwd=ROOT)
    draft.rename(DATA / f"{stem}.duckdb")


def main() -> None:
    given = arguments(__doc__)
    people = round(2_000_000 * given.size)
    stem = f"viral_{people}"
    clean, used, answer = DATA / f"{stem}.duckdb", DATA / "viral_run.duckdb", DATA / "viral_peer.parquet"
    if not clean.exists():
        write_inputs(people, stem)

    def start_afresh() -> None:
        """A copied file is inspected once, as one from another program. That is no part of the job."""
        shutil.copy(clean, used)
        subprocess.run([*WORKBENCH, "query", "SELECT 1", "--db", used], check=True, capture_output=True, cwd=ROOT)

    command = (*WORKBENCH, "viral", "--intrinsic", "chance", "--cost", 0.1, "--db", used)
    ours = time_process(*command, repeats=given.repeats, before=start_afresh)
    files = DATA / f"{stem}_edges.parquet", DATA / f"{stem}_people.parquet", answer
    peer = time_process(sys.executable, "-m", "benchmarks.viral_peer", *files, repeats=given.repeats)

    both = query_frame(open_database(used), "FROM latest.viral_people").join(pl.read_parquet(answer), on="person_id")
    assert both.height == people
    assert np.allclose(both["total_value"], both["total_value_right"], rtol=1e-7, atol=1e-7)
    assert (both["is_marketed"] != both["is_marketed_right"]).filter(both["total_value"].abs() > 1e-7).sum() == 0
    compare(f"viral, {people:,} people and {5 * people:,} edges", ours, "polars and scipy.sparse", peer, 3)


if __name__ == "__main__":
    main()
