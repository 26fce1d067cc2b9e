-- Each person's purchases and discoveries in a training period, from which `workbench discover` finds surprisals.
-- person_id: The person.
-- visited: Their first purchases of counted items, from `train_from` until `tail_months` before `until`.
-- discoveries: Those made in a successful new item within `discovery_days` of its birth.
-- expected: The discoveries that chance would give them.
CREATE MACRO surprisal_inputs(
    train_from, until, discovery_days := 90, top_percent := 10, min_customers := 10, tail_months := 2
) AS TABLE
WITH item_counts AS (FROM store.item_customers(until)),
judged_items AS (
    SELECT *, 0 AS segment
    FROM store.item_cohorts('item_counts', train_from, until, top_percent, min_customers, tail_months, 'category')
)
SELECT person_id, visited, discoveries, visited * (sum(discoveries) OVER () / sum(visited) OVER ()) AS expected
FROM store.surprisal_inputs('judged_items', 1, train_from, until, discovery_days, tail_months)
JOIN store.people USING (person_key)
