-- Purchases, visits, reviews and other acts of a person on an item.
-- person_id: Who acted.
-- item_id: On what.
-- occurred_at: When, in UTC.
-- amount: The money spent.
-- is_return: Whether the amount was negative, or the quantity 0 or less. A return is never an adoption.
SELECT people.person_id, items.item_id, occurred_at, amount, is_return
FROM store.transactions
JOIN store.people AS people USING (person_key)
JOIN store.items AS items USING (item_key)
