-- Pairs of people who each called the other from `since` up to, but not including, `until`. Each pair comes once.
-- source_id: The one whose id sorts first.
-- target_id: The other.
-- weight: The calls between them, in both directions.
-- formed_at: When each had first called the other.
CREATE MACRO mutual_calls_between(since, until) AS TABLE
WITH pairs AS (
    SELECT least(caller_key, callee_key) AS one_key, greatest(caller_key, callee_key) AS other_key, count(*) AS weight,
        greatest(
            min(CASE WHEN caller_key < callee_key THEN occurred_at END),
            min(CASE WHEN caller_key > callee_key THEN occurred_at END)
        ) AS formed_at
    FROM store.calls
    WHERE occurred_at >= since::TIMESTAMP AND occurred_at < until::TIMESTAMP
    GROUP BY one_key, other_key
    HAVING min(caller_key) <> max(caller_key)
)
SELECT least(ones.person_id, others.person_id) AS source_id, greatest(ones.person_id, others.person_id) AS target_id,
    weight, formed_at
FROM pairs
JOIN store.people AS ones ON ones.person_key = pairs.one_key
JOIN store.people AS others ON others.person_key = pairs.other_key
