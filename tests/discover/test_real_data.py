import polars as pl
import pytest
from polars.testing import assert_frame_equal

pytestmark = pytest.mark.real_data


def check_against_pace(shell, pace, discoverers):
    folds = {row["signal"]: row["fold"] for row in shell.query("from latest.discover_signals")}
    assert (round(folds["pace"], 2), round(folds["discoverers"], 2)) == (pace, discoverers)
    [gain] = shell.query("from latest.discover_comparison where signal = 'model' and earliest = 10")
    assert gain["upper"] >= 0
    notes = str(shell.query("from runs")[0]["notes"])
    assert "Discoverers are not shown to predict" in notes and f"does better, at {pace} times" in notes


def test_online_retail(shell, shared):
    shell("import", "transactions", shared / "data/transactions/online_retail.parquet")
    shell("discover", "--train-from", "2010-03-01", "--validate-from", "2011-01-01", "--until", "2011-12-01")
    for table, where in (("people", ""), ("validation", "where earliest in (5, 10, 20, 30) and signal like '%rers'")):
        file = shared / f"expected/discover/online_retail_{table}.csv"
        expected = pl.read_csv(file, schema_overrides={"person_id": pl.String} if table == "people" else None)
        found = pl.DataFrame(shell.query(f"select {', '.join(expected.columns)} from latest.discover_{table} {where}"))
        assert_frame_equal(found, expected, check_row_order=False, abs_tol=1e-6, rel_tol=0)
    check_against_pace(shell, 1.82, 0.93)
    [top] = shell.query("select max(chance) chance from latest.discover_past_watchlists where customers = 1")
    assert top["chance"] < 0.5


def test_ciao(shell, shared):
    shell("import", "transactions", shared / "data/transactions/ciao_reviews.parquet")
    shell("discover", "--train-from", "2001-01-01", "--validate-from", "2006-01-01", "--until", "2011-04-01")
    check_against_pace(shell, 1.32, 0.61)
