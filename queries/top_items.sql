-- The items with the most adopters.
-- top: how many to list (default: 20)
SELECT item_id, category, count(*) AS adopters, min(adopted_at)::DATE AS first_adopted_on
FROM adoptions
JOIN items USING (item_id)
GROUP BY ALL
ORDER BY adopters DESC, item_id
LIMIT $top::BIGINT
