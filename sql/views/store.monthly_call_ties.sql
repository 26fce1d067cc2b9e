-- Who spoke with whom in each month, both ways, with the number of calls between them as the weight.
CREATE MACRO store.monthly_call_ties(start, until) AS TABLE
WITH ends AS (
    SELECT
        date_trunc('month', occurred_at) AS snapshot,
        unnest([caller_key, callee_key]) AS person_key,
        unnest([callee_key, caller_key]) AS other_key
    FROM store.calls
    WHERE occurred_at >= start::TIMESTAMP AND occurred_at < until::TIMESTAMP AND caller_key <> callee_key
)
SELECT snapshot, person_key, other_key, count(*) AS weight FROM ends GROUP BY ALL
