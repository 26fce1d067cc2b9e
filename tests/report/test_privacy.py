from zipfile import ZipFile

from workbench.report.writing import write_report


def kept_views(shell, views, **options):
    with shell.database.write() as session:
        for name, sql in views.items():
            session.execute(f"CREATE OR REPLACE VIEW {name} AS {sql}")
    report = write_report(shell.database, shell.folder / "r.html", views=list(views), **options)
    return {section.title for section in report.sections if section.tables}


def test_no_person_and_no_path_is_in_any_format_unless_people_are_asked_for(shell):
    shell.load("edges", "ties", "source,target\nzelda,quentin\n")
    shell("network", "--label", "for zelda")
    for name in ("r.html", "r.md", "r.xlsx"):
        for asks in (False, True):
            shell("report", "--view", "imports,edges", "--output", name, *["--include-people"] * asks)
            path = shell.folder / name
            text = path.read_bytes()
            if name.endswith("xlsx"):
                with ZipFile(path) as book:
                    text = b"".join(map(book.read, book.namelist()))
            assert (b"zelda" in text, b"quentin" in text) == (asks, asks)
            assert b"ties.csv" in text and shell.folder.name.encode() not in text


def test_ids_are_found_by_their_values(shell):
    shell.load("edges", "ties", "source,target\nAnn Lee,bo@example.org\nc-17,Ann Lee\n")
    views = {
        "renamed": "SELECT person_id AS x FROM people",
        "one_among_others": "SELECT unnest(['north', 'south', 'c-17']) AS region",
        "listed": "SELECT list(person_id) AS x FROM people",
        "nested": "SELECT {'who': 'bo@example.org'} AS x",
        "sentence": "SELECT 'Call Ann Lee today.' AS x",
        "heading": 'SELECT 1 AS "c-17"',
        "strangers": "SELECT 'unknown' AS \"Customer ID\"",
        "totals": "SELECT network, count(*) AS ties FROM edges GROUP BY ALL",
    }
    assert kept_views(shell, views) == {"totals"}
    assert "c-17" not in (shell.folder / "r.html").read_text()


def test_numbered_people_are_told_from_counts_by_the_sql(shell):
    shell.load(
        "transactions", "sales", "person_id,item_id,occurred_at\n1,1,2024-01-02\n2,1,2024-01-02\n1,2,2024-02-01\n"
    )
    views = {
        "per_item": "SELECT item_id, count(*) AS buyers, min(occurred_at) AS since FROM transactions GROUP BY ALL",
        "through_a_view": "SELECT buyers AS n, rank() OVER (ORDER BY since) AS place FROM per_item",
        "cast_": "SELECT person_id::DOUBLE AS amount FROM people",
        "behind_a_view": "FROM cast_",
        "greatest_": "SELECT max(person_id) AS top FROM people",
        "lagged": "SELECT lag(person_id) OVER (ORDER BY 1) AS before FROM people",
        "stacked": "SELECT count(*) AS n FROM people UNION ALL SELECT person_id::INT FROM people",
        "prefixed": "SELECT 'no' || person_id AS label FROM people",
        "unknown": "SELECT * FROM (VALUES (2)) AS given(size)",
    }
    assert kept_views(shell, views) == {"per_item", "through_a_view"}
    assert kept_views(shell, views, keep=["size"]) == {"per_item", "through_a_view", "unknown"}


def test_a_named_query_takes_values_and_hides_a_person_among_them(shell):
    shell.load("edges", "ties", "source,target\nzelda,quentin\nzelda,yves\n")
    (shell.folder / "queries").mkdir()
    sql = "-- Someone's ties.\nSELECT count(*) * $times::INT AS n FROM contacts WHERE person_id = $who;"
    (shell.folder / "queries" / "ties_of.sql").write_text(sql)
    assert "--param times=" in shell.fails("report", "--query", "ties_of", "--param", "who=zelda", code=2)
    shell("report", "--query", "ties_of", "--param", "who=zelda", "--param", "times=21", "--output", "r.md")
    page = (shell.folder / "r.md").read_text()
    assert "| 42 |" in page and "--param times=21 --param who=HIDDEN" in page and "zelda" not in page


def test_a_command_line_holds_no_person(shell):
    shell.load("edges", "ties", "source,target\n5,7\n")
    shell("spread", "--seeds", "5,7", "--threshold", 0.5)
    for asks, seeds in ((False, "HIDDEN"), (True, "5,7")):
        [section] = write_report(shell.database, "r.md", include_people=asks).sections
        assert section.command == f"workbench spread --seeds {seeds} --threshold 0.5"


def test_names_and_addresses_are_kept_out_however_sql_changes_them(shell):
    rows = (f"p{n},Ann Lee{'abcdefghijkl'[n]},boss{n % 2}@x.example,{'north' if n % 2 else 'south'}" for n in range(12))
    shell.load("people", "p", "\n".join(["person_id,name,manager,region", *rows]))
    shell.load("table", "guests", "guest\nBo Chen\n")
    views = {
        "names": "SELECT name FROM people",
        "shouted": "SELECT upper(name)[3:] AS x FROM people",
        "unnamed": "SELECT reverse(name) FROM people",
        "by_manager": "SELECT split_part(manager, '@', 1) AS boss, count(*) AS n FROM people GROUP BY ALL",
        "whole": "SELECT guests AS x FROM guests",
        "strangers": "FROM guests",
        "stacked": "SELECT 'x' AS x UNION ALL SELECT guest FROM guests",
        "by_region": "SELECT region, count(name) AS n FROM people GROUP BY ALL",
        "flagged": "SELECT name LIKE 'A%' AS is_early, count(*) AS n FROM people GROUP BY ALL",
    }
    assert kept_views(shell, views) == {"by_region", "flagged"}
    assert kept_views(shell, views, keep=["guests.guest"]) == {"by_region", "flagged", "whole", "strangers", "stacked"}
