"""The products for which thresholds and shares are worked out."""

import math
import re
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.conjoint.attributes import ABSENT, BLANK, Attribute, as_numbers
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.read import MOST_PARAMETERS
from workbench.errors import DataError, describe_unknown
from workbench.stats.arrays import Flags, Floats, Integers, random_stream

# How many products a simulated survey chooses among.
_MOST_SURVEYED = 1000
_MOST_LISTED, _MOST_FILE_BYTES = 1000, 20_000_000
# Two levels that chance would have put together this often, and that never met, were kept apart on purpose.
_TELLING_COUNT = 12
_VAGUE = re.compile(r"(?i)\W*\d|\(|level \d|(.|yes|no|none|true|false|on|off|low|mid|medium|high)$")
_SIGNAL_COLUMNS = ("signal", "social_signal")


@dataclass(frozen=True)
class Products:
    """Products by name, in words, and as weights on the partworths."""

    names: list[str]
    descriptions: list[str]
    # Products × parameters: resistance = partworths @ weights.T, and γ = partworths @ signal_weights.T.
    weights: Floats
    signal_weights: Floats
    signals: Floats


@dataclass(frozen=True)
class Catalogue:
    """The products to give thresholds for, those that compete for shares, and those that a survey could show."""

    listed: Products
    competing: Products | None
    surveyed: Products
    # Where the listed products came from, for the notes.
    origin: str


