-- The items with the most appeal of their own, from the newest run of market.
-- top: how many items to list (default: 20)
SELECT item_id, round(fitness, 2) AS fitness, adopters, age_days
FROM latest.market_items AS studied
ORDER BY studied.fitness DESC, item_id
LIMIT $top::INTEGER
