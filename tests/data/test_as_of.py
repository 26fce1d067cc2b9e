import random
from datetime import date, timedelta

import polars as pl
import pytest

import workbench
from workbench.store import built_ins

CUT = date(2024, 7, 1)
PERIOD = "'2024-01-01', '2030-01-01'"
# Arguments that reach as far into the future as each macro lets them.
CALLS = {
    "adopting_contacts": PERIOD,
    "adoption_steps": PERIOD,
    "call_traits": "",
    "earliest_customers": "3",
    "item_cohorts": PERIOD + ", min_customers := 1",
    "matched_searches": "title := 'item_id'",
    "mutual_calls_between": PERIOD,
    "outcome_lags": "'sales', [-4, 1]",
    "person_periods": PERIOD,
    "pre_release_volume": "[1]",
    "query_matches": "title := 'item_id'",
    "search_ranks": "'sales', 'week', '2024-01-01'",
    "search_volume": "'week'",
    "surprisal_inputs": PERIOD + ", min_customers := 1",
    "target_features": PERIOD,
}


def add_rows(file, chance, first_day, days, people, items):
    def some(prefix, count):
        return [f"{prefix}{chance.randrange(count)}" for _ in range(300)]

    times = [first_day + timedelta(days=chance.randrange(days)) for _ in range(300)]
    weeks = [first_day + timedelta(weeks=week) for week in range(days // 7)]
    sales = {"person_id": some("p", people), "item_id": some("i", items), "occurred_at": times}
    # Earlier rows give no category, so that one from the future would show.
    file.import_frame("transactions", pl.DataFrame(sales | ({"category": some("c", 3)} if first_day == CUT else {})))
    file.import_frame("calls", pl.DataFrame({"caller": some("p", people + 5), "callee": some("p", 9), "time": times}))
    file.import_frame("searches", pl.DataFrame({"query": some("i", items), "time": times}))
    figures = pl.DataFrame({"period": weeks, "value": [chance.random() for _ in weeks]})
    file.import_frame("outcomes", figures, name="sales")


def everything(file):
    """The rows of every built-in view and table macro, and of every table behind them, as of the cut."""
    sources = []
    for name, path in built_ins.files().items():
        sql = path.read_text()
        if "CREATE MACRO" not in sql:
            sources.append(name)
        elif "AS TABLE" in sql and not name.startswith("store."):
            sources.append(f"{name}({CALLS[name]})")
    sources += ["store.transactions", "workbench.main.adoptions", "latest.target_people", "results.target_people"]
    rows = " UNION ALL ".join(
        f"SELECT {place} AS place, regexp_replace(rows::VARCHAR, '(\\.\\d{{8}})\\d+', '\\1', 'g') FROM {source} AS rows"
        for place, source in enumerate(sources)
    )
    found = file.query(f"{rows} ORDER BY ALL", as_of=CUT).rows()
    return {source: [row for at, row in found if at == place] for place, source in enumerate(sources)}


@pytest.mark.parametrize("seed", range(3))
def test_no_view_or_macro_changes_when_later_rows_are_added(shell, seed):
    file, chance = workbench.open(shell.path), random.Random(seed)
    file.import_frame("edges", pl.DataFrame({"source": ["p1", "p2", "p3"], "target": ["p2", "p3", "p4"]}), name="ties")
    add_rows(file, chance, date(2024, 1, 1), 182, people=40, items=12)
    before = everything(file)
    assert all(before[name] for name in ("people", "category_purchases", "outcomes", "mutual_calls", "logged_days"))

    add_rows(file, chance, CUT, 182, people=200, items=20)
    revision = pl.DataFrame({"period": [date(2024, 1, 8)], "value": [7.0]})
    file.import_frame("outcomes", revision, name="sales", as_of="2024-08-01")
    file.run("target", item="i1")
    assert everything(file) == before


def test_features_cannot_see_the_outcome_through_any_view(sample):
    macro = """CREATE MACRO peek(a, b) AS TABLE
        SELECT person_id, sum(items) FILTER (category = (SELECT category FROM items WHERE item_id = 'meal_kit')) AS own,
            person_id IN (SELECT person_id FROM workbench.main.adoptions WHERE item_id = 'meal_kit') AS named_in_full
        FROM category_purchases GROUP BY person_id"""
    sample("query", "--write", macro)
    sample("target", "--item", "meal_kit", "--without-network", "--first-time", "--features", "peek")
    assert sample.query("SELECT max(auc) AS auc FROM latest.target_models")[0]["auc"] < 0.7


def test_the_command_line_takes_the_date(sample):
    sql = "SELECT max(occurred_at)::DATE FROM transactions"
    assert sample("query", sql, "--as-of", "2024-03-01").out.split()[-1] == "2024-02-29"
    assert "only reads" in sample.fails("query", sql, "--as-of", "2024-03-01", "--write", code=2)
