-- Each way in which someone was known before a date: 0 by a transaction or a dated tie, 1 by an import of people, and
-- 2 as a member of one network. A member whose ties all formed later was not known.
CREATE MACRO store.ways_known(before_date, chosen_key) AS TABLE
WITH ends AS (
    SELECT unnest([source_key, target_key]) AS person_key, formed_at
    FROM store.edges
    SEMI JOIN (SELECT DISTINCT network_key FROM store.edges WHERE network_key = chosen_key AND formed_at IS NOT NULL)
        USING (network_key)
),
joined AS (
    SELECT person_key, bool_or(formed_at < before_date::TIMESTAMP) AS has_joined,
        count(*) > count(formed_at) AS is_undated
    FROM ends
    GROUP BY person_key
)
SELECT DISTINCT person_key, 0::UTINYINT AS way FROM store.transactions WHERE occurred_at < before_date::TIMESTAMP
UNION ALL
SELECT person_key, 1::UTINYINT FROM store.listed_people
UNION ALL
SELECT person_key, CASE WHEN has_joined THEN 0 ELSE 2 END::UTINYINT
FROM store.members
LEFT JOIN joined USING (person_key)
WHERE network_key = chosen_key AND coalesce(has_joined OR is_undated, true)
