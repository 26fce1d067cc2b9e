from datetime import date, datetime, timedelta

import pytest


def trends(first, volumes, region="France"):
    weeks = [f"{date(2024, 1, 7) + timedelta(weeks=first + n)},{volume}" for n, volume in enumerate(volumes)]
    return "\n".join(["Kategorie: Alle", "", f"Woche,flu: ({region})", *weeks])


VOLUMES = "SELECT volume FROM query_logs ORDER BY occurred_at"


def test_a_second_export_takes_the_scale_of_the_first(load):
    load("searches", trends(0, ["<1", 40, 100, 60]))
    assert "flu ×2" in load("searches", trends(1, [20, 50, 30, 100]))
    assert load.column(VOLUMES) == [0.5, 40, 100, 60, 200]


def test_exports_that_cannot_be_joined_are_refused(load):
    load("searches", trends(0, [10, 40, 100, 60]))
    assert "share 0 periods" in load.fails("searches", trends(9, [100, 5]))
    assert "disagree" in load.fails("searches", trends(1, [100, 5, 90]))
    load("searches", trends(9, [100, 5]), "--on-overlap", "replace")
    assert load.column(VOLUMES) == [100, 5]
    load("searches", trends(9, [7, 100], "Spain"))
    assert load.column("SELECT DISTINCT query FROM query_logs ORDER BY 1") == ["flu", "flu (Spain)"]


def test_a_wide_table_with_gaps_and_any_words(load):
    text = "month,sales,time,item\n2024-01,-0.5,,1\n2024-02,2,3,1\n"
    load("searches", text, "--columns", "sales,time")
    rows = load.rows("SELECT query, volume, frequency FROM query_logs ORDER BY ALL")
    assert rows == [("sales", -0.5, "month"), ("sales", 2, "month"), ("time", 3, "month")]
    assert "line 3, column b: 'many'" in load.fails("searches", "day,a,b\n2024-01-01,1,2\n2024-01-02,1,many\n")


def test_a_term_may_be_called_like_a_field(load):
    load("searches", "Week,item,views,flu\n2024-01-07,1,2,3\n2024-01-14,1,2,3\n", "--columns", "item,views,flu")
    load("searches", "date,interest,cold,isPartial\n2024-01-07,1,2,False\n2024-01-14,1,2,False\n")
    assert load.column("SELECT DISTINCT query FROM query_logs ORDER BY 1") == [
        "cold",
        "flu",
        "interest",
        "item",
        "views",
    ]


def test_weeks_that_restart_each_january_are_weeks(load):
    days = [date(year, 1, 1) + timedelta(weeks=week) for year in (2022, 2023, 2024) for week in range(53)]
    for kind, value in (("outcomes", 1), ("outcomes", 2), ("searches", 3)):
        assert "restart each 1 January" in load(kind, "date,value\n" + "".join(f"{day},{value}\n" for day in days))
    assert load.rows("SELECT period, value, frequency FROM outcomes ORDER BY 1") == [(day, 2, "week") for day in days]
    assert load.column("SELECT DISTINCT frequency FROM query_logs") == ["week"]


def test_a_raw_log(load):
    load("searches", "time,query,url\n2024-01-01 10:00,null,a.org\n2024-01-02 10:00,null,a.org\n")
    assert load.rows("SELECT DISTINCT query, volume, frequency FROM query_logs") == [("null", 1, "event")]
    assert "--on-overlap" in load.fails("searches", "time,query,url\n2024-01-02 10:00,null,a.org\n")


@pytest.mark.parametrize(
    ("dates", "options", "first", "frequency"),
    [
        (["2024-01-08", "2024-01-15"], ["--dated", "start"], date(2024, 1, 8), "week"),
        (["2024-01-06", "2024-01-13"], ["--dated", "end"], date(2023, 12, 31), "week"),
        (["2024-01-06", "2024-01-13"], ["--dated", "start"], date(2024, 1, 6), "week"),
        (["2024-02-29", "2024-03-31"], [], date(2024, 2, 1), "month"),
        (["2024 Q2", "2024Q3"], [], date(2024, 4, 1), "quarter"),
        (["2020", "2021"], [], date(2020, 1, 1), "year"),
    ],
)
def test_a_period_is_its_first_day(load, dates, options, first, frequency):
    load("outcomes", "DATE,ABC\n" + "".join(f"{day},1\n" for day in dates), *options)
    assert load.rows("SELECT min(period), min(frequency) FROM outcomes") == [(first, frequency)]


def test_saturdays_need_dating_and_single_dates_are_events(load):
    assert "--dated" in load.fails("outcomes", "DATE,ABC\n2024-01-06,1\n2024-01-13,.\n2024-01-20,1\n2024-01-27,1\n")
    load("outcomes", "item,date,value\na,2024-01-05,1\nb,2024-01-12,2\n")
    assert load.column("SELECT DISTINCT frequency FROM outcomes") == ["event"]


def test_two_figures_never_share_a_period(load):
    assert "fall in the same month" in load.fails("outcomes", "date,value\n2024-01-02,1\n2024-01-30,2\n2024-02-27,3\n")
    pasted = trends(0, [10, 100]) + "\n2024-01-14,50\n"
    assert "line 6: 'flu, 2024-01-14 00:00:00' repeats an earlier term" in load.fails("searches", pasted)


def test_cdc_weeks(load):
    header = "TITLE\nREGION,YEAR,WEEK,% WEIGHTED ILI,ILITOTAL\n"
    load("outcomes", header + "X,2014,53,1,9\nX,2015,1,2,9\nX,2015,2,X,X\n")
    assert load.rows("SELECT period, value FROM outcomes ORDER BY 1") == [
        (date(2014, 12, 28), 1),
        (date(2015, 1, 4), 2),
    ]
    assert "'week 53 of 2015'" in load.fails("outcomes", header + "X,2015,52,1,9\nX,2015,53,2,9\n")


def test_a_new_value_is_a_revision(load, shell):
    load("outcomes", "month,value\n2024-01,1\n2024-02,2\n")
    assert "1 revision" in load("outcomes", "month,value\n2024-01,1\n2024-02,3\n", "--as-of", "2024-04-01")
    load("outcomes", "month,value\n2024-01,7\n")
    [january, february] = load.rows("SELECT value, frequency, known_at FROM outcomes ORDER BY period")
    assert february == (3, "month", datetime(2024, 4, 1))
    assert january[:2] == (7, "month") and abs(january[2] - datetime.now()) < timedelta(days=1)
    shell("imports", "undo", 2)
    assert load.column("SELECT value FROM outcomes ORDER BY period") == [7, 2]
    assert "stored by month" in load.fails("outcomes", "day,value\n2024-03-04,1\n2024-03-05,1\n")


def test_a_chart_without_its_item_column_is_refused_even_when_skipping(shell):
    rows = [f"2024-01-{day:02},{song},{rank}" for day in (1, 8) for rank, song in enumerate("abc", 1)]
    (shell.folder / "chart.csv").write_text("\n".join(["date,tune,rank", *rows]))
    assert "--map item=COLUMN" in shell.fails("import", "outcomes", "chart.csv", "--skip-bad")
    shell("import", "outcomes", "chart.csv", "--map", "item=tune", "--dated", "end")
    assert shell.query("SELECT count(*) AS n FROM outcomes") == [{"n": 6}]
