"""`workbench target` on 2M people and 10M edges with text ids, against a polars and scikit-learn script."""

import shutil
import subprocess
import sys
from hashlib import md5
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks.harness import DATA, ROOT, WORKBENCH, arguments, compare, time_process
from benchmarks.target_peer import SPLIT, START, UNTIL
from workbench.sample import town
from workbench.sample.world import World

MOST_MB = 3000


def write_inputs(folder: Path, world: World) -> None:
    """The town, and a year in which about 30% buy each half, by a taste that neighbours share."""
    folder.mkdir(exist_ok=True)
    people, edges = (each.rows.sample(fraction=1, shuffle=True, seed=0) for each in town.datasets(world))
    random = world.random("target benchmark")
    buyers = np.repeat(np.arange(world.size), random.poisson(0.6 * np.exp(world.openness + (44 - world.ages) / 50)))
    transactions = pl.DataFrame(
        {
            "person_id": world.person_ids[buyers],
            "item_id": pl.Series(random.integers(100, size=len(buyers))).cast(pl.String),
            "second": random.integers(int((UNTIL - START).total_seconds()), size=len(buyers)),
            "amount": random.lognormal(3, 0.8, len(buyers)).round(2),
        }
    ).sort("second")
    transactions = transactions.with_columns(occurred_at=START + pl.duration(seconds="second")).drop("second")
    folds = [int(md5(f"0:{person}".encode()).hexdigest()[:8], 16) % 5 for person in people["person_id"]]
    pl.DataFrame({"fold": folds}).write_parquet(folder / "folds.parquet")
    draft = folder / "draft.duckdb"
    draft.unlink(missing_ok=True)
    for kind, rows in {"people": people, "edges": edges, "transactions": transactions}.items():
        rows.write_parquet(folder / f"{kind}.parquet")
        subprocess.run([*WORKBENCH, "import", kind, folder / f"{kind}.parquet", "--db", draft], check=True, cwd=ROOT)
    draft.rename(folder / "imported.duckdb")


def check_agreement(folder: Path) -> None:
    with duckdb.connect(folder / "run.duckdb", read_only=True) as file:
        [(models, lift, rmse)] = file.execute(
            """SELECT count(*), max(abs(ours.lift - peer.lift)), max(abs(ours.rmse - peer.rmse))
            FROM latest.target_models AS ours JOIN read_parquet(?) AS peer USING (baseline, model)""",
            [str(folder / "peer_models.parquet")],
        ).fetchall()
        [(score,)] = file.execute(
            """SELECT max(coalesce(greatest(abs(ours.score - peer.score), abs(ours.own_score - peer.own_score)), 1))
            FROM latest.target_people AS ours FULL JOIN read_parquet(?) AS peer USING (person_id)""",
            [str(folder / "peer_people.parquet")],
        ).fetchall()
    print(f"Largest differences over {models} models: lift {lift:.2g}, RMSE {rmse:.2g}, a person's score {score:.2g}")
    # scikit-learn stops at its default tolerance, a little short of the maximum.
    if models != 21 or lift > 0.01 or rmse > 1e-5 or score > 0.01:
        raise SystemExit("The two disagree.")


def main() -> None:
    given = arguments(__doc__)
    world = World(scale=1000 * given.size)
    folder = DATA / f"target_{world.size}"
    if not (folder / "imported.duckdb").exists():
        # In a process of its own, since a child starts with its parent's peak memory.
        code = f"import benchmarks.target as t; t.write_inputs(t.Path({str(folder)!r}), t.World({world.scale}))"
        subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
    options = (
        "--split",
        SPLIT.date(),
        "--until",
        UNTIL.date(),
        "--traits",
        "age,gender",
        "--db",
        folder / "run.duckdb",
    )

    def start_afresh() -> None:
        """A copied file is inspected once, as one from another program. That is no part of the job."""
        used = shutil.copy(folder / "imported.duckdb", folder / "run.duckdb")
        subprocess.run([*WORKBENCH, "query", "SELECT 1", "--db", used], check=True, capture_output=True, cwd=ROOT)

    ours = time_process(*WORKBENCH, "target", *options, repeats=given.repeats, before=start_afresh)
    peer = time_process(sys.executable, "-m", "benchmarks.target_peer", folder, repeats=given.repeats)
    check_agreement(folder)
    compare(f"target on {world.size:,} people", ours, "polars and scikit-learn", peer, 3)
    print(f"Peak memory {'is under' if (ours.peak_mb or 0) < MOST_MB else 'EXCEEDS'} {MOST_MB:,} MB.")


if __name__ == "__main__":
    main()
