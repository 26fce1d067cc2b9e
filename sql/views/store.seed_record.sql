-- How many members of a seeded network first bought the plan's items in the promised period.
WITH promised AS MATERIALIZED (
    FROM store.promised_items SEMI JOIN results.seed_promises USING (run_id)
),
firsts AS (
    SELECT run_id, list, person_key
    FROM promised
    -- Without the filter, DuckDB hashes every adoption, even where no plan is due.
    JOIN (FROM store.adoptions WHERE list_contains((SELECT list(DISTINCT item_key) FROM promised), item_key))
        USING (item_key)
    GROUP BY run_id, list, person_key, starts_on, due_on
    HAVING min(adopted_at) >= starts_on AND min(adopted_at) < due_on
)
SELECT run_id, list, count(*) AS delivered, NULL::BIGINT AS rival_result
FROM firsts
SEMI JOIN (SELECT network AS list, person_key FROM store.members JOIN store.networks USING (network_key))
    USING (list, person_key)
GROUP BY ALL
