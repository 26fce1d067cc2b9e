"""The data files of Stata, SPSS, SAS and R. A value's label takes the place of its code, except in an id."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from workbench.errors import Fix, UsageError, describe_unknown
from workbench.ingest import limits
from workbench.ingest.formats.text import unpacked_copy
from workbench.ingest.formats.typed import read_parquet
from workbench.ingest.job import Job, shown, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import field_named
from workbench.ingest.table import Table
from workbench.words import listed

_READERS = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}

# For each column, its codes' labels.
Labels = Mapping[str, Mapping[Any, str]]


def read_statistical(job: Job, path: Path, format: str) -> Table:
    """`format` is R, or one that ReadStat reads."""
    limit = limits.R_BYTES if format == "R" else limits.STATISTICAL_BYTES
    copy, content_hash = unpacked_copy(job, path, limit, "CSV or Parquet")
    rows, labels = _from_r(job, copy) if format == "R" else _from_readstat(job, copy, format)
    if not rows.width:
        raise job.error("it has no columns.")
    labelled = [name for name in rows.columns if labels.get(name) and not _keeps_codes(job, name)]
    rows = rows.with_columns(_labelled(rows[name], labels[name]) for name in labelled)
    if labelled:
        job.note(f"Read the labels of {some(labelled)}, not their codes.")
    rows.cast({pl.Null: pl.String}).write_parquet(parquet := job.scratch / "table.parquet")
    return read_parquet(job, parquet).stating(content_hash=content_hash)


def _keeps_codes(job: Job, column: str) -> bool:
    """An id must match other files' ids, and the number of a task or a choice is what a survey is read by."""
    mapped = {plain_name(text): field_named(job, name, "--map") for name, text in job.request.map.items()}
    name = plain_name(column)
    fields = [field for field in job.kind.fields if name in (*field.names, *field.fallbacks.split())]
    fields = [mapped[name]] if name in mapped else fields
    return job.kind.is_network or any(
        field.meaning in ("person", "id") or field.name == "is_chosen" for field in fields
    )


def _labelled(column: pl.Series, labels: Mapping[Any, str]) -> pl.Series:
    def text(codes: pl.Series) -> pl.Series:
        return codes.cast(pl.Float64).cast(pl.String).str.strip_suffix(".0") if codes.dtype.is_numeric() else codes

    # Stata's missing values, such as .a, have labels too, and stay missing.
    own = {code: label for code, label in labels.items() if isinstance(code, str) != column.dtype.is_numeric()}
    if not own or not (column.dtype.is_numeric() or column.dtype == pl.String):
        return column
    return text(column).replace(text(pl.Series(list(own), strict=False)), list(own.values()))


def _from_readstat(job: Job, path: Path, format: str) -> tuple[pl.DataFrame, Labels]:
    import pyreadstat

    read = getattr(pyreadstat, _READERS[format])
    options = {"output_format": "polars", "encoding": job.request.encoding}
    try:
        _, about = read(path, metadataonly=True, **options)
        # A compressed file may not state its length, so reading stops just past the limit.
        most = limits.STATISTICAL_CELLS // max(about.number_columns, 1)
        rows, about = (None, about) if (about.number_rows or 0) > most else read(path, row_limit=most + 1, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        fix = "Name its --encoding" if isinstance(error, UnicodeError) else "Save it again, or as CSV"
        raise job.error(f"this {format} file cannot be read: {error}. {fix}.") from None
    if rows is None or rows.height > most:
        raise job.error(f"it is over the limit of {limits.STATISTICAL_CELLS:,} cells. Save it as CSV or Parquet.")
    # The library widens Stata's floats, which turns 0.1 into 0.10000000149.
    floats = [name for name, type_ in about.readstat_variable_types.items() if type_ == "float"]
    rows = rows.with_columns(rows[name].cast(pl.Float32) for name in floats if rows.schema[name] == pl.Float64)
    return rows, about.variable_value_labels


def _from_r(job: Job, path: Path) -> tuple[pl.DataFrame, Labels]:
    import pandas as pd
    import rdata

    def labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
        labels = attributes.get("labels")
        if labels is None:
            return values
        names = dict(zip(labels.values.tolist(), map(str, labels[labels.dims[0]].values), strict=True))
        return _labelled(
            pl.Series(pd.Series(values).astype(object).where(pd.notna(values), None).tolist()), names
        ).to_numpy()

    # The library leaves these classes as bare numbers.
    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(pd.Series(days).astype("float64"), unit="D").to_numpy(),
        "POSIXct": lambda seconds, _: pd.to_datetime(pd.Series(seconds).astype("float64"), unit="s").to_numpy(),
        "integer64": lambda bits, _: pd.Series(bits.view("int64"), dtype="Int64").replace(-(2**63), pd.NA).array,
        "haven_labelled": labelled,
    }
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(path.read_bytes())
            content = rdata.conversion.convert(parsed, constructor_dict=classes, default_encoding=job.request.encoding)
    except Exception as error:  # The library has no error of its own, and raises a dozen of Python's.
        raise job.error(f"this R file cannot be read: {error}. Save the data frame as CSV.") from None
    objects = content if isinstance(content, dict) else {job.name: content}
    frames = {str(name): each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    if (asked := job.request.sheet) and asked not in frames:
        raise UsageError(f"{job.label}: {describe_unknown('data frame', asked, frames)}")
    if not frames:
        raise job.error("this R file holds no data frame. Save one with saveRDS(), or as CSV.")
    if not asked and len(frames) > 1:
        raise job.error(
            f"it has the data frames {listed([shown(name) for name in frames])}. Choose one with --sheet.",
            fixes=[Fix(f"Read {name}", sheet=name) for name in frames],
        )
    frame = frames[asked or next(iter(frames))].rename(columns=str)
    if not pd.api.types.is_numeric_dtype(frame.index) and not all(str(name).isdecimal() for name in frame.index):
        frame = frame.reset_index(names="row_name")
    # polars would need pyarrow to take the frame from pandas.
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        rows = pl.DataFrame(connection.from_df(frame))
    return rows.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String)), {}
