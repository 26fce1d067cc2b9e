from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

DATES = ("--train-from", "2020-03-01", "--validate-from", "2020-11-01", "--until", "2021-05-01")


def random_log(seed, items=150, people=300):
    """Whole days, so that times tie, and ids whose order as text is not their order as numbers."""
    random = np.random.default_rng(seed)
    born = random.integers(0, 480, items)
    bought = np.repeat(np.arange(items), random.geometric(1 / 35, items))
    days = born[bought] + random.geometric(1 / 45, len(bought))
    log = pl.DataFrame(
        {
            "person_id": (people * random.random(len(bought)) ** 1.5).astype(int).astype(str),
            "item_id": bought.astype(str),
            "occurred_at": [datetime(2020, 1, 1) + timedelta(int(day)) for day in days],
            "amount": random.integers(1, 50, len(bought)),
            "category": np.array(["it's", 'a "b"'])[bought % 2],
        }
    )
    return log.filter(pl.col("occurred_at") < datetime(2021, 5, 1))


@pytest.fixture
def discover(shell):
    """Runs the command on a new file that holds only `log`, and returns a reader of its tables."""

    def run(log, *options):
        shell.path.unlink(missing_ok=True)
        shell.load("transactions", "log", log.write_csv(datetime_format="%Y-%m-%d %H:%M:%S"))
        shell("discover", *DATES, "--repeats", 20, *options)
        return lambda table: shell.query(f"from latest.discover_{table}")

    return run
