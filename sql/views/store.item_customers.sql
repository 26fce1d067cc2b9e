-- Each item's birth and customers, from the first purchases before `until`.
-- item_key: The item.
-- born_at: Its first purchase.
-- customers: How many people had bought it.
CREATE MACRO store.item_customers(until) AS TABLE
SELECT item_key, min(adopted_at) AS born_at, count(*) AS customers
FROM store.adoptions
WHERE adopted_at < until::TIMESTAMP
GROUP BY item_key