def build_catalogue(design: Design, options: Options) -> Catalogue:
    """The products that the options name, or else those that the survey could have shown."""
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
    if _has_dummy_sets(design) or _has_specific_attributes(design):
        shown = pl.DataFrame(design.codes[~design.is_none]).unique().sort(pl.all()).to_numpy()
        return random.permutation(shown)[:_MOST_SURVEYED], len(shown), "products shown"
    total = math.prod(counts)
    if total < 2**62:
        numbers = random.choice(total, min(total, _MOST_SURVEYED), replace=False)
        codes = np.column_stack([numbers // math.prod(counts[at + 1 :]) % count for at, count in enumerate(counts)])
    else:
        codes = random.integers(counts, size=(_MOST_SURVEYED, len(counts)))
    is_allowed = ~_is_prohibited(design, codes)
    if is_allowed.all() or not is_allowed.any():
        return codes, total, "combinations of levels"
    about = "" if total == len(codes) else "or so "
    return codes[is_allowed], round(total * is_allowed.mean()), f"{about}combinations that the survey allowed"


def _is_prohibited(design: Design, codes: Integers) -> Flags:
    """Whether each product joins two levels that the survey never showed together."""
    # A task that many respondents share is still only one draw.
    tasks = np.add.reduceat(pl.DataFrame(design.codes).hash_rows().to_numpy(), design.answers.starts)
    is_new = pl.Series(tasks).is_first_distinct().to_numpy() & ~design.is_follow_up
    shown = design.codes[~design.is_none & is_new[design.answers.row_tasks]]
    is_prohibited = np.zeros(len(codes), bool)
    counts = [len(attribute.levels) for attribute in design.attributes]
    few = [at for at, count in enumerate(counts) if count <= MOST_PARAMETERS]
    for one, other in combinations(few, 2):
        both = shown[:, [one, other]][(shown[:, one] != ABSENT) & (shown[:, other] != ABSENT)]
        met = np.bincount(both @ [counts[other], 1], minlength=counts[one] * counts[other]).reshape(counts[one], -1)
        expected = np.outer(met.sum(axis=1), met.sum(axis=0)) / max(len(both), 1)
        is_prohibited |= ((met == 0) & (expected >= _TELLING_COUNT))[codes[:, one], codes[:, other]]
    return is_prohibited


def _has_specific_attributes(design: Design) -> bool:
    """Whether a task shows an attribute for only some of its products, as a fare for the bus and not for the car."""
    is_absent = design.codes[~design.is_none] == ABSENT
    is_same_task = np.diff(design.answers.row_tasks[~design.is_none]) == 0
    return bool((is_absent[1:] != is_absent[:-1])[is_same_task].any())


def _has_dummy_sets(design: Design) -> bool:
    """Whether some numbers exclude each other, as two brand dummies do, so that not every combination exists."""
    numeric = [span.start for each, span in zip(design.attributes, design.spans, strict=True) if each.is_linear]
    is_on = (design.answers.design[:, numeric] != 0).astype(np.float32)
    return design.spanning is not None or bool((is_on.T @ is_on == 0).any())


def _products(design: Design, names: list[str], descriptions: list[str], columns: Floats, signals: Floats) -> Products:
    unprompted = design.rows(columns, 0.0)
    return Products(names, descriptions, design.none_row - unprompted, design.rows(columns, 1.0) - unprompted, signals)


def _described(design: Design, levels: list[str]) -> str:
    """`mobile, encrypted, price 0`: a level goes by its own name where that says which attribute it is."""
    parts = []
    for attribute, level in zip(design.attributes, levels, strict=True):
        is_shared = any(level in other.levels for other in design.attributes if other is not attribute)
        if attribute.is_flag and attribute.code(level) in (0, 1):
            parts += [attribute.name] * (attribute.code(level) == 1)
        elif attribute.code(level) != ABSENT:
            parts.append(f"{attribute.name} {level}" if is_shared or _VAGUE.match(level) else level)
    return ", ".join(parts) or "no feature"


def _from_codes(design: Design, codes: Integers) -> Products:
    levels = [list(map(Attribute.spelled, design.attributes, row)) for row in codes.tolist()]
    names = ["|".join(row) for row in levels]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    columns = np.hstack([each.columns(coded) for each, coded in zip(design.attributes, codes.T, strict=True)])
    return _products(design, names, [_described(design, row) for row in levels], columns, np.zeros(len(names)))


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
    given = None if "product" in map(str.casefold, own) else column("product")
    names = given or ["|".join(row) for row in zip(*levels, strict=True)]
    if repeated := [name for name in names if names.count(name) > 1 or name in (BLANK, "none")]:
        raise DataError(f"{source} cannot list a product as {repeated[0]!r}. Give each its own name, other than none.")
    signals = as_numbers(pl.Series(column("signal") or column("social_signal") or ["0"] * len(names)))
    if len(wrong := np.flatnonzero(~((signals >= 0) & (signals <= 1)))):
        raise DataError(f"In {source}, {names[wrong[0]]!r} needs a signal from 0 to 1, such as 0.25.")
    rows = [_row(design, list(row), f"{source}, product {name!r}") for name, *row in zip(names, *levels, strict=True)]
    descriptions = given or [_described(design, list(row)) for row in zip(*levels, strict=True)]
    return _products(design, names, descriptions, np.array(rows), signals)


def _row(design: Design, levels: list[str], place: str) -> Floats:
    return np.concatenate([_columns(*pair, place) for pair in zip(design.attributes, levels, strict=True)])


def _columns(attribute: Attribute, text: str, place: str) -> Floats:
    if attribute.is_linear and attribute.code(text) != ABSENT:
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
    names, parts, signals = list(options.compete or listed.names), [], []
    for name in names:
        if name in listed.names:
            place = listed.names.index(name)
            # A product's resistance weights begin with its attributes' columns, negated.
            parts.append((listed.descriptions[place], -listed.weights[place, : design.width]))
            signals.append(listed.signals[place])
        elif len(levels := name.split("|")) == len(design.attributes):
            parts.append((_described(design, levels), _row(design, levels, f"--compete {name!r}")))
            signals.append(0.0)
        else:
            pattern = "|".join(attribute.name for attribute in design.attributes)
            raise DataError(f"{describe_unknown('product', name, listed.names, shown=3)} Or give levels as {pattern}.")
    given = np.array(signals) if options.signal is None else np.full(len(names), options.signal)
    if given.any() and not design.has_signal:
        raise DataError("The study has no signal, so shares cannot depend on one. Leave it out.")
    return _products(design, names, [text for text, _ in parts], np.array([row for _, row in parts]), given)
