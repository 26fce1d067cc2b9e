-- The young items most likely to become hits, from the newest run of discover.
-- top: how many items to list for each group of items (default: 20)
SELECT rank, item_id, name, category, round(chance, 3) AS chance, customers, reason
FROM latest.discover_watchlist
WHERE rank <= $top::INTEGER
ORDER BY item_group, rank
