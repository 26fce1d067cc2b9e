"""The examples that end `--help`. An analysis declares its own."""

from collections.abc import Sequence

from workbench.analyses.registry import all_analyses

# What each does, and what to type after `workbench`.
_EXAMPLES: dict[str, Sequence[tuple[str, str]]] = {
    "": (
        ("See every analysis at work on a made-up town.", "demo"),
        ("Start on your own data, in a file of its own.", "import edges friends.csv --db mine.duckdb"),
        ("See what can be asked of it.", "status --db mine.duckdb"),
    ),
    "demo": (
        ("Write workbench.duckdb and report.html in this folder.", "demo"),
        ("Keep it apart from your own data.", "demo --db demo.duckdb"),
    ),
    "import": (
        ("Load who knows whom.", "import edges friends.csv --name friends"),
        (
            "See how a sales log would be read, and store nothing.",
            "import transactions retail.csv --map 'amount=Quantity*Price' --dry-run",
        ),
        ("Add next month's file, read as import 1 was.", "import --like 1 february.csv --on-overlap period"),
    ),
    "imports list": (("See each import's id, file and rows.", "imports list"),),
    "imports undo": (("Take back import 3.", "imports undo 3"),),
    "imports purge": (("Free the space that is kept for undoing.", "imports purge"),),
    "reduce": (
        ("Turn a folder of raw searches into daily counts.", "reduce searches logs/searches --output reduced"),
        (
            "Reduce call records within a limit on memory.",
            "reduce calls logs/calls --output reduced --memory-limit 4GB",
        ),
    ),
    "status": (("See what the file holds, and what to run next.", "status"),),
    "describe": (("List every table, view and macro.", "describe"), ("Explain one's columns.", "describe contacts")),
    "query": (
        ("Run SQL with a parameter.", "query 'SELECT count(*) FROM people WHERE age > $age' --param age=40"),
        ("List the ready-made queries.", "query --list"),
        ("Save one as a workbook.", "query top_items --output top.xlsx"),
        ("Join a file without importing it.", "query 'FROM people SEMI JOIN vip USING (person_id)' --with vip=vip.csv"),
    ),
    "views add": (("Keep the SELECT in seniors.sql as the view seniors.", "views add seniors.sql"),),
    "views list": (("See your views and macros.", "views list"),),
    "views show": (("Read how a built-in view is made.", "views show contacts"),),
    "views export": (("Write them to a folder, to keep in git.", "views export my_views"),),
    "views check": (("Fail a script if one no longer works.", "views check"),),
    "views drop": (("Remove one.", "views drop seniors"),),
    "runs list": (("See every run.", "runs list"), ("See those whose data has changed.", "runs list --stale")),
    "runs show": (
        ("See run 1 again.", "runs show 1"),
        ("Print another of its tables, whole.", "runs show 1 --show people --format csv"),
    ),
    "runs export": (("Write run 1 as a workbook.", "runs export 1 network.xlsx"),),
    "runs rerun": (("Bring every stale run up to date.", "runs rerun --stale"), ("Repeat one.", "runs rerun 1")),
    "runs diff": (
        ("See how two runs differ.", "runs diff 3 4"),
        ("Print each change in one table.", "runs diff 3 4 --show effects"),
    ),
    "runs delete": (("Delete runs 3 and 4.", "runs delete 3 4"),),
    "tui": (("Browse the data and the results.", "tui"), ("The same, on a light background.", "tui --light")),
    "report": (
        ("Write report.html, on the newest run on each subject.", "report"),
        ("Write one run as Markdown.", "report 1 --output network.md"),
        ("Compare two runs of one analysis.", "report 3 4 --output change.html"),
        ("Write a workbook with the lists of people.", "report --output lists.xlsx --include-people"),
    ),
    "survey": (
        ("Write a questionnaire for 300 people.", "survey platform=web,mobile price=0,2,4 --output app.csv"),
        (
            "Write eight versions to print.",
            "survey platform=web,mobile price=0,2,4 --versions 8 --output design.csv --page paper.html",
        ),
    ),
    "sample": (
        ("Write the made-up town to a new file.", "sample --db town.duckdb"),
        ("Write one of 200,000 people.", "sample --scale 100 --db city.duckdb"),
    ),
    "declare": (
        ("List what is declared.", "declare"),
        ("Say that a column of your own table holds person ids.", "declare --person-ids tickets.buyer"),
    ),
    "forget": (("See what erasing someone would remove.", "forget p0042 --dry-run"), ("Erase them.", "forget p0042")),
    "share": (
        ("Write a copy with the real ids.", "share copy.duckdb"),
        ("Write one with random ids.", "share for_colleague.duckdb --pseudonymise"),
    ),
}
_MOST_IN_A_GROUP = 4


def examples_of(command: str) -> list[tuple[str, str]]:
    """What each example of `workbench ...` does, and its command line. A group has the first of each command's."""
    known = {name: [(purpose, f"workbench {typed}") for purpose, typed in each] for name, each in _EXAMPLES.items()}
    known |= {analysis.command: list(analysis.examples) for analysis in all_analyses()}
    name = command.removeprefix("workbench").strip()
    return known.get(name) or [each[0] for key, each in known.items() if key.startswith(f"{name} ")][:_MOST_IN_A_GROUP]
