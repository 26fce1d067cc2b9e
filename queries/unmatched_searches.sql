-- The largest searches that no item's title accounts for.
-- title: the column of items to look for in queries (default: title)
-- top: how many to show (default: 20)
SELECT query, matched_by, sum(volume) AS volume
FROM query_matches(title := $title::VARCHAR)
WHERE item_id IS NULL
GROUP BY ALL
ORDER BY volume DESC, query
LIMIT $top::INTEGER
