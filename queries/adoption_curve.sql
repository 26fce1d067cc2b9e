-- New and cumulative adopters of an item, month by month.
-- item: the item's id, or `top` for the one with the most adopters (default: top)
WITH chosen AS (
    SELECT item_id FROM adoptions
    WHERE item_id = $item::VARCHAR OR $item::VARCHAR = 'top'
    GROUP BY item_id
    ORDER BY item_id = $item::VARCHAR DESC, count(*) DESC, item_id
    LIMIT 1
),
monthly AS (
    SELECT item_id, date_trunc('month', adopted_at)::DATE AS month, count(*) AS adopters
    FROM adoptions SEMI JOIN chosen USING (item_id)
    GROUP BY ALL
),
months AS (
    SELECT item_id, unnest(generate_series(min(month), max(month), INTERVAL 1 MONTH))::DATE AS month
    FROM monthly
    GROUP BY item_id
)
SELECT item_id, month, coalesce(adopters, 0) AS new_adopters, sum(adopters) OVER (ORDER BY month)::BIGINT AS adopters
FROM months
LEFT JOIN monthly USING (item_id, month)
ORDER BY month
