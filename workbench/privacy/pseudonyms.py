"""Builds a pseudonymised copy: an empty file, into which goes only what the rule allows."""

import json
import re
import secrets
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import duckdb

from workbench.privacy.built_in_tables import BuiltInTable, Holds
from workbench.privacy.own_columns import OwnColumn
from workbench.privacy.renaming import choose_stand_ins, renamed
from workbench.privacy.row_order import RANK, row_order
from workbench.privacy.rule import HIDDEN, Rule
from workbench.privacy.run_texts import change_options, quoting_rows, strings_in
from workbench.store import migrations
from workbench.store.connection import CATALOG
from workbench.store.database import Database
from workbench.store.edits import renew_checksums, runs_with_edited_inputs
from workbench.store.objects import StoredObject
from workbench.store.own import rendered
from workbench.store.quoting import identifier, literal
from workbench.store.rewriting import ANEW, attached_anew
from workbench.store.roles import Role, declare, id_text
from workbench.store.runs import Run, list_runs
from workbench.store.session import Session
from workbench.store.traits import rebuild_traits
from workbench.words import counted

# Where queries rely on an order for their speed.
_LEADING = {"adoptions": ["item_key", "adopted_at"], "contacts": ["network_key"], "choices": ["study"]}
_TASKS_ARE_SHARED = """study IN (SELECT study FROM (
    SELECT study, count(DISTINCT respondent_id) AS people FROM store.choices GROUP BY study, task)
    GROUP BY study HAVING min(people) > 1)"""


def write_pseudonymised(database: Database, session: Session, target: Path, keep: Collection[str]) -> list[str]:
    """Write the copy, and return what was left out of it. The session needs `reach_for(target)`."""
    rule, runs = Rule(session, keep), list_runs(session)
    rule.require_known_places()
    copy = _Copy(session, rule)
    edited = runs_with_edited_inputs(session)
    with attached_anew(session, target):
        session.execute(f"USE {ANEW}; BEGIN")
        migrations.upgrade(session, database.result_tables(), is_new=True)
        session.execute(f"USE {CATALOG}")
        copy.traits()
        tables = copy.own_tables()
        session.execute(f"USE {ANEW}")
        declare(session, {each.place: each.role for each in copy.kept if each.role})
        rebuild_traits(session, "people")
        rebuild_traits(session, "items")
        # A view that cannot be made would end a transaction.
        session.execute(f"COMMIT; USE {CATALOG}")
        views = copy.views()
        session.execute("BEGIN")
        copy.names([*tables, *views])
        copy.runs(runs)
        copy.built_in_tables()
        session.execute(f"USE {ANEW}")
        # It sums hashes of the real ids.
        session.execute("DELETE FROM store.counters WHERE suffix(name, ' checksum')")
        for run_id in set(edited) & copy.run_ids:
            session.execute("INSERT INTO store.run_inputs VALUES (?, 'edited elsewhere', -1, NULL)", [run_id])
        renew_checksums(session)
        session.execute("COMMIT")
    return copy.left_out


def _alias(id_sql: str) -> str:
    return f"(SELECT _alias FROM temp._privacy_aliases WHERE _real_id = {id_sql})"


def _person_key(key: str) -> str:
    return f"(SELECT _number FROM temp._privacy_aliases WHERE _old_key = {key})"


def _item_key(key: str) -> str:
    return f"(SELECT _number FROM temp._privacy_item_numbers WHERE _old_key = {key})"


