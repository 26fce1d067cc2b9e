"""What people bought in a period, and what their contacts did, by person_key. The work is done by the macros."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from workbench.data.choosing import choose_some
from workbench.store.quoting import literal
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Outcome:
    """What counts as adopting: a transaction of these items, or in this category. Neither stands for any item."""

    items: tuple[str, ...] = ()
    category: str | None = None

    def require_known(self, session: Session) -> None:
        """Refuse an item or a category that the file lacks."""
        session.depend_on("items", "transactions")
        if self.items:
            choose_some("item", self.items, session.column("SELECT item_id FROM items ORDER BY 1"))
        if self.category is not None:
            choose_some("category", [self.category], category_names(session))

    @property
    def arguments(self) -> str:
        """The macros' `items` and `category`."""
        items = f"[{', '.join(map(literal, self.items))}]" if self.items else "NULL"
        return f"{items}, {'NULL' if self.category is None else literal(self.category)}"

    def during(self, start: date, end: date) -> str:
        """The first four arguments of the macros."""
        return f"'{start}', '{end}', {self.arguments}"


def category_names(session: Session) -> list[str]:
    """All of them, in order."""
    return session.column("SELECT DISTINCT category FROM items WHERE category IS NOT NULL ORDER BY category")


def period_adopters(session: Session, outcome: Outcome, start: date, end: date) -> pl.DataFrame:
    """person_key and adoptions."""
    return session.frame(f"SELECT person_key, adoptions FROM store.period_adopters({outcome.during(start, end)})")


def period_spending(session: Session, start: date, end: date) -> pl.DataFrame:
    """person_key, purchases and spending."""
    return session.frame(f"FROM store.period_spending('{start}', '{end}')")


def contact_totals(session: Session, before: date, network_key: int) -> pl.DataFrame:
    """person_key, contacts and contact_weight, of the ties that formed before a day."""
    return session.frame(f"FROM store.contact_totals('{before}', {network_key:d})")


def social_features(session: Session, outcome: Outcome, start: date, end: date, network_key: int) -> pl.DataFrame:
    """person_key, and the columns of `target_features` that describe adopting contacts."""
    return session.frame(f"FROM store.social_features({outcome.during(start, end)}, {network_key:d})")


def adopter_ties(session: Session, outcome: Outcome, start: date, end: date, network_key: int) -> pl.DataFrame:
    """The person_key and contact_key of ties whose contact adopted."""
    ties = f"store.adopter_ties({outcome.during(start, end)}, {network_key:d})"
    return session.frame(f"SELECT person_key, contact_key FROM {ties}")


def has_customers(session: Session, network_key: int) -> bool:
    """Whether any of a network's members has a transaction."""
    members = f"(FROM store.members WHERE network_key = {network_key:d})"
    return bool(session.rows(f"SELECT 1 FROM store.transactions SEMI JOIN {members} USING (person_key) LIMIT 1"))


def category_history(session: Session, category: str, most_others: int) -> pl.DataFrame:
    """person_key, has_bought in the category, other_items, and other_categories with a bit for each of the largest."""
    return session.frame(
        """WITH others AS (
            SELECT category, row_number() OVER (ORDER BY count(*) DESC, category) - 1 AS place
            FROM store.category_purchases WHERE category <> $1 GROUP BY category
        )
        SELECT
            person_key,
            bool_or(category IS NOT DISTINCT FROM $1) AS has_bought,
            coalesce(sum(items) FILTER (category IS DISTINCT FROM $1), 0)::BIGINT AS other_items,
            coalesce(bit_or(1::BIGINT << place), 0) AS other_categories
        FROM store.category_purchases LEFT JOIN (FROM others WHERE place < $2) USING (category)
        GROUP BY person_key""",
        [category, most_others],
    )


def count_adoptions(session: Session, start: date, until: date) -> int:
    """First purchases of any item in a period."""
    sql = "SELECT count(*) FROM store.adoptions WHERE adopted_at >= ? AND adopted_at < ?"
    return int(session.value(sql, [start, until]))
