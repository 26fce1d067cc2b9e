"""Applies the rule to a report's commands and texts, and keeps local paths out."""

import re
from pathlib import Path

from workbench.analyses.registry import find_analysis
from workbench.privacy.built_in_tables import Holds
from workbench.privacy.rule import HIDDEN, Rule
from workbench.privacy.run_texts import change_options, quoting_rows, without_folder
from workbench.store.results import ResultTable
from workbench.store.runs import Run
from workbench.store.session import Session


def without_people(rule: Rule, text: str) -> str:
    """A user's text, with each id, detail and email address in it hidden."""
    found = rule.identifiers.among([text]).get(text, ())
    for value in sorted(found, key=lambda value: (-len(value), value)):
        words = r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", value))) or re.escape(value)
        text = re.sub(rf"(?<![^\W_]){words}(?![^\W_])", HIDDEN, text, flags=re.IGNORECASE)
    return HIDDEN if found and rule.mentioning([text]) else text


def safe_command(run: Run, include_people: bool) -> str:
    """The run's command, with files by their name alone and, unless asked, without its lists of people."""
    analysis, values = find_analysis(run.command), change_options(run, without_folder)
    for parameter in analysis.parameters:
        if parameter.names_people and values.get(parameter.name) and not include_people:
            values[parameter.name] = [HIDDEN] if parameter.is_multiple else HIDDEN
    return analysis.command_line(values)


def may_show(rule: Rule, result: ResultTable, run_id: int) -> bool:
    """Whether a run's table has no column of people, and repeats no unsafe trait."""
    [table] = (each for each in rule.tables if each.place == f"results.{result.name}")
    if table.having(Holds.PERSON_ID):
        return False
    return not any(
        rule.session.rows(
            f"""FROM {table.quoted} WHERE run_id = {run_id:d}
            AND rowid IN ({quoting_rows(rule.identifiers, table, name, rule.identifying_traits)}) LIMIT 1"""
        )
        for name in table.having(Holds.QUOTED_TRAITS)
        if not rule.keeps(f"{table.place}.{name}")
    )


def folders_pattern(session: Session, database: Path) -> str:
    """Matches a path under any folder that the file knows of, but for its last name. Group 1 is what comes before."""
    paths = session.column(
        """SELECT path FROM store.imports WHERE path IS NOT NULL
        UNION SELECT unnest(json_extract_string(parameters, '$..*')) FROM store.runs"""
    )
    files = [database, *(Path(path) for path in paths if path)]
    folders = {Path.home(), Path.cwd(), *(file.parent for file in files if file.is_absolute())}
    names = sorted((str(folder) for folder in folders if folder != folder.parent), key=lambda name: (-len(name), name))
    escaped = "|".join(re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", name) for name in names) or "$^"
    return rf"""(^|[^\w.])(?:{escaped})(?:[/\\][^/\\\s"']+)*[/\\]"""
