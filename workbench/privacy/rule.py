"""The rule for what a pseudonymised copy or a report may hold.

A value is safe if it is one word, a date or a short number that at least five people share, and nobody's id or detail.
A name, a label or SQL is safe if it mentions no id, no detail and no email address. A detail is any text or long number
about a person that is not safe.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.analyses.parameters import Parameter
from workbench.errors import UsageError, describe_unknown
from workbench.privacy.built_in_tables import Holds, built_in_tables, every_id, is_number
from workbench.privacy.identifiers import Identifiers, Strength, is_detail, strength_of
from workbench.privacy.own_columns import OwnColumn, own_columns
from workbench.privacy.row_order import RANK
from workbench.privacy.run_texts import change_options, mentions_in_runs, parameters_of, strings_in, without_folder
from workbench.store.objects import stored_objects
from workbench.store.quoting import identifier, literal
from workbench.store.roles import Role, id_text
from workbench.store.runs import Run
from workbench.store.session import Session

FEWEST_PEOPLE = 5
# A column with more unsafe cells than this is left out whole, since the rest would mislead.
MOST_EMPTIED = 0.05
HIDDEN = "HIDDEN"
_ONE_WORD = r"[\pL\pM\pN_+<>=/%-]*"
_LONG_NUMBER = r"(\d\D*){7}"


@dataclass(frozen=True)
class Ruling:
    """What becomes of one of the user's columns."""

    is_left_out: bool = False
    # How many cells are unsafe, and SQL for their values.
    unsafe_cells: int = 0
    unsafe_values: str = ""


