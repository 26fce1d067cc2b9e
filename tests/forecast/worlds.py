"""Small series for the tests, and the calls that load and forecast them."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis

SUNDAY = date(2019, 1, 6)


def week(number):
    return SUNDAY + timedelta(weeks=int(number))


def weeks(count):
    return [week(number) for number in range(count)]


def demand(count, seed=0):
    """An outcome that follows its own past and this period's searching."""
    random = np.random.default_rng(seed)
    volume = random.poisson(50, count).astype(float)
    value = 20 + 0.5 * volume + random.normal(0, 2, count)
    for step in range(1, count):
        value[step] += 0.5 * value[step - 1]
    return value, volume


def load(shell, kind, name, columns, *options):
    return shell.load(kind, name, pl.DataFrame(columns).fill_nan(None).drop_nulls().write_csv(), *options)


def load_series(shell, value, **terms):
    load(shell, "outcomes", "sales", {"period": weeks(len(value)), "value": value})
    if terms:
        parts = [
            pl.DataFrame({"time": weeks(len(each)), "query": term, "volume": each}) for term, each in terms.items()
        ]
        load(shell, "searches", "terms", pl.concat(parts))


def forecast(shell, kind, **values):
    """Run, and return the verdict and notes, a line each."""
    run = run_analysis(shell.database, find_analysis(f"forecast {kind}"), values)
    return "\n".join([run.verdict, *run.notes])


def select(shell, sql):
    with shell.database.read() as session:
        return session.frame(sql)


def table(shell, name):
    return select(shell, f"FROM latest.forecast_{name}")


def scores(shell, column):
    return dict(table(shell, "models").select("model", column).rows())
