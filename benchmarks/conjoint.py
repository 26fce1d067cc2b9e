"""Effective samples per second against R's bayesm on the camera study, and how time grows with respondents.

Both sides use bayesm's prior, count their warm-up, and are scored by one estimator on their worst population mean.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import ROOT, SHARED, WORKBENCH, arguments, time_call, time_process
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import build_design
from workbench.analyses.conjoint.priors import build_model
from workbench.analyses.conjoint.read import read
from workbench.api.database import open_database
from workbench.querying.query import query_frame
from workbench.sample import survey
from workbench.sample.world import World
from workbench.stats.arrays import random_stream
from workbench.stats.convergence import effective_size
from workbench.stats.hierarchical_logit.sampler import Effort, sample_posterior

CAMERA = SHARED / "data" / "choices" / "camera.csv"


def against_bayesm(folder: Path, iterations: int, repeats: int) -> None:
    path = folder / "camera.duckdb"
    time_process(*WORKBENCH, "import", "choices", CAMERA, "--db", path, repeats=1)
    command = (*WORKBENCH, "conjoint", "--prior", "bayesm", "--db", path)
    # The first run compiles the kernels.
    time_process(*command, repeats=1)
    whole = time_process(*command, repeats=repeats).seconds
    database = open_database(path)
    size = query_frame(database, "SELECT min(ess) FROM latest.conjoint_population").item()

    options = Options(prior="bayesm")
    with database.read() as session:
        design = build_design(read(session, options), ())
    model = build_model(design, options)

    def sample() -> float:
        return float(
            sample_posterior(design.answers, model, Effort(), random_stream(0, "conjoint")).effective_sizes.min()
        )

    own_size, sampler = sample(), time_call(sample, repeats).seconds

    peer_whole = time_process(
        "Rscript", ROOT / "benchmarks" / "conjoint_bayesm.R", CAMERA, iterations, folder, repeats=1
    )
    peer_size = effective_size(pl.read_csv(folder / "means.csv").to_numpy()[None]).min()
    _report("whole command", size, whole, peer_size, peer_whole.seconds, 300)
    _report("sampler alone", own_size, sampler, peer_size, float((folder / "seconds").read_text()), 300)

    theirs = pl.read_csv(folder / "partworths.csv").unpivot(index="respondent", variable_name="parameter")
    ours = query_frame(database, "SELECT respondent_id::BIGINT AS respondent, * FROM latest.conjoint_partworths")
    both = ours.join(theirs, ["respondent", "parameter"])
    correlation = np.corrcoef(both["mean"], both["value"])[0, 1]
    print(f"partworths correlate with this bayesm run's at {correlation:.4f}")
    if correlation < 0.98:
        raise SystemExit("The two disagree.")


def _report(task: str, size: float, seconds: float, peer_size: float, peer_seconds: float, target: float) -> None:
    ratio = size / seconds / (peer_size / peer_seconds)
    print(
        f"{task}: workbench {size:,.0f} effective samples in {seconds:.3g} s; bayesm {peer_size:,.0f} in "
        f"{peer_seconds:.3g} s; {ratio:.0f}× (target {target}×, {'holds' if ratio >= target else 'FALLS SHORT'})"
    )


def growth(folder: Path, most: int, repeats: int) -> None:
    """On the sample's survey, made larger."""
    timings = []
    for respondents in (most // 10, most):
        file, path = folder / f"{respondents}.parquet", folder / f"{respondents}.duckdb"
        [answers] = survey.datasets(World(scale=respondents / survey.RESPONDENTS_AT_SCALE_ONE))
        answers.rows.write_parquet(file)
        time_process(*WORKBENCH, "import", "choices", file, "--db", path, repeats=1)
        timings.append(time_process(*WORKBENCH, "conjoint", "--db", path, repeats=repeats))
        print(f"{respondents:,} respondents: {timings[-1]}")
    ratio = timings[1].seconds / timings[0].seconds
    verdict = "holds" if ratio <= 12 and (timings[1].peak_mb or 0) < 1200 else "FALLS SHORT"
    print(f"ten times the respondents: {ratio:.3g}× the time (at most 12×, under 1.2 GB: {verdict})")


if __name__ == "__main__":
    given = arguments(__doc__)
    with TemporaryDirectory() as scratch:
        against_bayesm(Path(scratch), max(round(20 * given.size), 2) * 1000, given.repeats)
        growth(Path(scratch), max(round(30_000 * given.size), 200), given.repeats)
