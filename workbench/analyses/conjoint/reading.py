"""Reads a study's answers, and its respondents' traits."""

from dataclasses import dataclass

import polars as pl

from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.shared.choosing import choose_one, choose_some
from workbench.errors import DataError
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

MOST_PARAMETERS = 120


@dataclass(frozen=True)
class Study:
    name: str
    # A row per alternative, in order of respondent, task and alternative.
    rows: pl.DataFrame
    # The same rows: each attribute as text, null where blank and for the none option.
    levels: dict[str, pl.Series]
    # A row per respondent: the covariates asked for.
    traits: pl.DataFrame | None

    def place(self, row: int) -> str:
        return f"respondent {self.rows['respondent_id'][row]!r}, task {self.rows['task'][row]} of {self.name}"


def read(session: Session, options: Options) -> Study:
    name = choose_one(
        "study", "--study", options.study, session.column("SELECT DISTINCT study FROM choices ORDER BY 1")
    )
    keys = session.column("SELECT DISTINCT map_keys(attributes) FROM choices WHERE study = ? ORDER BY 1", [name])
    known = list(dict.fromkeys(key for each in keys for key in each))
    choose_some("attribute", [*options.categorical, *options.ignore, *filter(None, [options.price])], known)
    attributes = [each for each in known if each not in options.ignore]
    if len(attributes) > MOST_PARAMETERS:
        raise DataError(f"{name} has {len(attributes):,} attributes, and the limit is {MOST_PARAMETERS}. Use --ignore.")
    columns = "".join(
        f", if(is_none, NULL, nullif(trim(attributes[{literal(each)}]), '')) AS level_{number}"
        for number, each in enumerate(attributes)
    )
    rows = session.frame(
        f"""SELECT respondent_id, task, alternative, is_chosen, is_none, if(is_none, NULL, signal) AS signal {columns}
        FROM choices WHERE study = ? ORDER BY respondent_id, task, alternative""",
        [name],
    )
    levels = {each: rows.drop_in_place(f"level_{number}") for number, each in enumerate(attributes)}
    return Study(name, rows, levels, _traits(session, name, options.covariates) if options.covariates else None)


def _traits(session: Session, study: str, covariates: tuple[str, ...]) -> pl.DataFrame:
    session.depend_on("people")
    choose_some("column of people", covariates, session.connection.sql("FROM people").columns[1:])
    return session.frame(
        f"""SELECT {", ".join(f"people.{identifier(each)}" for each in covariates)}
        FROM (SELECT DISTINCT respondent_id FROM choices WHERE study = ?) AS respondents
        LEFT JOIN people ON people.person_id = respondents.respondent_id ORDER BY respondents.respondent_id""",
        [study],
    )
