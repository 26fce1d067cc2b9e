-- The ties of one network that had formed before a date, with the weight that they had by then.
CREATE MACRO store.contacts_before(until_date, chosen_key) AS TABLE
-- Empty unless a weighted edge came later, so that other networks' edges are never read.
WITH directions AS (
    SELECT source_key, target_key, sum(weight) AS weight
    FROM store.edges
    SEMI JOIN (
        SELECT DISTINCT network_key FROM store.edges
        WHERE network_key = chosen_key AND formed_at >= until_date::TIMESTAMP AND weight IS NOT NULL
    ) USING (network_key)
    WHERE coalesce(formed_at < until_date::TIMESTAMP, true)
    GROUP BY ALL
),
earlier AS (
    SELECT person_key, contact_key, coalesce(max(weight), 1) AS weight
    FROM (
        SELECT source_key AS person_key, target_key AS contact_key, weight FROM directions
        UNION ALL
        SELECT target_key, source_key, weight FROM directions
        WHERE NOT (SELECT is_directed FROM store.networks WHERE network_key = chosen_key)
    )
    GROUP BY ALL
)
SELECT person_key, contact_key, coalesce(earlier.weight, ties.weight) AS weight
FROM store.contacts AS ties
LEFT JOIN earlier USING (person_key, contact_key)
WHERE ties.network_key = chosen_key AND (ties.formed_at IS NULL OR ties.formed_at < until_date::TIMESTAMP)
