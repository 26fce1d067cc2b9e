"""Files in the shapes of real exports. All values in cases/ are invented."""

import shlex
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
TIES = (
    "SELECT concat_ws(' ', source_id, target_id, weight, if(is_directed, '>', NULL)) FROM edges NATURAL JOIN networks"
)
FIGURES = "SELECT concat_ws(' ', item_id, period, value) FROM outcomes"
VOLUMES = "SELECT concat_ws(' ', item_id, query, occurred_at::DATE, volume) FROM query_logs"
SALES = "SELECT concat_ws(' ', person_id, occurred_at, amount::DOUBLE) FROM transactions WHERE NOT is_return"
PEOPLE = "SELECT concat_ws(' ', *COLUMNS(*)) FROM people"
AGES = "p1 31.0, p2 45.0, p3 28.0"
STRIPE = "transactions stripe_status.csv --map item=Description --map 'occurred_at=Created date (UTC)'"
YEAR_WEEK = "outcomes yyyyww.csv --map period=yearWeek --set frequency=week --dated start"

READ = [
    (
        "transactions shopify_total.csv --map person=Email --map 'item=Lineitem sku'",
        "SELECT amount::INTEGER::VARCHAR FROM transactions",
        "25, 50, 8",
    ),
    (f"{STRIPE} --unpaid drop --where \"upper(Currency) = 'USD'\"", SALES, "cus_a 2024-05-01 10:00:00 20.0"),
    (
        "transactions zero_quantity.csv",
        "SELECT person_id FROM transactions EXCEPT SELECT person_id FROM adoptions",
        "a",
    ),
    ("transactions london_time.csv --timezone Europe/London", SALES, "a 2024-07-01 11:00:00"),
    ("edges gexf_undirected.gexf", TIES, "ash birch 4.0, birch cedar 2.0"),
    ("edges gml_small.gml", TIES, "ash birch"),
    ("edges mtx_pattern.mtx", TIES, "2 1, 3 1, 4 3"),
    ("edges igraph_names.graphml", TIES, "p0001 p0002 2.0, p0002 p0003 1.0"),
    ("edges network_canvas.csv", TIES, "uA1 uA2, uA2 uA3, uB1 uB2, uB1 uB3"),
    ("edges nodexl_header.csv", TIES, "User1 User2, User1 User3, User2 User3, User3 User4"),
    (
        "edges comma_split_on_spaces.csv --map 'source=Sent from site,target=Sent to site'",
        TIES,
        "North Yard South Dock, West Yard North Yard",
    ),
    ("people people.dta", PEOPLE, AGES),
    ("people people.rds", PEOPLE, AGES),
    ("people one_csv.zip", PEOPLE, AGES),
    (
        "people qualtrics_three_headers.csv --map person=ResponseId",
        "SELECT sum(Age + Score)::VARCHAR FROM people",
        "116",
    ),
    ("people quote_in_tsv.tsv --no-quotes", PEOPLE, '1 "Big Jo" Smith, 2 Ann'),
    ("table worldbank_titles.csv", """SELECT "Country Code" || "2021" FROM worldbank_titles""", "AAA1.7, BBB2.6"),
    (
        f"{YEAR_WEEK} --weeks iso",
        "SELECT strftime(period, '%G%V%a') FROM outcomes WHERE value < 7",
        "202401Mon, 202402Mon",
    ),
    ("outcomes ons_mixed.csv --set frequency=quarter", FIGURES, "2023-10-01 105.0, 2024-01-01 106.0"),
    ("outcomes sdmx_long.csv", FIGURES, "2024-01-01 5.1, 2024-02-01 5.2, 2024-03-01 5.3"),
    ("outcomes oecd_frequency_code.csv", FIGURES, "2021-01-01 10.5, 2021-04-01 11.5, 2021-07-01 12.5"),
    (
        "outcomes year_week.csv --map 'value=PERCENT POSITIVE'",
        FIGURES,
        "2020-12-20 1.5, 2020-12-27 1.7, 2021-01-03 1.9",
    ),
    ("outcomes ga4_nth_day.csv", FIGURES, "2024-03-01 12.0, 2024-03-02 15.0, 2024-03-03 11.0, 2024-03-04 19.0"),
    ("outcomes ilinet_states.csv", FIGURES, "Aland 2014-12-21 2.1, Aland 2014-12-28 2.2, Aland 2015-01-04 2.3"),
    ("searches wiki_api.json", VOLUMES, "Kite 2024-03-01 120.0, Kite 2024-03-02 130.0, Kite 2024-03-03 90.0"),
    (
        "searches trends_region.csv --set item_id=A",
        f"{VOLUMES} WHERE occurred_at = '2024-01-14'",
        "A kite 2024-01-14 100.0, A string 2024-01-14 12.0",
    ),
    (
        "thresholds percent_thresholds.csv --map threshold=threshold/100",
        "SELECT DISTINCT threshold::VARCHAR FROM thresholds",
        "0.1, 0.25, 0.5",
    ),
]
STOPPED = [
    (STRIPE, ["JPY and USD", "1 Failed", "1 Refunded", "--where", "--unpaid"]),
    ("transactions stripe_date_date.csv", ["The columns are id, Created date (UTC), Amount,"]),
    ("transactions month_beside_timestamp.csv", ["'transaction_timestamp' or 'month'"]),
    ("transactions uncached_formulas.xlsx", ["amount has formulas with no stored value"]),
    ("transactions london_time.csv --timezone BST", ["Europe/London"]),
    ("edges comma_split_on_spaces.csv", ["Sent from site, Sent to site, Note", "--map"]),
    ("edges ucinet_matrix.dl", ["UCINET DL"]),
    ("people quote_in_tsv.tsv", ["--no-quotes"]),
    (YEAR_WEEK, ["--weeks iso"]),
    ("outcomes ons_mixed.csv", ["year, quarter and month", "--set frequency="]),
    ("outcomes weeks_ending_monday.csv", ["--dated"]),
    ("outcomes no_week_53.csv", ["line 4", "2021-W53"]),
    ("thresholds percent_thresholds.csv", ["percentages or counts"]),
]
SUGGESTED = [
    ("edges adjacency_list.csv", TIES, "a b >, a c >, b c >, b d >, c a >, c d >"),
    ("edges nominations_noheader.txt", "SELECT count(*)::VARCHAR FROM contacts", "15"),
    ("edges name_generator.csv", "SELECT count(*)::VARCHAR FROM contacts", "9"),
    (
        "outcomes eurostat_wide.tsv",
        "SELECT concat_ws(' ', item_id[-2:], month(period), value) FROM outcomes WHERE frequency = 'month'",
        "AA 1 5.1, AA 2 5.2, AA 3 5.3, BB 1 7.0, BB 3 7.2",
    ),
    ("outcomes worldbank_titles.csv", f"{FIGURES} WHERE value < 2", "Aland 2020-01-01 1.5, Aland 2021-01-01 1.7"),
]


def arguments(shell, command):
    words = shlex.split(command)
    shutil.copy(CASES / words[1], shell.folder)
    return ["import", *words]


def named(cases):
    return [shlex.split(case[0])[1] for case in cases]


@pytest.mark.parametrize(("command", "sql", "expected"), READ, ids=named(READ))
def test_read(load, shell, command, sql, expected):
    shell(*arguments(shell, command))
    assert ", ".join(sorted(load.column(sql))) == expected


@pytest.mark.parametrize(("command", "parts"), STOPPED, ids=named(STOPPED))
def test_stopped(load, shell, command, parts):
    message = shell.fails(*arguments(shell, command), code=2 if "BST" in command else 1)
    assert [part for part in parts if part not in message] == []


@pytest.mark.parametrize(("command", "sql", "expected"), SUGGESTED, ids=named(SUGGESTED))
def test_the_suggested_command_reads_a_wide_table(load, shell, command, sql, expected):
    shell(*shlex.split(shell.fails(*arguments(shell, command)).partition(": workbench ")[2]))
    assert ", ".join(sorted(load.column(sql))) == expected
