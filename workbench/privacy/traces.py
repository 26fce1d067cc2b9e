"""Looks for people in a file, and plans their erasure without changing anything."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from workbench.privacy.built_in_tables import Holds, built_in_tables, every_id
from workbench.privacy.identifiers import Identifiers, Strength, is_detail, strength_of
from workbench.privacy.own_columns import OwnColumn, own_columns
from workbench.privacy.run_texts import mentions_in_runs, quoting_rows, strings_in
from workbench.store import replaced
from workbench.store.objects import StoredObject, stored_objects
from workbench.store.own import rendered
from workbench.store.quoting import identifier, literal
from workbench.store.roles import Role, Roles, id_text
from workbench.store.runs import Run, list_runs
from workbench.store.session import Session
from workbench.words import counted

# The temporary table of the people to erase, by `id` and `key`.
FORGOTTEN = "temp._privacy_forgotten"
_IDS = f"(SELECT id FROM {FORGOTTEN})"


@dataclass(frozen=True)
class Question:
    """A place where something of theirs stands, and that only the user can judge."""

    place: str
    # What stands there, and what --erase would do about it.
    found: str
    erasing: str
    # Whether a role would settle it, beside `NOT_PEOPLE`.
    takes_role: bool = False


@dataclass
class Plan:
    """All that an erasure would change. Conditions are SQL."""

    # What goes, in words.
    summary: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # The ids that a declared place holds, and each person's details that could not be anyone else's.
    found: set[str] = field(default_factory=set)
    details: dict[str, list[str]] = field(default_factory=dict)
    # By quoted table.
    rows: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    cells: dict[OwnColumn, str] = field(default_factory=dict)
    columns: list[OwnColumn] = field(default_factory=list)
    objects: list[StoredObject] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    runs: list[Run] = field(default_factory=list)
    # Labels, options, notes and charts, by run.
    run_texts: dict[int, set[str]] = field(default_factory=dict)
    statements: list[str] = field(default_factory=list)


class _Detail(NamedTuple):
    value: str
    person: str
    strength: int
    column: OwnColumn


def _one_of(text: str, values: Collection[str]) -> str:
    return f"{text} IN ({', '.join(map(literal, sorted(values)))})"


class Search:
    """One look for these people. `erase` and `leave` answer questions, by place."""

    def __init__(self, session: Session, ids: list[str], erase: Collection[str], leave: Collection[str]) -> None:
        self._session, self._ids = session, ids
        self._erase = {place.lower() for place in erase}
        declared = Roles(session).declared
        self._leave = {*map(str.lower, leave), *(place for place in declared if declared[place] is Role.NOT_PEOPLE)}
        self.objects = stored_objects(session)
        self.tables = built_in_tables(session)
        self.columns = own_columns(session, self.objects, self.tables)
        self.identifiers = Identifiers(session)
        # The places that needed an answer, in lower case.
        self.asked: set[str] = set()
        self.plan = Plan(details={each: [] for each in ids})
        # The columns in which they stand, by name.
        self._holders: set[str] = set()
        session.execute(
            """CREATE TEMP TABLE _privacy_forgotten AS SELECT id, person_key AS key
            FROM unnest(?::VARCHAR[]) AS given(id) LEFT JOIN store.people ON person_id = id""",
            [ids],
        )
        self._note_identifiers()
        self._in_replaced_rows()
        self._in_declared_tables()
        for column in self.columns:
            self._in_column(column)
        self._in_definitions()
        self._in_names()
        self._in_imports()
        self._in_runs()

    def _ask(self, place: str, found: str, erasing: str, *, takes_role: bool = False) -> bool:
        """Whether the user has said to erase it. Without any answer, it becomes a question."""
        self.asked.add(place.lower())
        if place.lower() in self._erase:
            self.plan.summary.append(f"{place}: {erasing}")
            return True
        if place.lower() not in self._leave:
            self.plan.questions.append(Question(place, found, erasing, takes_role))
        return False

    def _note_identifiers(self) -> None:
        """Their ids, and the values that only they have."""
        queries = [
            f"SELECT id, {strength_of('id')}, NULL, NULL FROM {FORGOTTEN}",
            # A column of numbers spells the id 007 as 7.
            f"""SELECT ltrim(id, '0') AS bare, {strength_of("bare")}, NULL, NULL FROM {FORGOTTEN}
            WHERE regexp_full_match(id, '0+[1-9]\\d*') AND bare NOT IN (SELECT person_id FROM store.people)""",
        ]
        rows = []
        for value, person, strength, column in self._details():
            rows.append(f"({literal(value)}, {strength}, {literal(column.place)}, {literal(column.name)})")
            if strength == Strength.DISTINCTIVE:
                self.plan.details[person].append(value)
        self.identifiers.add(*queries, *([f"FROM (VALUES {', '.join(rows)})"] if rows else []))

    def _details(self) -> list[_Detail]:
        """Their values that nobody else has in the same column, or as a declared detail."""
        columns = [each for each in self.columns if each.subjects and each.role in (None, Role.DETAILS)]
        values = self._their_values(columns) if columns else []
        details: list[_Detail] = []
        common: set[str] = set()
        for column in columns:
            theirs = [each for each in values if each.column == column]
            shared = self._held_by_others(column, theirs)
            details += [each for each in theirs if each.value.lower() not in shared]
            # A word that they share, such as their city, is not theirs wherever else it stands.
            common |= shared & {each.value.lower() for each in theirs if each.strength == Strength.WORD}
        for column in columns:
            if column.role is Role.DETAILS:
                common |= self._held_by_others(column, details)
        return [each for each in details if each.value.lower() not in common]

    def _their_values(self, columns: list[OwnColumn]) -> list[_Detail]:
        cells = " UNION ALL ".join(
            f"""SELECT {at} AS at_, text, id AS person FROM (
                SELECT {each.text} AS text, unnest([{", ".join(each.subjects)}]) AS subject
                {each.rows} AND {each.is_about(FORGOTTEN)})
            JOIN {FORGOTTEN} ON subject = {"key" if each.is_trait else "id"}"""
            for at, each in enumerate(columns)
        )
        # In a table first, or else DuckDB would test everyone's values.
        self._session.execute(
            f"CREATE TEMP TABLE _privacy_theirs AS SELECT *, {id_text('text')} AS value FROM ({cells})"
        )
        rows = self._session.rows(
            f"""SELECT DISTINCT value, person, {strength_of("value")}, at_
            FROM temp._privacy_theirs WHERE {is_detail("value")}"""
        )
        return [_Detail(value, person, strength, columns[at]) for value, person, strength, at in rows]

    def _held_by_others(self, column: OwnColumn, details: list[_Detail]) -> set[str]:
        """Those of the values, in lower case, that other people's rows have in this column."""
        if not details:
            return set()
        values = f"SELECT DISTINCT {column.text} AS value {column.rows} AND NOT {column.is_about(FORGOTTEN)}"
        sql = f"SELECT lower({id_text('value')}) FROM ({values}) INTERSECT SELECT lower(unnest(?))"
        return set(self._session.column(sql, [[each.value for each in details]]))

    def _in_replaced_rows(self) -> None:
        """These all go, since an undo would otherwise bring the person back."""
        session, roles, count = self._session, Roles(self._session), 0
        places = [f"SELECT person_id FROM {replaced.ever_known(session, 'people')}"]
        for kept in replaced.kept_rows(session):
            count += session.value(f"SELECT count(*) FROM {kept.sql}")
            for name in session.connection.sql(f"FROM {kept.sql}").columns:
                if roles.of_column(kept.table, name) is Role.PERSON_IDS:
                    places.append(f"SELECT {id_text(identifier(name))} FROM {kept.sql}")
        self.plan.found.update(session.column(f"{_IDS} INTERSECT ({' UNION ALL '.join(places)})"))
        if count:
            self.plan.summary.append(f"all that imports replaced, which no undo brings back: {counted(count, 'row')}")

    def _in_declared_tables(self) -> None:
        session, in_results = self._session, 0
        for table in self.tables:
            if not table.having(Holds.PERSON_KEY, Holds.PERSON_ID):
                continue
            for name in map(identifier, table.having(Holds.PERSON_ID)[1:]):
                self.plan.statements.append(f"UPDATE {table.quoted} SET {name} = NULL WHERE {name} IN {_IDS}")
            is_theirs = table.is_about(FORGOTTEN)
            ids = ", ".join(map(identifier, table.having(Holds.PERSON_ID)))
            [(count, seen)] = session.rows(
                f"SELECT count(*), flatten(list(DISTINCT [{ids}]::VARCHAR[])) FROM {table.quoted} WHERE {is_theirs}"
            )
            if count:
                self.plan.found.update(seen)
                self.plan.rows[table.quoted].append(is_theirs)
                in_results += count * (table.schema == "results")
                if table.name in ("people", "edges", "calls", "transactions") or (ids and table.schema == "store"):
                    self.plan.summary.append(f"{table.name}: {counted(count, 'row')}")
        if in_results:
            self.plan.summary.append(f"results: {counted(in_results, 'row')}")
        # Every column of a table has the same subjects.
        for own in {each.table: each for each in self.columns if each.kind == "table" and each.subjects}.values():
            is_theirs = own.is_about(FORGOTTEN)
            [(count, seen)] = session.rows(
                f"SELECT count(*), flatten(list([{', '.join(own.subjects)}])) FROM {own.quoted_table} WHERE {is_theirs}"
            )
            if count:
                self.plan.found.update(seen)
                self.plan.rows[own.quoted_table].append(is_theirs)
                self.plan.summary.append(f"{own.table}: {counted(count, 'row')}")

    def _in_column(self, column: OwnColumn) -> None:
        """The cells that mention them, in rows that are not theirs."""
        others = f"{column.rows} AND NOT {column.is_about(FORGOTTEN)}"
        if not self.identifiers.may_be_in(f"SELECT {column.text} AS text {column.rows}"):
            return
        is_name = column.kind == "choices" or (column.kind == "table" and column.name == "item_id")
        texts = f"SELECT {column.text} AS text, '' AS context, count(*) AS cells {others} GROUP BY 1"
        least = Strength.WORD if is_name and not column.role else Strength.SHORT
        hits = self._session.rows(
            f"""SELECT text, cells, {id_text("text")}, list((value, strength))
            FROM ({self.identifiers.search(texts, least, besides=column.place)}) GROUP BY text, cells"""
        )
        if hits and column.holds_ids:
            # The id p1 stands in the id p1-2.
            ids = f"SELECT id FROM ({every_id(self.tables)}) WHERE id NOT IN {_IDS} AND list_contains(?, id)"
            theirs = self._session.column(ids, [[plain for _, _, plain, _ in hits]])
            hits = [hit for hit in hits if hit[2] not in theirs]
        if not hits or (column.role is Role.NOT_PEOPLE and column.place.lower() not in self._erase):
            return
        cells = {text: count for text, count, _, _ in hits}
        self.plan.found.update(plain for _, _, plain, _ in hits if column.holds_ids)
        certain = {text for text, _, plain, values in hits if self._is_certain(column, plain, values)}
        is_their_row = column.kind == "table" and (
            column.role is Role.PERSON_IDS or (column.role is Role.DETAILS and not column.subjects)
        )
        noun = "row" if is_their_row else "value"
        if certain:
            self.plan.summary.append(f"{column.place}: {counted(sum(cells[text] for text in certain), noun)}")
        if doubtful := sorted(cells.keys() - certain):
            found = f"{counted(sum(cells[text] for text in doubtful), 'value')}, such as {doubtful[0][:60]!r}"
            erasing = "deletes those rows" if is_their_row else "empties those cells"
            if self._ask(column.place, found, erasing, takes_role=column.role is None):
                certain = set(cells)
        if certain:
            self._holders.add(column.name.lower())
            if is_their_row:
                self.plan.rows[column.quoted_table].append(_one_of(column.text, certain))
            else:
                self.plan.cells[column] = _one_of(column.text, certain)

    def _is_certain(self, column: OwnColumn, cell: str, values: list[tuple[str, int]]) -> bool:
        """Whether the column's role says that this cell is theirs."""
        if column.holds_ids and cell in self._ids:
            return True
        telling = [value for value, strength in values if strength > Strength.SHORT]
        if column.role is Role.MENTIONS:
            # ann@example.com stands in jo.ann@example.com, but not whole.
            whole = (rf"(?<![\w.@+-]){re.escape(value)}(?![\w@-]|\.\w)" for value in telling)
            return any(re.search(pattern, cell, re.IGNORECASE) for pattern in whole)
        return column.role is Role.DETAILS and cell.lower() in map(str.lower, telling)

    def _in_definitions(self) -> None:
        """The names, SQL and comments of the user's columns, tables, views and macros."""
        session = self._session
        own = [each for each in self.objects if not each.is_built_in]
        here = "WHERE database_name = current_database()"
        comments: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for schema, table, name, text in session.rows(
            f"""SELECT schema_name, table_name, column_name, concat_ws(' ', comment, column_default)
            FROM duckdb_columns() {here} AND schema_name NOT IN ('store', 'results', 'latest')
            UNION ALL SELECT schema_name, table_name, '', string_agg(constraint_text, ' ')
            FROM duckdb_constraints() {here} AND constraint_type = 'CHECK' GROUP BY ALL"""
        ):
            comments[schema, table][name] = text
        sources = dict(session.rows("SELECT name, concat_ws(' ', source, rendered) FROM store.definitions"))
        texts: dict[StoredObject | OwnColumn, str] = {}
        for each in own:
            sql = rendered(session, each) + " " + sources.get(each.key, "") if each.is_own_view else ""
            texts[each] = " ".join(
                [each.full_name, each.comment or "", sql, *comments[each.schema, each.name].values()]
            )
        for column in self.columns:
            texts[column] = column.name + f" {column.type}" * ("ENUM" in column.type or "STRUCT" in column.type)
        naming = self.identifiers.among(texts.values())
        for thing, text in texts.items():
            if text not in naming:
                continue
            if isinstance(thing, OwnColumn):
                if self._ask(thing.place, f"{naming[text][0]!r} in its name or type", "drops the column"):
                    self.plan.columns.append(thing)
            elif self._ask(thing.full_name, f"{naming[text][0]!r} in its definition", f"drops the {thing.kind}"):
                self.plan.objects.append(thing)
        for schema, name, labels in session.rows(
            f"SELECT schema_name, type_name, labels::VARCHAR FROM duckdb_types() {here} AND NOT internal"
        ):
            if self.identifiers.among([f"{name} {labels}"]) and self._ask(name, "one of its values", "drops the type"):
                self.plan.statements.append(f"DROP TYPE {identifier(schema)}.{identifier(name)}")

    def _in_names(self) -> None:
        """Networks, items, search terms and the like. A mere number there is no sign, but is in a group's label."""
        for kind, least in ((Holds.NAME, Strength.WORD), (Holds.GROUP, Strength.SHORT)):
            names = " UNION ALL ".join(
                f"""SELECT DISTINCT {literal(f"{table.place}.{column}")} AS place, {identifier(column)} AS text,
                '' AS context FROM {table.quoted} WHERE NOT {table.is_about(FORGOTTEN)}"""
                for table in self.tables
                for column in table.having(kind)
                if table.schema == "store" and table.name != "imports"
            )
            found = f"SELECT place, list(DISTINCT text ORDER BY text) FROM ({self.identifiers.search(names, least)})"
            for place, texts in self._session.rows(f"{found} GROUP BY ALL ORDER BY ALL"):
                if place.startswith(("store.counters", "store.run_inputs")) or self._ask(
                    place, f"{counted(len(texts), 'name')}, such as {texts[0][:60]!r}", "renames them"
                ):
                    self.plan.names.update(texts)

    def _in_imports(self) -> None:
        session = self._session
        records = session.rows(
            """SELECT import_id, name, source, nullif(concat_ws(' ', path, lookup_paths), ''), options
            FROM store.imports ORDER BY 1"""
        )
        typed = {row[0]: [row[1] or "", Path(row[2]).name, *strings_in(json.loads(row[4] or "{}"))] for row in records}
        naming = self.identifiers.among(text for texts in typed.values() for text in texts)
        naming |= self.identifiers.among((text or "" for row in records for text in row[2:4]), Strength.WORD)
        for import_id, name, source, path, _ in records:
            if not (found := [text for text in (*typed[import_id], source, path) if text in naming]):
                continue
            if self._ask(f"import:{import_id}", repr(found[0][:60]), "clears its file's name and its options"):
                self.plan.statements.append(
                    f"""UPDATE store.imports SET source = 'hidden', path = NULL, options = NULL, lookup_paths = NULL,
                    name = {"'hidden'" if name in naming else "name"} WHERE import_id = {import_id}"""
                )
        # With a prefix or a map, the file's ids are not the stored ones, and no search could tell whose a row is.
        renaming = "SELECT import_id FROM store.imports WHERE json_keys(options) && ['id_prefix', 'id_map', 'set']"
        rejected = r"""SELECT rowid AS row, '' AS context, concat_ws(' ', value, reason,
            regexp_replace(content, '\\[ntr]', ' ', 'g')) AS text FROM store.rejected_rows"""
        if rows := session.column(
            f"""SELECT row FROM ({self.identifiers.search(rejected, Strength.SHORT)})
            UNION SELECT rowid FROM store.rejected_rows WHERE import_id IN ({renaming})"""
        ):
            self.plan.statements.append(f"DELETE FROM store.rejected_rows WHERE rowid IN {rows}")
            self.plan.summary.append(f"rejected_rows: {counted(len(rows), 'row')}")

    def _in_runs(self) -> None:
        session, runs = self._session, list_runs(self._session)
        if not runs:
            return
        more = [
            *(f"SELECT {literal(name)}, {Strength.DISTINCTIVE}, NULL, NULL" for name in self.plan.names),
            # A mere number is theirs beside the name of a column that holds them.
            *(f"SELECT id, {strength_of('id')}, NULL, {literal(name)} FROM {FORGOTTEN}" for name in self._holders),
        ]
        if more:
            self.identifiers.add(*more)
        found = mentions_in_runs(session, self.identifiers, self.tables, runs, besides=FORGOTTEN)
        for run in reversed(runs):
            mentions, place = found[run.run_id], f"run:{run.run_id}"
            if mentions.is_in_answer or str(run.parameters.get("by")).lower() in self._holders:
                if self._ask(place, "its findings or tables", "deletes the run"):
                    self.plan.runs.append(run)
            elif mentions.texts and self._ask(place, repr(min(mentions.texts)[:60]), "removes such texts from it"):
                self.plan.run_texts[run.run_id] = mentions.texts
        for table in self.tables:
            for name in table.having(Holds.QUOTED_TRAITS):
                if not self.identifiers.may_be_in(f"SELECT {identifier(name)}::VARCHAR AS text FROM {table.quoted}"):
                    continue
                if rows := session.column(quoting_rows(self.identifiers, table, name, [])):
                    self.plan.statements.append(
                        f"UPDATE {table.quoted} SET {identifier(name)} = NULL WHERE rowid IN {sorted(set(rows))}"
                    )
                    self.plan.summary.append(f"{table.place}.{name}: {counted(len(set(rows)), 'value')}")
