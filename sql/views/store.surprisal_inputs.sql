-- The keyed form of surprisal_inputs, for each group of items apart.
-- `cohorts` names a table of store.item_cohorts with one more column, `segment`: a whole number below `segments`.
CREATE MACRO store.surprisal_inputs(cohorts, segments, train_from, until, discovery_days, tail_months) AS TABLE
WITH counted AS (
    SELECT
        item_key, segment,
        CASE WHEN is_success THEN born_at + to_days(discovery_days) ELSE '-infinity' END AS discoverable_until
    FROM query_table(cohorts)
    WHERE is_counted
),
-- One dense key groups half again as fast as two.
records AS (
    SELECT
        person_key::BIGINT * segments + segment AS cell,
        count(*) AS visited,
        count(*) FILTER (adopted_at <= discoverable_until) AS discoveries
    FROM store.adoptions
    JOIN counted USING (item_key)
    WHERE adopted_at >= train_from::TIMESTAMP AND adopted_at < until::TIMESTAMP - to_months(tail_months)
    GROUP BY cell
)
SELECT
    (cell % segments)::INTEGER AS segment, (cell // segments)::INTEGER AS person_key,
    visited::INTEGER AS visited, discoveries::INTEGER AS discoveries
FROM records
