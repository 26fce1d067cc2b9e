-- The first customers of each item, in order of time and then of id as text.
-- item_id: The item.
-- position: The customer's place, from 1 to `earliest`.
-- person_id: The customer.
-- adopted_at: When they first bought it.
CREATE MACRO earliest_customers(earliest, born_from := '-infinity', until := 'infinity') AS TABLE
SELECT item_id, position, person_id, adopted_at
FROM store.earliest_customers(earliest, born_from, until)
JOIN store.items USING (item_key)
JOIN store.people USING (person_key)
