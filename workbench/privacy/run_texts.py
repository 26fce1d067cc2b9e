"""Finds the people that stored runs mention, outside their columns of ids."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.analyses.parameters import Parameter
from workbench.analyses.registry import all_analyses
from workbench.privacy.built_in_tables import BuiltInTable, Holds, is_text
from workbench.privacy.identifiers import Identifiers, Strength
from workbench.store.quoting import identifier, literal
from workbench.store.runs import Run
from workbench.store.session import Session


@dataclass
class RunMentions:
    """What in one run mentions someone."""

    # Its label, options, notes and the texts of its charts, any of which the run can do without.
    texts: set[str] = field(default_factory=set)
    # Its verdict, its findings or a cell of its tables.
    is_in_answer: bool = False


def parameters_of(command: str) -> dict[str, Parameter] | None:
    """By name, or None for an analysis that this release does not have."""
    known = {analysis.command: analysis for analysis in all_analyses()}
    return {each.name: each for each in known[command].parameters} if command in known else None


def change_options(run: Run, change: Callable[[Parameter | None, str], str | None]) -> dict[str, Any]:
    """The run's options, with `change` applied to each text. It returns None to remove one."""
    declared = parameters_of(run.command) or {}

    def changed(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [new for each in value if (new := changed(name, each)) is not None]
        return change(declared.get(name), value) if isinstance(value, str) else value

    return {name: changed(name, value) for name, value in run.parameters.items()}


def without_folder(parameter: Parameter | None, text: str) -> str:
    """An option's value, or only the file's name if it is a path."""
    is_path = parameter.kind is Path if parameter else Path(text).is_absolute()
    return Path(text).name if is_path else text


def strings_in(value: Any) -> Iterator[str]:
    """Every text in a value that was read from JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def mentions_in_runs(
    session: Session,
    identifiers: Identifiers,
    tables: list[BuiltInTable],
    runs: list[Run],
    *,
    besides: str | None = None,
) -> dict[int, RunMentions]:
    """By run. What a user typed is searched for everything, and what an analysis wrote for what is no chance.

    Rows about the people in the table `besides` do not count.
    """
    found = {run.run_id: RunMentions() for run in runs}
    typed = {run.run_id: _typed(run) for run in runs}
    naming = identifiers.among(text for texts in typed.values() for text in texts)
    for run_id, texts in typed.items():
        found[run_id].texts |= texts & naming.keys()
    parts = [(run.run_id, text) for run in runs for text in {*run.notes, *run.warnings, *strings_in(run.charts)}]
    sources = ["SELECT unnest($1::INTEGER[]) AS run_id, unnest($2::VARCHAR[]) AS text, false AS is_answer"]
    for table in tables:
        is_skipped = table.is_about(besides) if besides else "false"
        for column in table.having(Holds.RUN_TEXT, Holds.GROUP) if "run_id" in table.types else ():
            if is_text(table.types[column]):
                cell = identifier(column)
                text = f"unnest(json_extract_string({cell}, '$..*'))" if table.types[column] == "JSON" else cell
                sources.append(
                    f"SELECT DISTINCT run_id, {text}::VARCHAR, true FROM {table.quoted} WHERE NOT {is_skipped}"
                )
    options = "SELECT unnest($3::INTEGER[]) AS run_id, unnest($4::VARCHAR[]) AS options"
    texts_sql = f"""SELECT run_id, text, is_answer, options || ' ' || text AS context
        FROM ({" UNION ALL ".join(sources)}) JOIN ({options}) USING (run_id)"""
    given = [" ".join(strings_in(run.parameters)) for run in runs]
    for run_id, text, is_answer in session.rows(
        f"SELECT DISTINCT run_id, text, is_answer FROM ({identifiers.search(texts_sql, Strength.DISTINCTIVE)})",
        [[run_id for run_id, _ in parts], [text for _, text in parts], list(found), given],
    ):
        if is_answer:
            found[run_id].is_in_answer = True
        else:
            found[run_id].texts.add(text)
    return found


def _typed(run: Run) -> set[str]:
    texts = {run.label} if run.label else set()

    def note(parameter: Parameter | None, text: str) -> None:
        # A mere number is an item or a run, since an option that takes people says so.
        if not parameter or not (parameter.names_people or parameter.choices or text.lstrip("-").isdigit()):
            texts.add(without_folder(parameter, text))

    change_options(run, note)
    return texts


def quoting_rows(identifiers: Identifiers, table: BuiltInTable, column: str, naming: list[str]) -> str:
    """SQL for the rowids whose cell of quoted traits mentions anyone, or whose row has any of the words `naming`."""
    texts = ", ".join(f"{identifier(name)}::VARCHAR" for name in table.having(Holds.RUN_TEXT, Holds.QUOTED_TRAITS))
    cells = f"""SELECT rowid AS row, {identifier(column)}::VARCHAR AS text, concat_ws(' ', {texts}) AS context
        FROM {table.quoted}"""
    found = f"SELECT row FROM ({identifiers.search(cells, Strength.WORD)})"
    for name in naming:
        pattern = literal(rf"(^|[^\pL\pN_])\Q{name.lower()}\E($|[^\pL\pN_])")
        found += f" UNION SELECT row FROM ({cells}) WHERE regexp_matches(lower(context), {pattern})"
    return found
