import json
import random
from collections import Counter
from datetime import date, timedelta

import pytest

from workbench.data.span import find_span

TARGET = ("target", "--item", "meal_kit", "--network", "town")
HEADER = "person_id,item_id,occurred_at,amount\n"


def newest(shell):
    [run] = shell.query("SELECT dates::VARCHAR AS dates, cut_off, verdict FROM runs ORDER BY run_id DESC LIMIT 1")
    return json.loads(run["dates"]), run["cut_off"], run["verdict"]


@pytest.mark.parametrize("row", ["2025-05-31,-10", "2025-05-31,10", "2025-01-31,10", "9999-12-31,10", "1900-01-01,10"])
def test_one_stray_row_moves_no_period(sample, row):
    sample(*TARGET)
    before = newest(sample)
    assert before[:2] == ({"from": "2024-01-01", "split": "2024-07-01", "until": "2025-01-01"}, "2025-01-01")
    sample.load("transactions", "stray", f"{HEADER}p0001,meal_kit,{row}\n")
    said = sample(*TARGET).err
    # An early purchase is part of its buyer's history, so only a late one leaves the verdict as it was.
    kept = 2 if row.startswith("1900") else 3
    assert newest(sample)[:kept] == before[:kept]
    assert ("1 transaction dated well outside" in said) == ("-10" not in row)


@pytest.mark.parametrize("command", ["discover", "market"])
def test_junk_dates_move_no_period(sample, command):
    sample(command)
    before = newest(sample)[0]
    junk = ("1899-12-30", "1900-01-01", "1970-01-01", "2099-12-31", "9999-12-31")
    sample.load("transactions", "junk", HEADER + "".join(f"p0001,meal_kit,{day},1\n" for day in junk))
    sample(command)
    assert newest(sample)[0] == before


@pytest.mark.parametrize("command", [TARGET, ("discover",), ("market",)], ids=lambda command: command[0])
def test_a_hole_stops_an_analysis_until_it_is_accepted(sample, command):
    kept = "FROM transactions WHERE occurred_at < '2024-09-02' OR occurred_at >= '2024-10-21'"
    sample("import", "transactions", "--query", kept, "--replace")
    message = sample.fails(*command)
    assert "from 2024-09-02 to 2024-10-20" in message and "--allow-holes" in message
    assert "from 2024-09-02 to 2024-10-20" in sample(*command, "--allow-holes").err
    if command == TARGET:
        assert "no transactions" not in sample(*command, "--until", "2024-09-01").err


def test_a_placeholder_date_in_a_series_is_named(sample):
    sample.load(
        "outcomes",
        "odd",
        "period,value\n" + "".join(f"{year}-01-01,{year % 7}\n" for year in (*range(1970, 2020), 9999)),
    )
    assert "9999-01-01" in sample.fails("forecast", "series", "--series", "odd")


@pytest.mark.real_data
def test_a_yearly_log_has_working_defaults(shell, shared):
    shell("import", "people", shared / "data/korea/people.csv")
    shell("import", "transactions", shared / "data/korea/adoptions.csv")
    shell("target", "--first-time")
    assert newest(shell)[0] == {"from": "1972-01-01", "split": "1973-01-01", "until": "1974-01-01"}


@pytest.mark.parametrize("per_day", [0.05, 0.3, 2, 200])
@pytest.mark.parametrize("basket", [1, 15])
def test_a_steady_log_has_no_holes_and_no_strays(per_day, basket):
    for seed in range(20):
        chance = random.Random(seed)
        days = Counter(date(2022, 1, 1) + timedelta(days=chance.randrange(730)) for _ in range(int(730 * per_day)))
        span = find_span({day: rows * basket for day, rows in days.items()})
        assert (span.first_day, span.last_day, span.holes, span.strays) == (min(days), max(days), (), 0)


def test_a_missing_month_of_a_monthly_log_is_a_hole_and_a_holiday_is_not():
    months = {date(2023 + month // 12, month % 12 + 1, 1): 100 for month in range(24) if month != 14}
    span = find_span(months)
    assert (span.end, span.holes) == (date(2025, 1, 1), ((date(2024, 2, 2), date(2024, 3, 31)),))
    days = {date(2023, 6, 1) + timedelta(days=day): 100 for day in range(400) if not 205 <= day < 217}
    assert find_span(days).holes == ()