class _Copy:
    """The steps of the copy. Each reads the file, and adds to the catalog `ANEW`."""

    def __init__(self, session: Session, rule: Rule) -> None:
        self._session, self._rule = session, rule
        self._secret = literal(secrets.token_hex(32))
        self.left_out: list[str] = []
        self.kept: list[OwnColumn] = []
        self.run_ids: set[int] = set()
        # Keys follow the order of the files, so they are drawn anew with the ids.
        session.execute(
            f"""CREATE TEMP TABLE _privacy_aliases AS
            SELECT id AS _real_id, person_key AS _old_key, md5_number_lower({self._secret} || id) AS _lot,
                (row_number() OVER (ORDER BY _lot, md5({self._secret} || id)))::INTEGER AS _number,
                'person_' || _number AS _alias
            FROM _privacy_known_ids LEFT JOIN store.people ON person_id = id;
            CREATE TEMP TABLE _privacy_item_numbers AS
            SELECT item_key AS _old_key,
                (row_number() OVER (ORDER BY md5({self._secret} || item_id)))::INTEGER AS _number
            FROM store.items"""
        )

    def _value(self, column: OwnColumn, value: str) -> str | None:
        """SQL for what the copy gets in place of `value`, or None if it gets nothing of the column."""
        ruling, is_kept = self._rule.rulings[column], self._rule.is_kept(column)
        has_ids = column.holds_ids and column.kind != "choices"
        # A column of mentions is unsafe as it stands, and keeps only the cells that are an id.
        if ruling.is_left_out and not (has_ids and ruling.unsafe_cells):
            self.left_out.append(column.place)
            return None
        self.kept.append(column)
        if has_ids:
            alias = _alias(id_text(column.text))
            if column.role is Role.MENTIONS and not is_kept:
                others = f"SELECT count(*) {column.rows} AND {alias} IS NULL"
                if count := self._session.value(others):
                    self.left_out.append(f"{counted(count, 'value')} of {column.place}")
            return f"coalesce({alias}, {column.text})" if is_kept else alias
        if not ruling.unsafe_cells:
            return value
        self.left_out.append(f"{counted(ruling.unsafe_cells, 'value')} of {column.place}")
        return f"CASE WHEN {column.text} NOT IN ({ruling.unsafe_values}) THEN {value} END"

    def traits(self) -> None:
        """Each trait's newest values."""
        for column in (each for each in self._rule.columns if each.is_trait):
            if value := self._value(column, "value"):
                key = _person_key("key") if column.kind == "people" else _item_key("key")
                self._session.execute(
                    f"""INSERT INTO {ANEW}.store.trait_values FROM (
                        SELECT import_id, entity, trait, {key} AS new_key, {value} AS new_value FROM (
                            SELECT max(import_id) AS import_id, entity, trait, key, arg_max(value, import_id) AS value
                            {column.rows} GROUP BY entity, trait, key))
                    WHERE new_value IS NOT NULL AND new_key IS NOT NULL ORDER BY new_key;
                    INSERT INTO {ANEW}.store.traits
                    SELECT import_id, entity, position, trait, {"'VARCHAR'" if column.holds_ids else "type"}
                    FROM store.traits WHERE entity = '{column.kind}' AND trait = {literal(column.name)}"""
                )

    def own_tables(self) -> list[str]:
        """The tables that have anything to keep, without their constraints. Returns their keys."""
        rule, made = self._rule, []
        tables = [each for each in rule.objects if each.kind == "table" and not each.is_built_in]
        naming = rule.mentioning(each.full_name for each in tables)
        for table in tables:
            columns = [each for each in rule.columns if each.quoted_table == table.quoted]
            is_empty = all(rule.rulings[each].is_left_out and not each.holds_ids for each in columns)
            if is_empty or (table.full_name in naming and not rule.keeps(table.full_name)):
                self.left_out.append(table.full_name)
                continue
            values = {}
            for column in columns:
                # An enum's type lists values that no row may have.
                stored = column.text if "ENUM" in column.type else identifier(column.name)
                if value := self._value(column, stored):
                    values[column.name] = f"{value} AS {identifier(column.name)}"
            if not values:
                continue
            if "_import_id" in self._session.connection.sql(f"FROM {table.quoted}").columns:
                values["_import_id"] = "_import_id"
            ids = [each.name for each in columns if each.role is Role.PERSON_IDS and each.name in values]
            self._session.execute(
                f"""CREATE SCHEMA IF NOT EXISTS {ANEW}.{identifier(table.schema)};
                CREATE TABLE {ANEW}.{table.quoted} AS FROM (SELECT {", ".join(values.values())} FROM {table.quoted})
                ORDER BY {", ".join(map(identifier, dict.fromkeys([*ids, *values])))}"""
            )
            made.append(table.key)
        return made

    def views(self) -> list[str]:
        """The views and macros that mention nobody and still work, without their comments. Returns their keys."""
        session, rule = self._session, self._rule
        own = {each: rendered(session, each) for each in rule.objects if each.is_own_view}
        naming = rule.mentioning(own.values())
        waiting = [each for each, sql in own.items() if sql not in naming or rule.keeps(each.full_name)]
        made: list[StoredObject] = []
        # Under its own name, the file would stand in for what the copy lacks.
        session.execute(f"USE {ANEW}; ALTER DATABASE {CATALOG} SET ALIAS TO original")
        while ready := [each for each in waiting if each not in made and self._can_make(each, own[each])]:
            made += ready
        session.execute(f"ALTER DATABASE original SET ALIAS TO {CATALOG}; USE {CATALOG}")
        self.left_out += [each.full_name for each in own if each not in waiting]
        self.left_out += [f"{each.full_name} (needs what was left out)" for each in waiting if each not in made]
        return [each.key for each in made]

    def _can_make(self, view: StoredObject, sql: str) -> bool:
        try:
            self._session.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(view.schema)}; {sql}")
        except (duckdb.BinderException, duckdb.CatalogException, duckdb.PermissionException, duckdb.ParserException):
            return False
        return True

    def names(self, remaining: list[str]) -> None:
        """Choose stand-ins for the names that mention someone. `remaining` are the keys of the copy's own objects."""
        unsafe = self._rule.unsafe_names
        self.left_out += [
            f"{counted(len(names), 'name')} in {place}"
            for place, names in unsafe.items()
            if not place.startswith(("store.counters", "store.run_inputs"))
        ]
        choose_stand_ins(self._session, {name for names in unsafe.values() for name in names}, remaining)

    def runs(self, runs: list[Run]) -> None:
        """Set the safe runs' records aside for `built_in_tables`."""
        session, safe = self._session, self._rule.safe_runs(runs)
        records = []
        for run in reversed(runs):
            if (kept := safe.get(run.run_id)) is None:
                self.left_out.append(f"run:{run.run_id}")
                continue
            if kept.label and not re.fullmatch(r"[\w-]+", kept.label) and not self._rule.keeps(f"run:{run.run_id}"):
                kept = replace(kept, label=None)
            parts = [name for name in ("label", "notes", "charts") if getattr(kept, name) != getattr(run, name)]
            parts += ["options"] * (HIDDEN in json.dumps(kept.parameters))
            self.left_out += [f"some of the {part} of run:{run.run_id}" for part in parts]
            texts = {"parameters": json.dumps(self._with_aliases(kept)), "charts": json.dumps(kept.charts)}
            records.append({name: getattr(kept, name) for name in ("run_id", "label", "notes", "warnings")} | texts)
        self.run_ids = set(safe)
        session.execute(
            """CREATE TEMP TABLE _privacy_safe_runs AS SELECT unnest(?::STRUCT(run_id INTEGER, label VARCHAR,
            notes VARCHAR[], warnings VARCHAR[], parameters VARCHAR, charts VARCHAR)[], max_depth := 2)""",
            [records],
        )

    def _with_aliases(self, run: Run) -> dict[str, object]:
        lookup = "SELECT _real_id, _alias FROM temp._privacy_aliases WHERE _real_id IN (SELECT unnest(?::VARCHAR[]))"
        aliases = dict(self._session.rows(lookup, [list(strings_in(run.parameters))]))
        options = change_options(run, lambda each, text: aliases.get(text) if each and each.names_people else text)
        # A list of people was often typed in the order of their ids.
        new = set(aliases.values())
        return {
            name: sorted(value) if isinstance(value, list) and all(each in new for each in value) else value
            for name, value in options.items()
        }

    def built_in_tables(self) -> None:
        """The declared columns of every table that the empty file has."""
        session = self._session
        present = set(
            session.rows(f"SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = '{ANEW}'")
        )
        tests = (f"SELECT {at} WHERE EXISTS (FROM {each.quoted})" for at, each in enumerate(self._rule.tables))
        for table in (self._rule.tables[at] for at in sorted(session.column(" UNION ALL ".join(tests)))):
            if (table.schema, table.name) not in present or not table.holds:
                self.left_out.append(f"{table.place} (unknown to this release)")
            elif set(table.holds.values()) != {Holds.SPECIAL}:
                self.left_out += [f"{table.place}.{name} (unknown to this release)" for name in table.unknown]
                self._fill(table)

    def _fill(self, table: BuiltInTable) -> None:
        values = {name: sql for name in table.types if (sql := self._built_in_value(table, name))}
        people = table.having(Holds.PERSON_KEY, Holds.PERSON_ID)
        conditions, helpers = ["true"], {}
        if "run_id" in table.types:
            conditions.append("run_id IN (SELECT run_id FROM temp._privacy_safe_runs)")
        if table.schema == "store":
            order = [*_LEADING.get(table.name, ()), *people, *(["task", "alternative"] * (table.name == "choices"))]
            order += values if people or "run_id" not in table.types else ["_row"]
        else:
            conditions += self._leave_out_quotations(table, values)
            helpers = self._order_results(table, values, people) if people else {}
            order = ["run_id", *helpers, *people, "_row"]
        selected = {**values, **helpers, "_row": "old.rowid"}
        rows = f"""SELECT {", ".join(f"{sql} AS {identifier(name)}" for name, sql in selected.items())}
            FROM {table.quoted} AS old WHERE {" AND ".join(conditions)}"""
        if table.place == "store.edges":
            rows = _with_ends_shuffled(rows)
        self._session.execute(
            f"""INSERT INTO {ANEW}.{table.quoted} BY NAME SELECT {", ".join(map(identifier, values))} FROM ({rows})
            ORDER BY {", ".join(map(identifier, dict.fromkeys(order)))}"""
        )

    def _built_in_value(self, table: BuiltInTable, name: str) -> str | None:
        old = f"old.{identifier(name)}"
        match table.holds.get(name):
            case Holds.PERSON_KEY:
                return _person_key(old)
            case Holds.PERSON_ID:
                return _alias(old)
            case Holds.ITEM_KEY:
                return _item_key(old)
            case Holds.NAME:
                return renamed(old)
            case Holds.GROUP:
                return self._group_number(table, name)
            case Holds.NEUTRAL | Holds.RUN_TEXT | Holds.QUOTED_TRAITS:
                return old
            case Holds.SPECIAL if table.name in ("runs", "run_lineage"):
                return f"(SELECT {name} FROM temp._privacy_safe_runs AS safe WHERE safe.run_id = old.run_id)"
            case Holds.SPECIAL if (table.name, name) == ("imports", "options"):
                # Only a trial's planned end is read again.
                until = "try_cast(old.options ->> 'until' AS DATE)"
                return f"if({until} IS NULL, NULL, json_object('until', {until}))"
            case Holds.SPECIAL if (table.name, name) == ("choices", "task"):
                # Tasks that are numbered through the whole survey follow the order of its respondents.
                turn = "dense_rank() OVER (PARTITION BY old.study, old.respondent_id ORDER BY old.task)"
                return f"if({_TASKS_ARE_SHARED}, old.task, {turn})"
            case Holds.SPECIAL if (table.name, name) == ("choices", "attributes"):
                return self._attributes()
        return None

    def _group_number(self, table: BuiltInTable, name: str) -> str:
        """From 1 for the largest group, and at random among groups of one size."""
        column, within = identifier(name), "run_id" if "run_id" in table.types else "experiment"
        within += ", network" * ("network" in table.types)
        order = f"count(*) DESC, md5({self._secret} || {column})"
        numbers = f"""SELECT ({within}, {column}) AS _group, row_number() OVER (PARTITION BY {within} ORDER BY {order})
            AS _number FROM {table.quoted} WHERE {column} IS NOT NULL GROUP BY {within}, {column}"""
        group = ", ".join(f"old.{each}" for each in [*within.split(", "), column])
        return f"(SELECT _number FROM ({numbers}) WHERE _group IS NOT DISTINCT FROM ({group}))"

    def _attributes(self) -> str:
        columns = [each for each in self._rule.columns if each.kind == "choices"]
        values = {each.name: self._value(each, each.text) for each in columns}
        if all(values[each.name] == each.text for each in columns):
            return "old.attributes"
        entries = ", ".join(f"{{key: {literal(name)}, value: {sql}}}" for name, sql in values.items() if sql)
        listed = f"[{entries}]::STRUCT(key VARCHAR, value VARCHAR)[]"
        return f"map_from_entries([entry FOR entry IN {listed} IF entry.value IS NOT NULL])"

    def _leave_out_quotations(self, table: BuiltInTable, values: dict[str, str]) -> list[str]:
        """Empty a person's unsafe cell in `values`, or return the condition that drops a trait's whole row."""
        conditions = []
        for name in table.having(Holds.QUOTED_TRAITS):
            place, is_of_people = f"{table.place}.{name}", bool(table.having(Holds.PERSON_ID))
            if self._rule.keeps(place):
                continue
            # A person's own row repeats all their traits, even a rare number.
            unsafe = [each.name for each, ruling in self._rule.rulings.items() if each.is_trait and ruling.unsafe_cells]
            naming = [*self._rule.identifying_traits, *(unsafe if is_of_people else ())]
            if rows := self._session.column(quoting_rows(self._rule.identifiers, table, name, naming)):
                self.left_out.append(f"{counted(len(set(rows)), 'value')} of {place}")
                is_safe = f"old.rowid NOT IN (SELECT unnest('{rows}'::BIGINT[]))"
                if is_of_people:
                    values[name] = f"CASE WHEN {is_safe} THEN {values[name]} END"
                else:
                    conditions.append(is_safe)
        return conditions

    def _order_results(self, table: BuiltInTable, values: dict[str, str], people: list[str]) -> dict[str, str]:
        """SQL to sort a table of people by, before their pseudonyms. Ranks in `values` get their ties drawn anew."""
        order = row_order(self._session, table)
        lists = ", ".join(["old.run_id", *(f"old.{each}" for each in order.lists)])
        helpers = {"_list": f"min(old.rowid) OVER (PARTITION BY {lists})"} if order.lists else {}
        helpers |= {"_score": order.score} if order.score else {}
        if RANK in values and self._rule.keeps(f"{table.place}.{RANK}"):
            helpers["_score"] = values[RANK]
        elif RANK in values and order.score:
            ties = f"PARTITION BY {lists}, {order.score}"
            values[RANK] = (
                f"min(old.{RANK}) OVER ({ties}) + row_number() OVER ({ties} ORDER BY {values[people[0]]}) - 1"
            )
        elif values.pop(RANK, None):
            self.left_out.append(f"{table.place}.{RANK}")
        return helpers


def _with_ends_shuffled(edges: str) -> str:
    """An undirected tie often lists the lower id first. A secret coin turns all of a pair's rows, or none."""
    return f"""SELECT edges.* REPLACE (
            if(is_turned, target_key, source_key) AS source_key, if(is_turned, source_key, target_key) AS target_key)
        FROM (
            SELECT edges.*, NOT is_directed AND hash(xor(one._lot, other._lot)) % 2 = 1 AS is_turned
            FROM ({edges}) AS edges JOIN store.networks USING (network_key)
            JOIN temp._privacy_aliases AS one ON one._number = source_key
            JOIN temp._privacy_aliases AS other ON other._number = target_key) AS edges"""
