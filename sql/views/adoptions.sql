-- Each person's first transaction per item, returns aside.
-- person_id: Who adopted.
-- item_id: What they adopted.
-- adopted_at: When, in UTC.
SELECT people.person_id, items.item_id, adopted_at
FROM store.adoptions
JOIN store.people AS people USING (person_key)
JOIN store.items AS items USING (item_key)
