"""SQL text as DuckDB's own tokenizer sees it, so that strings and comments are never taken for code."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import duckdb

# A schema, or None where the SQL gives none, and a name. Both are in lower case.
Name = tuple[str | None, str]
# SQL copied from a page has these. DuckDB's parser takes them for spaces, but its tokenizer does not.
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]")


class Token(NamedTuple):
    """A word, literal or sign in SQL."""

    start: int
    # As written, except that keywords and names are in lower case.
    text: str
    is_word: bool
    end: int

    @property
    def name(self) -> str:
        """What the token names, quoted or not."""
        quote = self.text[0]
        return self.text[1:-1].replace(quote * 2, quote).lower() if quote in "\"'" else self.text


def tokens_of(sql: str) -> list[Token]:
    """The tokens, without comments."""
    spaced = _ODD_SPACES.sub(" ", sql)
    found, encoded = duckdb.tokenize(spaced), spaced.encode()
    # DuckDB counts bytes.
    edges = [offset for offset, _ in found] + [len(encoded)]
    tokens, start = [], len(encoded[: edges[0]].decode())
    for (offset, kind), end in zip(found, edges[1:], strict=True):
        piece = encoded[offset:end].decode()
        if kind.name != "comment" and (text := sql[start : start + len(piece.rstrip())]):
            is_word = kind.name in ("keyword", "identifier")
            tokens.append(Token(start, text.lower() if is_word else text, is_word, start + len(text)))
        start += len(piece)
    return tokens


def without_ending(sql: str) -> str:
    """One statement, without its semicolons and what follows them, so that it can be a subquery."""
    tokens = [token for token in tokens_of(sql) if token.text != ";"]
    return sql[: tokens[-1].end] if tokens else ""


def name_at(tokens: Sequence[Token], index: int) -> tuple[Name, int]:
    """The dotted name that starts at `index`, and the index after it."""
    parts = [tokens[index].name]
    while index + 2 < len(tokens) and tokens[index + 1].text == ".":
        index += 2
        parts.append(tokens[index].name)
    return (parts[-2] if len(parts) > 1 else None, parts[-1]), index + 1


def names_after(tokens: Sequence[Token], *openings: str) -> Iterator[Name]:
    """The name that follows each occurrence of any of these runs of keywords."""
    texts = [token.text for token in tokens]
    for words in map(str.split, openings):
        for index in range(len(words), len(tokens)):
            if texts[index - len(words) : index] == words:
                yield name_at(tokens, index)[0]


def names_written(sql: str) -> set[Name]:
    """Every table whose rows the statement may change, and now and then a word that names none."""
    return set(names_after(tokens_of(sql), "insert into", "replace into", "ignore into", "merge into", "update")) | set(
        names_after(tokens_of(sql), "delete from", "truncate", "truncate table", "copy")
    )


def functions_called(sql: str) -> set[str]:
    """The names that stand before an opening bracket."""
    tokens = tokens_of(sql)
    return {token.name for token, after in pairwise(tokens) if after.text == "("}