class Rule:
    """The rule, applied to one file during one visit. `keep` names places that the user vouches for."""

    def __init__(self, session: Session, keep: Collection[str] = ()) -> None:
        self.session = session
        self._keep = {place.lower() for place in keep}
        self.objects = stored_objects(session)
        self.tables = built_in_tables(session)
        self.columns = own_columns(session, self.objects, self.tables)
        self.identifiers = Identifiers(session, any_address=True)
        ids = [every_id(self.tables)]
        ids += [f"SELECT DISTINCT {id_text(each.text)} {each.rows}" for each in self.columns if _has_ids(each)]
        session.execute(f"CREATE OR REPLACE TEMP TABLE _privacy_known_ids AS {' UNION '.join(ids)}")
        self.rulings = self._judge_columns()
        # By built-in column, such as `store.networks.network`, the names in it that mention someone.
        self.unsafe_names = self._judge_names()

    def keeps(self, *places: str) -> bool:
        """Whether --keep names any of these."""
        return any(place.lower() in self._keep for place in places)

    def require_known_places(self, more: Iterable[str] = ()) -> None:
        """Refuse a --keep that names nothing in the file, and none of `more`."""
        places = [*more, *(name for each in self.columns for name in (each.place, each.table, each.name))]
        places += [each.full_name for each in self.objects if not each.is_built_in]
        places += self.session.column("SELECT 'run:' || run_id FROM store.runs")
        for table in self.tables:
            names = table.having(Holds.NAME, Holds.QUOTED_TRAITS)
            places += [f"{table.place}.{name}" for name in table.types if name in (*names, RANK)]
        if unknown := self._keep - set(map(str.lower, places)):
            raise UsageError(f"--keep: {describe_unknown('place', min(unknown), dict.fromkeys(places))}")

    def is_kept(self, column: OwnColumn) -> bool:
        """Whether --keep names the column, its table, or its name alone."""
        return self.keeps(column.place, column.table, column.name)

    def mentioning(self, texts: Iterable[str]) -> Collection[str]:
        """Those of a user's names, labels or SQL texts that are not safe."""
        return self.identifiers.among(texts).keys()

    def _judge_columns(self) -> dict[OwnColumn, Ruling]:
        session = self.session
        judged = {at: each for at, each in enumerate(self.columns) if not (_has_ids(each) or self.is_kept(each))}
        session.execute(
            "CREATE OR REPLACE TEMP TABLE _privacy_own_values (at_ INTEGER, text VARCHAR, cells BIGINT, people BIGINT, "
            "is_plain BOOLEAN, is_safe BOOLEAN)"
        )
        for at, column in judged.items():
            session.execute(f"INSERT INTO _privacy_own_values SELECT {at}, * FROM ({_counted_values(column)})")
        self.identifiers.add(
            f"SELECT id, {strength_of('id')}, NULL, NULL FROM _privacy_known_ids",
            *(_details(at, each) for at, each in judged.items() if each.subjects or each.role is Role.DETAILS),
        )
        for least in set(map(_least_strength, judged.values())):
            chosen = [at for at, column in judged.items() if _least_strength(column) is least]
            texts = f"SELECT DISTINCT text, '' AS context FROM _privacy_own_values WHERE is_safe AND at_ IN {chosen}"
            found = f"SELECT text FROM ({self.identifiers.search(texts, least)})"
            session.execute(
                f"""UPDATE _privacy_own_values SET is_safe = false, is_plain = false
                WHERE at_ IN {chosen} AND text IN ({found})"""
            )
        rulings = dict.fromkeys(self.columns, Ruling())
        for at, unsafe, cells in session.rows(
            """SELECT at_, sum(cells) FILTER (NOT is_safe) AS unsafe, sum(cells) FROM _privacy_own_values
            GROUP BY at_ HAVING unsafe > 0"""
        ):
            values = f"SELECT text FROM _privacy_own_values WHERE at_ = {at} AND NOT is_safe"
            rulings[judged[at]] = Ruling(unsafe > MOST_EMPTIED * cells, unsafe, values)
        naming = self.mentioning(column.name for column in self.columns)
        for column in self.columns:
            if column.name in naming and not self.is_kept(column):
                rulings[column] = Ruling(is_left_out=True)
        return rulings

    def _judge_names(self) -> dict[str, list[str]]:
        names = " UNION ALL ".join(
            f"SELECT DISTINCT {literal(f'{table.place}.{column}')} AS place, {identifier(column)} AS text, "
            f"'' AS context FROM {table.quoted}"
            for table in self.tables
            for column in table.having(Holds.NAME)
        )
        found = self.identifiers.search(names, Strength.WORD)
        rows = self.session.rows(f"SELECT place, list(DISTINCT text) FROM ({found}) GROUP BY ALL ORDER BY ALL")
        # A name stands in several tables, and is kept in all or none.
        kept = {text for place, texts in rows if self.keeps(place) for text in texts}
        unsafe = {place: rest for place, texts in rows if (rest := sorted(set(texts) - kept))}
        if unsafe:
            # Runs repeat names, so those count as identifiers too.
            self.session.execute(
                "CREATE OR REPLACE TEMP TABLE _privacy_unsafe_names AS SELECT DISTINCT unnest(?) AS text",
                [[text for texts in unsafe.values() for text in texts]],
            )
            self.identifiers.add(f"SELECT text, {Strength.DISTINCTIVE}, NULL, NULL FROM _privacy_unsafe_names")
        return unsafe

    @cached_property
    def identifying_traits(self) -> list[str]:
        """The columns of which even a model's term or a group's median may give someone away."""
        # Those with long numbers, or with numbers that are people's ids.
        numbered = self.session.column("SELECT DISTINCT at_ FROM _privacy_own_values WHERE NOT is_plain")
        return sorted(
            {
                column.name
                for at, column in enumerate(self.columns)
                if (column.holds_ids and column.is_trait)
                or (
                    self.rulings[column].is_left_out
                    and (column.subjects or column.is_trait)
                    and (column.is_text or at in numbered)
                )
            }
        )

    def safe_runs(self, runs: list[Run]) -> dict[int, Run]:
        """The runs whose answers are safe, without the labels, options, notes and charts that are not."""
        found = mentions_in_runs(self.session, self.identifiers, self.tables, runs)
        hidden = {each.name.lower() for each in self.columns if each.holds_ids or self._hides_text(each)}
        safe = {}
        for run in runs:
            mentions = found[run.run_id]
            # Under --by, a column's values are all over a run.
            is_split = str(run.parameters.get("by")).lower() in hidden
            if self.keeps(f"run:{run.run_id}"):
                safe[run.run_id] = without_texts(run, ())
            elif parameters_of(run.command) is not None and not (mentions.is_in_answer or is_split):
                safe[run.run_id] = without_texts(run, mentions.texts)
        return safe

    def _hides_text(self, column: OwnColumn) -> bool:
        ruling = self.rulings[column]
        return column.is_trait and (ruling.is_left_out or ruling.unsafe_cells > 0)


