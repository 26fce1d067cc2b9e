"""The terms of a model. Each is an expression over a population's columns, with the SQL that gives the same."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np
import polars as pl

from workbench.analyses.target.population import AT_LIST, CUT_OFF, feature
from workbench.data.traits import Levels
from workbench.errors import DataError
from workbench.store.quoting import literal

MOST_LEVELS = 50
SMALLEST_LEVEL = 5
# Numbers with more distinct values than this may have tails that need taming.
_FEW_VALUES = 12


@dataclass(frozen=True)
class Term:
    """One column of a design."""

    name: str
    sql: str
    expression: pl.Expr = field(compare=False)

    @property
    def columns(self) -> list[str]:
        """The columns that it is computed from."""
        return self.expression.meta.root_names()

    def __mul__(self, other: "Term") -> "Term":
        return Term(f"{self.name} × {other.name}", f"{self.sql} * {other.sql}", self.expression * other.expression)

    def __pow__(self, power: int) -> "Term":
        return Term(f"{self.name}^{power}", f"pow({self.sql}, {power})", self.expression**power)


@dataclass(frozen=True)
class Encoding:
    """The terms that stand for one trait."""

    main: list[Term]
    powers: list[Term] = field(default_factory=list)
    missing: list[Term] = field(default_factory=list)
    note: str | None = None


INTERCEPT = Term("intercept", "1", pl.repeat(1.0, pl.len()))


def earlier_cut_off(place: int, day: date, in_list: float = 0) -> Term:
    """Gives an earlier cut-off its own level, against the split's. The list takes the part `in_list` of it."""
    cut_off = pl.col(CUT_OFF)
    value = pl.when(cut_off == AT_LIST).then(float(in_list)).otherwise((cut_off == place).cast(pl.Float64))
    return Term(f"cut-off {day}", f"{in_list:g}", value)


def plain(name: str) -> Term:
    """A feature as it is."""
    return Term(name, feature(name), pl.col(feature(name)))


def logged(name: str) -> Term:
    """ln(1 + feature), which is 0 for a null."""
    column = feature(name)
    return Term(f"ln(1 + {name})", f"ln(1 + greatest({column}, 0))", pl.col(column).clip(0).cast(float).log1p())


def above(name: str, level: int = 0) -> Term:
    """Whether a feature is above a level."""
    return _indicator(f"{name} > {level}", f"coalesce({feature(name)}, 0) > {level}", pl.col(feature(name)) > level)


def logged_rate(name: str, days: int, list_days: int) -> Term:
    """ln(1 + a total over the log). The list's log has `list_days`, so its totals are scaled to the split's `days`."""
    total = pl.col(feature(name)).clip(0).cast(float)
    rate = pl.when(pl.col(CUT_OFF) == AT_LIST).then(total * days / list_days).otherwise(total)
    sql = f"ln(1 + greatest({feature(name)}, 0)::DOUBLE * {days} / {list_days})"
    return Term(f"ln(1 + {name} per {days} days)", sql, rate.log1p())


def logged_wait(name: str, most: int) -> Term:
    """ln(1 + days since something), where never, or longer ago than `most` days, counts as `most`."""
    days = pl.col(feature(name))
    wait = pl.when(days > 0).then(days.clip(upper_bound=most)).otherwise(most).cast(float)
    return Term(f"ln(1 + {name}, up to {most})", f"ln(1 + least({feature(name)}, {most}))", wait.log1p())


def ratio(part: str, whole: str) -> Term:
    """One feature over another, or 0 where that is 0."""
    sql = f"coalesce({feature(part)} / nullif({feature(whole)}, 0), 0)"
    return Term(f"{part} / {whole}", sql, (pl.col(feature(part)) / pl.col(feature(whole))).fill_nan(0))


def encode(name: str, values: pl.Series) -> Encoding:
    """Terms for a trait that varies. They depend on its values alone, never on the outcome."""
    is_null = _indicator(f"{name} is missing", f"{values.name} IS NULL", pl.col(values.name).is_null())
    missing = [is_null] if values.null_count() >= SMALLEST_LEVEL else []
    return (_encode_number if values.dtype.is_numeric() else _encode_text)(name, values.drop_nulls(), missing)


def _encode_number(name: str, values: pl.Series, missing: list[Term]) -> Encoding:
    distinct = values.n_unique()
    if distinct == 1:
        return Encoding([], missing=missing)
    low, median, high = map(float, np.quantile(values.to_numpy(), [0.01, 0.5, 0.99], method="nearest"))
    sql, expression = f"coalesce({values.name}, {median!r})", pl.col(values.name).fill_null(median)
    if distinct > _FEW_VALUES and low < high:
        # A stray 999 must not bend a polynomial.
        sql, expression = f"least(greatest({sql}, {low!r}), {high!r})", expression.clip(low, high)
        if low >= 0 and high - median > 4 * (median - low):
            name, sql, expression, median = f"ln(1 + {name})", f"ln(1 + {sql})", expression.log1p(), np.log1p(median)
    if distinct > 2:
        sql, expression = f"({sql} - {float(median)!r})", expression - median
    term = Term(name, sql, expression)
    return Encoding([term], [term**power for power in (2, 3) if distinct > 2 * power], missing)


def _encode_text(name: str, values: pl.Series, missing: list[Term]) -> Encoding:
    levels = Levels.of(values, fewest_rows=SMALLEST_LEVEL, most=MOST_LEVELS)
    if (count := len(levels.kept) + levels.pooled) > MOST_LEVELS and levels.coverage < 0.8:
        # Pooling would throw most of it away, and the network would get the credit for what it says.
        raise DataError(
            f"{name!r} has {count:,} different values, and a model can use the {MOST_LEVELS} commonest, "
            "which cover too few people. Leave it out, or group its values in a macro for --features."
        )
    column = pl.col(values.name)
    terms = [
        _indicator(
            f"{name} = {level}", f"{values.name} IS NOT DISTINCT FROM {literal(level)}", column.eq_missing(level)
        )
        for level in levels.contrasts
    ]
    note = f"The rarest values of {name} ({levels.pooled:,}) are pooled." if levels.pooled else None
    return Encoding(terms, missing=missing, note=note)


def _indicator(name: str, sql: str, condition: pl.Expr) -> Term:
    return Term(name, f"({sql})::INTEGER", condition.cast(pl.Float64))
