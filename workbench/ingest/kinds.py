"""The kinds of data that can be imported, each a list of fields."""

import re
from dataclasses import dataclass, replace
from typing import Literal

Meaning = Literal["person", "id", "text", "number", "money", "volume", "time", "date", "flag"]


def plain_name(name: str) -> str:
    """A column's name without case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Field:
    """A column that a kind understands."""

    name: str
    meaning: Meaning
    # Usual names, in the form of `plain_name`. The fallbacks count only where no usual name is there.
    aliases: str = ""
    fallbacks: str = ""
    is_required: bool = False
    # What to call rows that lack a value, where those are left out and counted.
    when_blank: str | None = None
    bounds: tuple[float, float] | None = None

    @property
    def names(self) -> list[str]:
        """Its own name, and then the usual ones."""
        return [plain_name(self.name), *self.aliases.split()]


@dataclass(frozen=True)
class Kind:
    """What a kind of data is made of, and the rules by which its files are read."""

    table: str
    fields: tuple[Field, ...]
    # The field that --name fills.
    subject: str | None = None
    # Whether columns that are no field are kept, as traits or attributes.
    keeps_others: bool = False
    # Whether rows are checked against each other, and so must know their place. That costs parallel reading.
    is_ordered: bool = True
    # Fields of which a file needs at least one.
    needs_one_of: tuple[str, ...] = ()
    # Its tables in `store`, where these are not just `table`. The first has a row for each row imported.
    stored_in: tuple[str, ...] = ()
    # It may come in the formats of networks, and may lack a header.
    is_network: bool = False
    # It may come in the formats of surveys, and its other columns are attributes.
    is_survey: bool = False
    # Any word may be a value, even `total`, or the name of a column.
    has_free_terms: bool = False
    # It goes to a table of the analyst's, with every column and type that the file has.
    is_own_table: bool = False

    @property
    def tables(self) -> tuple[str, ...]:
        """All of its tables in `store`."""
        return () if self.is_own_table else self.stored_in or (self.table,)


def _ids(nouns: str) -> str:
    return " ".join(f"{noun} {noun}id" for noun in nouns.split())


_PERSON_NAMES = _ids("person user customer client member respondent") + " custid uid customerno customernumber"
_PERSON = Field("person_id", "person", _PERSON_NAMES, _ids("buyer account subscriber visitor node"), True)
_ITEM_NAMES = "item productid sku stockcode articleid lineitemsku"
_ITEM = Field("item_id", "id", _ITEM_NAMES, "product article asin " + _ids("movie film song venue business"), True)
_SOME_ITEM = Field("item_id", "id", _ITEM_NAMES)
_TIME = Field(
    "occurred_at",
    "time",
    "time date timestamp datetime ts invoicedate orderdate purchasedate transactiondate eventtime querytime adoptedat",
    "createdat purchasedat orderedat starttime unixtime day week weekstart month quarter period year",
    True,
)
_PERIOD_NAMES = "date time timestamp observationdate weekstart weekending weekend"
_CATEGORY = Field("category", "text", "", "categoryid productcategory itemcategory categoryname")
_SOURCES = _ids("source src from fromnode follower") + " ego node1 vertex1 id1 user1 usera sender truster"
_TARGETS = (
    _ids("target dst to tonode followee") + " tgt dest destination alter node2 vertex2 id2 user2 userb receiver trustee"
)
_STUDY = Field("study", "id")
_FREQUENCY = Field("frequency", "text")

KINDS = {
    "people": Kind(
        "people",
        (replace(_PERSON, fallbacks=f"id {_PERSON.fallbacks}"),),
        keeps_others=True,
        stored_in=("listed_people", "traits", "trait_values"),
    ),
    "items": Kind(
        "items",
        (
            replace(_ITEM, fallbacks=f"id {_ITEM.fallbacks}"),
            _CATEGORY,
            Field("released_on", "date", "released releasedate release launchdate launchedon launched"),
        ),
        stored_in=("listed_items", "traits", "trait_values"),
        keeps_others=True,
    ),
    "edges": Kind(
        "edges",
        (
            Field("source_id", "person", _SOURCES, _ids("person user caller") + " u i", True),
            Field("target_id", "person", _TARGETS, _ids("contact friend callee") + " v j", True),
            Field("weight", "number", "weights strength edgeweight"),
            Field("formed_at", "time", "formed formedon"),
            Field("network", "id"),
        ),
        subject="network",
        is_network=True,
        stored_in=("edges", "members"),
        is_ordered=False,
    ),
    "calls": Kind(
        "calls",
        (
            Field("caller_id", "person", f"caller {_SOURCES}", _ids("person user"), True),
            Field("callee_id", "person", f"callee recipient called {_TARGETS}", _ids("contact correspondent"), True),
            _TIME,
            Field("antenna_id", "id", "antenna " + _ids("cell tower callerantenna")),
            Field("latitude", "number", "lat callerlatitude", bounds=(-90, 90)),
            Field("longitude", "number", "lon lng long callerlongitude", bounds=(-180, 180)),
            Field("callee_antenna_id", "id", "calleeantenna"),
            Field("callee_latitude", "number", bounds=(-90, 90)),
            Field("callee_longitude", "number", bounds=(-180, 180)),
        ),
        is_ordered=False,
    ),
    "transactions": Kind(
        "transactions",
        (
            replace(_PERSON, when_blank="anonymous"),
            _ITEM,
            _TIME,
            Field("amount", "money", "total revenue sales spend linetotal totalprice totalamount", "price unitprice"),
            Field("quantity", "number", "qty lineitemquantity units quantityordered orderquantity unitssold"),
            Field("is_return", "flag"),
            _CATEGORY,
        ),
        stored_in=("transactions", "item_categories"),
        is_ordered=False,
    ),
    "choices": Kind(
        "choices",
        (
            Field("respondent_id", "person", f"{_PERSON_NAMES} resp respid", "id caseid responseid sysrespnum", True),
            Field("task", "id", "taskid set choiceset question ques", "obsid chid scenario", True),
            Field("alternative", "id", "alt altid alternativeid concept", "profile option"),
            Field("is_chosen", "text", "chosen choice selected", "response y outcome picked"),
            Field("is_none", "flag", "none nochoice optout outsidegood"),
            Field("signal", "number", "socialsignal"),
            Field("is_holdout", "flag", "holdout holdouttask fixedtask"),
            Field("would_buy", "flag", "dualresponse"),
            Field("respondent_weight", "number", "surveyweight sampleweight samplingweight"),
            _STUDY,
        ),
        subject="study",
        keeps_others=True,
        is_survey=True,
    ),
    "thresholds": Kind(
        "thresholds",
        (
            replace(_PERSON, fallbacks=f"id {_PERSON.fallbacks}"),
            Field("product", "id", "productid item itemid"),
            Field("threshold", "number", "tau", is_required=True),
            Field("resistance", "number"),
            Field("error", "number", "se standarderror stderr"),
            Field("lower", "number"),
            Field("upper", "number"),
            _STUDY,
        ),
        subject="study",
    ),
    "assignments": Kind(
        "assignments",
        (
            replace(_PERSON, fallbacks=f"id {_PERSON.fallbacks}"),
            Field("arm", "text", "", "treatment variant condition", True),
            Field("probability", "number", bounds=(0, 1)),
            Field("block", "id", "blockid stratum strata"),
            Field("cluster", "id", "clusterid"),
            Field("starts_at", "time", "start startdate"),
            Field("experiment", "id"),
        ),
        subject="experiment",
    ),
    "searches": Kind(
        "query_logs",
        (
            _TIME,
            Field("query", "text", "term keyword searchterm searchquery", "article"),
            Field("url", "text", "clickurl topurl topresult"),
            _SOME_ITEM,
            Field(
                "volume",
                "volume",
                "searches hits views pageviews",
                "count value interest n",
                when_blank="without a volume",
            ),
            _FREQUENCY,
            Field("is_partial", "flag"),
        ),
        needs_one_of=("query", "url", "item_id"),
        stored_in=("query_logs", "search_scales"),
        has_free_terms=True,
        is_ordered=False,
    ),
    "outcomes": Kind(
        "outcomes",
        (
            Field("period", "date", _PERIOD_NAMES, "day week month quarter year", True),
            Field("value", "number", "", "weightedili sales revenue rank outcome", True, "without a value"),
            _SOME_ITEM,
            Field("known_at", "time", "asof"),
            Field("series", "id"),
            _FREQUENCY,
        ),
        subject="series",
    ),
    "table": Kind("table", (), keeps_others=True, is_own_table=True),
}


_ROLES = ("person", "source", "target", "caller", "callee", "contact", "follower")
# Column names, in the form of `plain_name`.
PERSON_NAMES = {*KINDS["people"].fields[0].aliases.split(), *(f"{role}id" for role in _ROLES)}
ITEM_NAMES = {"itemid", *KINDS["items"].fields[0].aliases.split()}
