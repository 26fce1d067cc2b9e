-- Every promise of a list that was made before its period began, and whether the transactions cover that period.
-- They do once they reach its last day, or its last month or year if they are dated so, without a silence of over two
-- weeks that is unusual for the log. So neither a stray late row nor a missed export can pass for an outcome.
WITH made AS (
    SELECT promises.*, runs.command, runs.subject, runs.parameters
    FROM (
        FROM results.target_promises
        UNION ALL BY NAME FROM results.discover_promises
        UNION ALL BY NAME FROM results.seed_promises
    ) AS promises
    JOIN store.runs AS runs USING (run_id)
    JOIN store.run_lineage USING (run_id)
    WHERE coalesce(cut_off <= starts_on, true)
),
days AS (
    SELECT day, lag(day) OVER (ORDER BY day) AS previous FROM store.daily_transactions WHERE isfinite(day)
),
paces AS (
    SELECT
        starts_on,
        due_on,
        greatest(14, 1.5 * max(day - previous)) AS longest_silence,
        CASE
            WHEN min(day - previous) >= 28 THEN due_on - to_months(round(min(day - previous) / 30.4)::INTEGER)
            ELSE due_on - to_days(coalesce(min(day - previous), 1)::INTEGER)
        END AS last_step
    FROM (SELECT DISTINCT starts_on, due_on FROM made)
    LEFT JOIN days ON day < starts_on AND previous >= starts_on - 800
    GROUP BY starts_on, due_on
),
covered AS (
    SELECT starts_on, due_on
    FROM paces
    JOIN days ON day >= starts_on AND coalesce(previous < greatest(last_step, starts_on), true)
    GROUP BY starts_on, due_on, last_step, longest_silence
    HAVING max(day) >= last_step AND max(day - greatest(previous, starts_on - 1)) <= longest_silence
)
SELECT made.*, covered.due_on IS NOT NULL AS is_covered
FROM made
LEFT JOIN covered ON covered.starts_on = made.starts_on AND covered.due_on = made.due_on
