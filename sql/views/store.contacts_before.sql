-- The ties of one network that had formed before a date, with the weight that they had by then.
CREATE MACRO store.contacts_before(until_date, chosen_key) AS TABLE
-- Empty unless a weighted edge came later, so that other networks' edges are never read.
WITH directions AS (
    SELECT min(source_key) AS source_key, min(target_key) AS target_key, sum(weight) AS weight
    FROM store.edges
    SEMI JOIN (
        SELECT DISTINCT network_key FROM store.edges
        WHERE network_key = chosen_key AND formed_at >= until_date::TIMESTAMP AND weight IS NOT NULL
    ) USING (network_key)
    WHERE coalesce(formed_at < until_date::TIMESTAMP, true)
    -- One wide key stops DuckDB from setting up an array of all possible pairs, which is slow in a small network.
    GROUP BY (source_key::BIGINT << 32) | target_key
),
earlier AS (
    SELECT min(one) AS person_key, min(other) AS contact_key, coalesce(max(weight), 1) AS weight
    FROM (
        SELECT source_key AS one, target_key AS other, weight FROM directions
        UNION ALL
        SELECT target_key, source_key, weight FROM directions
        WHERE NOT (SELECT is_directed FROM store.networks WHERE network_key = chosen_key)
    )
    GROUP BY (one::BIGINT << 32) | other
)
SELECT person_key, contact_key, coalesce(earlier.weight, ties.weight) AS weight
FROM store.contacts AS ties
LEFT JOIN earlier USING (person_key, contact_key)
WHERE ties.network_key = chosen_key AND (ties.formed_at IS NULL OR ties.formed_at < until_date::TIMESTAMP)
