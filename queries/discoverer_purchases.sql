-- The young items that the most discoverers have bought, from the newest run of discover.
-- top: how many items to list (default: 20)
SELECT item_id, count(*) AS discoverers, young.customers, round(young.chance, 3) AS chance
FROM latest.discover_watchlist AS young
JOIN adoptions USING (item_id)
JOIN latest.discover_people AS found USING (person_id)
WHERE found.is_discoverer AND found.item_group IS NOT DISTINCT FROM young.item_group
GROUP BY item_id, young.customers, young.chance
ORDER BY discoverers DESC, young.chance DESC, item_id
LIMIT $top::INTEGER