def without_texts(run: Run, texts: Collection[str]) -> Run:
    """The run without these texts, and with files by their name alone."""

    def option(parameter: Parameter | None, text: str) -> str:
        text = without_folder(parameter, text)
        return HIDDEN if text in texts and not (parameter and parameter.names_people) else text

    return replace(
        run,
        label=None if run.label in texts else run.label,
        parameters=change_options(run, option),
        notes=[note for note in run.notes if note not in texts],
        warnings=[warning for warning in run.warnings if warning not in texts],
        charts=[chart for chart in run.charts if not any(text in texts for text in strings_in(chart))],
    )


def _has_ids(column: OwnColumn) -> bool:
    return column.role is Role.PERSON_IDS and column.kind != "choices"


def _least_strength(column: OwnColumn) -> Strength:
    """A number that is someone's id counts, unless the column is known to hold something else."""
    if column.role is Role.NOT_PEOPLE:
        return Strength.DISTINCTIVE
    return Strength.WORD if _holds_names(column) or column.kind == "choices" else Strength.SHORT


def _holds_names(column: OwnColumn) -> bool:
    return column.place == "items.category" or (column.kind == "table" and column.name == "item_id")


def _counted_values(column: OwnColumn) -> str:
    """SQL for each value: its cells, how many people have it, whether its form is plain, and whether it may be safe."""
    counts = [f"count(DISTINCT {subject})" for subject in column.subjects]
    people = f"least({', '.join(counts)})" if counts else "count(DISTINCT key)" if column.is_trait else "0"
    is_plain = "true" if not column.is_text else f"length(text) <= 32 AND regexp_full_match(text, '{_ONE_WORD}')"
    if column.is_text:
        is_plain += f" AND NOT regexp_matches(text, '{_LONG_NUMBER}')"
    elif is_number(column.type):
        is_plain = "coalesce(abs(try_cast(text AS DOUBLE)) < 1e6, false)"
    is_common = f"people >= {FEWEST_PEOPLE}"
    if column.role in (Role.DETAILS, Role.MENTIONS):
        is_common = "false"
    elif column.place == "items.category" or (column.role is Role.NOT_PEOPLE and not column.subjects):
        is_plain = is_common = "true"
    elif _holds_names(column):
        is_plain, is_common = "true", "text IN (SELECT item_id FROM store.items)"
    elif column.kind == "choices":
        # A survey's levels are its author's words, unless only some respondents' rows have them.
        everyone = f"people >= (SELECT count(DISTINCT respondent_id) {column.rows})"
        is_plain = "true"
        is_common = f"({is_common} OR {everyone} OR coalesce(abs(try_cast(text AS DOUBLE)) < 1e6, false))"
    elif column.type == "BOOLEAN" or (column.kind == "items" and not column.is_text):
        is_common = "true"
    return f"""SELECT *, is_plain AND {is_common} FROM (SELECT *, {is_plain} AS is_plain FROM (
        SELECT {column.text} AS text, count(*) AS cells, {people} AS people {column.rows} GROUP BY 1))"""


def _details(at: int, column: OwnColumn) -> str:
    """SQL for the column's details. A plain word that several people share may mean something else elsewhere."""
    is_theirs = "true" if column.role is Role.DETAILS else "people = 1 OR NOT is_plain"
    return f"""SELECT text, if({is_theirs}, {strength_of("text")}, {Strength.BESIDE_ITS_COLUMN}),
            {literal(column.place)}, {literal(column.name)}
        FROM _privacy_own_values WHERE at_ = {at} AND NOT is_safe AND {is_detail("text")}"""
