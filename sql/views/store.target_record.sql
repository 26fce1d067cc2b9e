-- How many people on each `target` list, and on its rival's, adopted in the promised period.
WITH picks AS (
    SELECT promises.run_id, promises.list, person_id, false AS is_rival
    FROM store.promises AS promises
    JOIN results.target_people AS people
        ON people.run_id = promises.run_id AND coalesce(people.item_id, people.category) IS NOT DISTINCT FROM promises.list
    WHERE is_covered AND people.rank <= listed
    UNION ALL
    SELECT run_id, coalesce(item_id, category), person_id, true FROM results.target_rival_list
),
adopters AS (
    SELECT DISTINCT run_id, list, person_key
    FROM store.promised_items
    JOIN store.transactions USING (item_key)
    WHERE occurred_at >= starts_on AND occurred_at < due_on AND NOT is_return
)
SELECT picks.run_id, picks.list, count_if(NOT is_rival) AS delivered, count_if(is_rival) AS rival_result
FROM picks
JOIN store.people AS known USING (person_id)
JOIN adopters
    ON adopters.run_id = picks.run_id AND adopters.list IS NOT DISTINCT FROM picks.list
    AND adopters.person_key = known.person_key
GROUP BY ALL
