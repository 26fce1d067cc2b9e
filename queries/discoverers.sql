-- The discoverers of the newest run of discover, the most surprising first.
-- top: how many people to list (default: 20)
SELECT person_id, item_group, visited, discoveries, round(expected, 1) AS expected, round(surprisal, 1) AS surprisal
FROM latest.discover_people AS found
WHERE is_discoverer
ORDER BY found.surprisal DESC, person_id, item_group
LIMIT $top::INTEGER
