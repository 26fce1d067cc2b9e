-- Each person's first purchase and first return of each item, per category that it was sold under.
-- Amounts are dropped, because a first purchase's amount would pass for all that the person spent.
SELECT person_id, item_id, min(occurred_at) AS occurred_at, is_return, category
FROM (
    SELECT person_id, item_id, occurred_at, category, coalesce(amount < 0 OR quantity <= 0 OR is_return, false) AS is_return
    FROM log_rows
) AS purchases
GROUP BY person_id, item_id, is_return, category
