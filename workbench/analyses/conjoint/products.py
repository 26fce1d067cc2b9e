"""The products for which thresholds and shares are worked out."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.conjoint.attributes import BLANK, Attribute, as_numbers
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design
from workbench.errors import DataError, describe_unknown
from workbench.stats.arrays import Floats, Integers, random_stream

# How many products a simulated survey chooses among.
_MOST_SURVEYED = 1000
_MOST_LISTED, _MOST_FILE_BYTES = 1000, 20_000_000
_SIGNAL_COLUMNS = ("signal", "social_signal")


@dataclass(frozen=True)
class Products:
    names: list[str]
    # Products × parameters: resistance = partworths @ weights.T.
    weights: Floats
    signals: Floats


@dataclass(frozen=True)
class Catalogue:
    listed: Products
    competing: Products | None
    surveyed: Products
    # Where the listed products came from, for the notes.
    origin: str


def build_catalogue(design: Design, options: Options) -> Catalogue:
    codes, total, noun = _candidates(design, options.random_seed)
    if options.products:
        listed = _from_file(design, options.products)
        origin = words.counted(len(listed.names), "listed product")
    else:
        listed = _from_codes(design, np.unique(codes[: options.most_products], axis=0))
        many = f"{total:,}" if total < 1e9 else "over a billion"
        origin = (
            f"all {many} {noun}"
            if len(listed.names) == total
            else f"a random {len(listed.names):,} of the {many} {noun}"
        )
    competing = _competing(design, listed, options) if options.compete or options.products else None
    return Catalogue(listed, competing, _from_codes(design, codes), origin)


def _candidates(design: Design, seed: int) -> tuple[Integers, int, str]:
    """Possible products in random order, how many there are in all, and what to call them."""
    random = random_stream(seed, "conjoint", "products")
    counts = [len(attribute.levels) for attribute in design.attributes]
    if _has_dummy_sets(design):
        shown = pl.DataFrame(design.codes[~design.is_none]).unique().sort(pl.all()).to_numpy()
        return random.permutation(shown)[:_MOST_SURVEYED], len(shown), "products shown"
    total = math.prod(counts)
    if total < 2**62:
        numbers = random.choice(total, min(total, _MOST_SURVEYED), replace=False)
        codes = np.column_stack([numbers // math.prod(counts[at + 1 :]) % count for at, count in enumerate(counts)])
    else:
        codes = random.integers(counts, size=(_MOST_SURVEYED, len(counts)))
    return codes, total, "combinations of levels"


def _has_dummy_sets(design: Design) -> bool:
    """Whether some numbers exclude each other, as two brand dummies do, so that not every combination exists."""
    numeric = [span.start for each, span in zip(design.attributes, design.spans, strict=True) if each.is_linear]
    is_on = (design.answers.design[:, numeric] != 0).astype(np.float32)
    return design.spanning is not None or bool((is_on.T @ is_on == 0).any())


def _from_codes(design: Design, codes: Integers) -> Products:
    names = [
        "|".join(each.levels[code] for each, code in zip(design.attributes, row, strict=True)) for row in codes.tolist()
    ]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    columns = np.hstack([each.columns(coded) for each, coded in zip(design.attributes, codes.T, strict=True)])
    return Products(names, design.resistance_weights(columns), np.zeros(len(names)))


def _from_file(design: Design, path: Path) -> Products:
    # The importer takes a while to load, and most runs do without it.
    from workbench.ingest.side_files import read_table

    if path.is_file() and path.stat().st_size > _MOST_FILE_BYTES:
        raise DataError(f"{path.name} is too large for a list of at most {_MOST_LISTED:,} products. Shorten it.")
    own, source = [attribute.name for attribute in design.attributes], path.name
    numeric = [attribute.name for attribute in design.attributes if attribute.values is not None]
    table = read_table(path, [*own, "product", *_SIGNAL_COLUMNS], [*numeric, *_SIGNAL_COLUMNS])
    if table.width and not 0 < table.height <= _MOST_LISTED:
        raise DataError(f"{source} lists {table.height:,} products. List between 1 and {_MOST_LISTED:,}.")

    def column(name: str) -> list[str] | None:
        return [text or BLANK for text in table[name]] if name in table.columns else None

    levels = []
    for attribute in design.attributes:
        if (texts := column(attribute.name)) is None:
            raise DataError(f"{source} has no column {attribute.name!r}. It needs one for each attribute.")
        levels.append(texts)
    names = (None if "product" in map(str.casefold, own) else column("product")) or [
        "|".join(row) for row in zip(*levels, strict=True)
    ]
    if repeated := [name for name in names if names.count(name) > 1 or name in (BLANK, "none")]:
        raise DataError(f"{source} cannot list a product as {repeated[0]!r}. Give each its own name, other than none.")
    signals = as_numbers(pl.Series(column("signal") or column("social_signal") or ["0"] * len(names)))
    if len(wrong := np.flatnonzero(~((signals >= 0) & (signals <= 1)))):
        raise DataError(f"In {source}, {names[wrong[0]]!r} needs a signal from 0 to 1, such as 0.25.")
    rows = [_row(design, list(row), f"{source}, product {name!r}") for name, *row in zip(names, *levels, strict=True)]
    return Products(names, design.resistance_weights(np.array(rows)), signals)


def _row(design: Design, levels: list[str], place: str) -> Floats:
    return np.concatenate([_columns(*pair, place) for pair in zip(design.attributes, levels, strict=True)])


def _columns(attribute: Attribute, text: str, place: str) -> Floats:
    if attribute.is_linear:
        number = as_numbers(pl.Series([text]))
        if np.isnan(number[0]):
            raise DataError(
                f"In {place}, {attribute.name!r} must be a number such as {attribute.levels[0]}, not {text!r}."
            )
        return number
    if (code := attribute.code(text)) is None:
        raise DataError(f"In {place}: " + describe_unknown(f"level of {attribute.name}", text, attribute.levels))
    return attribute.columns(np.array([code])).ravel()


def _competing(design: Design, listed: Products, options: Options) -> Products:
    names, weights, signals = list(options.compete or listed.names), [], []
    for name in names:
        if name in listed.names:
            weights.append(listed.weights[listed.names.index(name)])
            signals.append(listed.signals[listed.names.index(name)])
        elif len(levels := name.split("|")) == len(design.attributes):
            weights.append(design.resistance_weights(_row(design, levels, f"--compete {name!r}")[None])[0])
            signals.append(0.0)
        else:
            pattern = "|".join(attribute.name for attribute in design.attributes)
            raise DataError(f"{describe_unknown('product', name, listed.names, shown=3)} Or give levels as {pattern}.")
    given = np.array(signals) if options.signal is None else np.full(len(names), options.signal)
    if given.any() and not design.has_signal:
        raise DataError("The study has no signal, so shares cannot depend on one. Leave it out.")
    return Products(names, np.array(weights), given)
