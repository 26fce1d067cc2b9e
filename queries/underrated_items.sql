-- Items whose fitness ranks far above their popularity, from the newest run of market.
-- top: how many items to list (default: 20)
WITH ranked AS (
    SELECT
        item_id, fitness, adopters,
        rank() OVER (ORDER BY fitness DESC) AS by_fitness,
        rank() OVER (ORDER BY adopters DESC) AS by_adopters
    FROM latest.market_items
)
SELECT item_id, round(fitness, 2) AS fitness, adopters, by_fitness, by_adopters
FROM ranked
WHERE ranked.fitness > 1
ORDER BY by_adopters - by_fitness DESC, item_id
LIMIT $top::INTEGER
