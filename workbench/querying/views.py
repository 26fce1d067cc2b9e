"""The analyst's own views and macros, which are stored in the file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import duckdb

from workbench.errors import DataError, describe_unknown
from workbench.querying.sql_files import read_sql, sql_files_in
from workbench.querying.statements import explained
from workbench.querying.view_files import Draft, drafts_in, in_order
from workbench.render.output import replacing
from workbench.store import built_ins
from workbench.store.database import Database
from workbench.store.definitions import comment_on, describe_macro
from workbench.store.lineage import Lineage
from workbench.store.objects import Kind, StoredObject, own_views, stored_objects
from workbench.store.own import changing_own, keep_source, problem_with, source_of
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.tokens import tokens_of
from workbench.words import listed


@dataclass(frozen=True)
class View:
    """One of the analyst's views or macros."""

    name: str
    kind: Kind
    description: str
    # As its author wrote it: a plain SELECT, or a CREATE statement.
    source: str
    # Why it cannot be queried now, if it cannot.
    problem: str | None


@dataclass(frozen=True)
class Added:
    """What adding a file did to one view or macro."""

    name: str
    kind: Kind
    outcome: Literal["added", "replaced", "unchanged"]


def add_views(database: Database, paths: Sequence[Path]) -> list[Added]:
    """Add or replace what these files and folders define, in the order of their dependencies, all or none."""
    files = [file for path in paths for file in (sql_files_in(path, "**/*") if path.is_dir() else [path])]
    if not files:
        raise DataError(f"There is no .sql file in {listed(list(map(str, paths)))}. Name a file or folder of views.")
    texts = {file: read_sql(file) for file in files}
    with database.write() as session:
        drafts = [each for file, sql in texts.items() for each in drafts_in(session, sql, file.stem, str(file))]
        return _add(session, drafts)


def add_view(database: Database, name: str, select: str, *, replace: bool = False) -> Added:
    """Save one query as a view."""
    with database.write() as session:
        if not replace and name.lower() in {each.key for each in own_views(session)}:
            raise DataError(f"There is already a view or macro {name!r}. Choose another name, or drop it first.")
        [draft, *others] = drafts_in(session, select, name, "The query")
        if others or draft.name != name:
            raise DataError("Only one SELECT can be saved under a name. Use `workbench views add` for CREATE files.")
        return _add(session, [draft])[0]


def list_views(database: Database) -> list[View]:
    """The analyst's views and macros."""
    with database.read() as session:
        return [_view(session, each) for each in own_views(session)]


def find_view(database: Database, name: str) -> View:
    """The analyst's view or macro, or a built-in one."""
    with database.read() as session:
        stored = _find([each for each in stored_objects(session) if each.kind != "table"], name)
        view = _view(session, stored)
    if stored.key in built_ins.files():
        return View(view.name, view.kind, view.description, read_sql(built_ins.files()[stored.key]).strip(), None)
    return view


def drop_views(database: Database, names: Sequence[str]) -> list[str]:
    """Drop all or none, and none that another still uses."""
    with database.write(dropping=[name.lower() for name in names]) as session, changing_own(session):
        names = [name for name in names if name.lower() not in session.dropped_hazards]
        lineage = Lineage(session)
        own = [each for each in lineage.objects if each.is_own_view]
        for name in names:
            if name.lower() in built_ins.files():
                raise DataError(f"{name} is built in, and cannot be dropped. See your own with `workbench views list`.")
        doomed = list(dict.fromkeys(_find(own, name) for name in names))
        for each in doomed:
            if users := [user.full_name for user in own if user not in doomed and each in lineage.read_by(user)]:
                raise DataError(
                    f"{each.full_name} is used by {listed(users)}. Drop them together, or change them first."
                )
            session.execute(f"DROP {each.sql_kind} {each.quoted}")
    return [*session.dropped_hazards, *(each.full_name for each in doomed)]


def export_views(database: Database, folder: Path, *, overwrite: bool = False) -> list[Path]:
    """Write a file per view, from which `add_views` makes the same views again."""
    views = list_views(database)
    files: dict[Path, str] = {}
    for view in views:
        # A name from someone else's file may hold slashes or dots, and must not choose the place.
        stem = "".join(
            each if each.isalnum() or each in "_- " else quote(each, safe="").replace(".", "%2E") for each in view.name
        )
        source = view.source
        if stem != view.name and tokens_of(source)[0].text != "create":
            source = f"CREATE VIEW {identifier(view.name)} AS\n{source}"
        if (path := folder / f"{stem}.sql") in files:
            raise DataError(f"A view and a macro share the name {view.name}. Rename one of them.")
        files[path] = f"{source}\n"
    differing = [str(path) for path in files if path.is_file() and read_sql(path).strip() != files[path].strip()]
    if differing and not overwrite:
        raise DataError(
            f"Other SQL stands in {listed(differing)}, so nothing was written. "
            "Keep it with `workbench views add`, or replace it with --overwrite."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        with replacing(path, database.path) as stream:
            stream.write(text.encode())
    return list(files)


def _add(session: Session, drafts: Sequence[Draft]) -> list[Added]:
    ordered = in_order(session, drafts)
    existing = {each.key: each for each in stored_objects(session)}
    sources = {each.key: source_of(session, each) for each in own_views(session)}
    were_working = [each.key for each in own_views(session) if not problem_with(session, each)]
    with changing_own(session):
        for draft in ordered:
            _create(session, draft, existing.get(draft.key))
    made = {each.key: each for each in own_views(session)}
    for key in (*(draft.key for draft in ordered), *were_working):
        if problem := problem_with(session, made[key]):
            raise DataError(f"{made[key].name} would no longer work, so nothing was added. {problem}")
    added = []
    for draft in ordered:
        stored = made[draft.key]
        _describe(session, stored, draft)
        keep_source(session, stored, draft.source)
        was = sources.get(draft.key)
        added.append(
            Added(
                draft.name, stored.kind, "added" if was is None else "unchanged" if was == draft.source else "replaced"
            )
        )
    return added


def _create(session: Session, draft: Draft, old: StoredObject | None) -> None:
    if old and (old.is_built_in or old.kind == "table"):
        taken = "built in" if old.is_built_in else "one of your tables"
        raise DataError(f"{draft.place}: {draft.name} is {taken}. Choose another name. Nothing was added.")
    try:
        with explained():
            if old:
                session.execute(f"DROP {old.sql_kind} {old.quoted}")
            session.execute(draft.create_sql)
    except (duckdb.Error, DataError) as error:
        raise DataError(f"{draft.place}: {draft.name} cannot be made, so nothing was added. {error}") from None


def _describe(session: Session, stored: StoredObject, draft: Draft) -> None:
    columns = [] if stored.is_macro else session.connection.sql(f"FROM {stored.quoted}").columns
    description, notes = draft.header
    if stored.is_macro:
        describe_macro(session, stored.sql_kind, stored.quoted, description, notes)
    else:
        described = {column: notes[column.lower()] for column in columns if column.lower() in notes}
        comment_on(session, "VIEW", stored.quoted, description, described)


def _find(among: Sequence[StoredObject], name: str) -> StoredObject:
    for each in among:
        if name.lower() in (each.key, f"main.{each.key}"):
            return each
    raise DataError(describe_unknown("view or macro", name, (each.full_name for each in among), shown=5))


def _view(session: Session, stored: StoredObject) -> View:
    description = (stored.comment or "").partition("\n")[0]
    return View(stored.full_name, stored.kind, description, source_of(session, stored), problem_with(session, stored))
