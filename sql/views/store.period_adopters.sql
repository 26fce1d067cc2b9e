-- Those with a transaction of the chosen items in a period, returns aside.
CREATE MACRO store.period_adopters(from_date, until_date, items, category) AS TABLE
SELECT person_key, count(*) AS adoptions, max(occurred_at) AS last_at
FROM store.transactions
SEMI JOIN store.chosen_items(items, category) USING (item_key)
WHERE occurred_at >= from_date::TIMESTAMP AND occurred_at < until_date::TIMESTAMP AND NOT is_return
GROUP BY person_key
