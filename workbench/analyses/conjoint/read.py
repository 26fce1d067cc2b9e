"""Reads a study's answers, and its respondents' traits."""

from dataclasses import dataclass

import polars as pl

from workbench.analyses.conjoint.declaration import Options
from workbench.data import Session
from workbench.data.choices import depend_on_study
from workbench.data.choosing import choose_one, choose_some
from workbench.data.traits import choose_traits, read_traits, trait_types
from workbench.errors import DataError
from workbench.store.quoting import literal

MOST_PARAMETERS = 120


@dataclass(frozen=True)
class Study:
    """One survey's answers, as stored."""

    name: str
    # A row per alternative, in order of respondent, task and alternative.
    rows: pl.DataFrame
    # The same rows: each attribute as text, null where blank and for the none option.
    levels: dict[str, pl.Series]
    # A row per respondent: the covariates asked for.
    traits: dict[str, pl.Series]
    # For each respondent, if they count unequally.
    weights: pl.Series | None = None

    def place(self, row: int) -> str:
        """Where a row is, for messages."""
        return f"respondent {self.rows['respondent_id'][row]!r}, task {self.rows['task'][row]} of {self.name}"


def read(session: Session, options: Options) -> Study:
    """The study that the options name."""
    name = choose_one(
        "study", "--study", options.study, session.column("SELECT DISTINCT study FROM choices ORDER BY 1")
    )
    depend_on_study(session, name)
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
        f"""SELECT respondent_id, task, alternative, is_chosen, is_none, if(is_none, NULL, signal) AS signal,
            is_holdout, would_buy {columns}
        FROM choices WHERE study = ? ORDER BY respondent_id, task, alternative""",
        [name],
    )
    levels = {each: rows.drop_in_place(f"level_{number}") for number, each in enumerate(attributes)}
    covariates, types = choose_traits(session, "people", options.covariates), trait_types(session, "people")
    if dates := [each for each in covariates if types[each] in ("DATE", "TIMESTAMP")]:
        raise DataError(f"{dates[0]!r} is a date. Give --covariates a number, such as an age, in its place.")
    respondents = rows["respondent_id"].unique(maintain_order=True)
    traits = read_traits(session, "people", covariates, respondents, numbers_only=True)
    return Study(name, rows, levels, traits, _weights(session, name, options.weights, respondents))


def _weights(session: Session, study: str, column: str | None, respondents: pl.Series) -> pl.Series | None:
    if column:
        chosen = choose_traits(session, "people", (column,))
        weights, *others = read_traits(session, "people", chosen, respondents, numbers_only=True).values()
        if others or not weights.dtype.is_numeric():
            raise DataError(f"--weights takes one column of numbers, and {column!r} is not one.")
    else:
        weights = session.frame(
            "SELECT max(respondent_weight) FROM choices WHERE study = ? GROUP BY respondent_id ORDER BY respondent_id",
            [study],
        ).to_series()
        if not weights.count():
            return None
    if len(wrong := respondents.filter(~(weights.is_finite() & (weights >= 0)).fill_null(False))):
        raise DataError(
            f"Respondent {wrong[0]!r} of {study} has no weight of 0 or more ({len(wrong):,} in all). "
            "Import one for everyone, with the answers or as the column of people that --weights names."
        )
    if not weights.sum():
        raise DataError(f"Every weight of {study} is 0. Import weights that let someone count.")
    return weights
