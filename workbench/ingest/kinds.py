"""The kinds of data that can be imported, each a list of fields."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    aliases: tuple[str, ...] = ()
    # SQL for the value where the file has no such column. Without one the field is required.
    default: str | None = None


_PERSON = Field("person_id", "VARCHAR", ("person", "customer", "customer_id", "user", "user_id"))
_ITEM = Field("item_id", "VARCHAR", ("item",))
_SOME_ITEM = Field("item_id", "VARCHAR", ("item",), "NULL")
_TIME = Field("occurred_at", "TIMESTAMP", ("time", "date", "timestamp"))

KINDS = {
    "people": (_PERSON,),
    "items": (_ITEM,),
    "edges": (
        Field("source_id", "VARCHAR", ("source",)),
        Field("target_id", "VARCHAR", ("target",)),
        Field("weight", "DOUBLE", (), "NULL"),
    ),
    "calls": (
        Field("caller_id", "VARCHAR", ("source",)),
        Field("callee_id", "VARCHAR", ("target",)),
        _TIME,
        Field("antenna_id", "VARCHAR", (), "NULL"),
        Field("latitude", "DOUBLE", (), "NULL"),
        Field("longitude", "DOUBLE", (), "NULL"),
    ),
    "transactions": (
        _PERSON,
        _ITEM,
        _TIME,
        Field("amount", "DECIMAL(18, 4)", (), "NULL"),
        Field("category", "VARCHAR", (), "NULL"),
    ),
    "choices": (
        Field("respondent_id", "VARCHAR", ("respondent",)),
        Field("task", "BIGINT"),
        Field("alternative", "INTEGER"),
        Field("is_chosen", "BOOLEAN", ("chosen",)),
        Field("is_none", "BOOLEAN", ("none",), "false"),
        Field("signal", "DOUBLE", ("social_signal",), "NULL"),
    ),
    "thresholds": (
        _PERSON,
        Field("product", "VARCHAR"),
        Field("threshold", "DOUBLE"),
        Field("resistance", "DOUBLE", (), "NULL"),
    ),
    "searches": (
        _TIME,
        Field("query", "VARCHAR", (), "NULL"),
        Field("url", "VARCHAR", (), "NULL"),
        _SOME_ITEM,
        Field("volume", "DOUBLE", (), "1"),
    ),
    "outcomes": (_SOME_ITEM, Field("period", "DATE", ("date",)), Field("value", "DOUBLE")),
}
