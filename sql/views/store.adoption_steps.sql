-- The keyed form of adoption_steps, for the items in the table that `chosen` names.
CREATE MACRO store.adoption_steps(chosen, start, until, step_days) AS TABLE
SELECT item_key, (date_diff('day', start::DATE, adopted_at::DATE) // step_days)::INTEGER AS step, count(*) AS adopters
FROM store.adoptions
SEMI JOIN query_table(chosen) USING (item_key)
WHERE adopted_at >= start::DATE AND adopted_at < until::TIMESTAMP
GROUP BY item_key, step
