-- The keyed form of earliest_customers.
CREATE MACRO store.earliest_customers(earliest, born_from, until) AS TABLE
-- Finding each item's cut-off first leaves few rows to sort by their text ids.
WITH openings AS (
    SELECT item_key, min(adopted_at, earliest) AS times
    FROM store.adoptions
    WHERE adopted_at < until::TIMESTAMP
    GROUP BY item_key
),
cutoffs AS (SELECT item_key, times[-1] AS cutoff FROM openings WHERE times[1] >= born_from::TIMESTAMP)
SELECT
    item_key, person_key, adopted_at,
    row_number() OVER (PARTITION BY item_key ORDER BY adopted_at, person_id)::INTEGER AS position
FROM store.adoptions
JOIN cutoffs USING (item_key)
JOIN store.people USING (person_key)
WHERE adopted_at <= cutoff
QUALIFY position <= earliest
