-- How often the buyers of each person's other items went on to adopt the chosen ones, before a date. An item's lift is
-- that share of its buyers over the share for all items, shrunk towards 1 as by 20 more buyers. A person's affinity is
-- the log of their items' mean lift, shrunk as by 3 more items.
CREATE MACRO store.item_affinity(until_date, items, category) AS TABLE
WITH bought AS MATERIALIZED (
    SELECT person_key, item_key, adopted_at, item_key IN (FROM store.chosen_items(items, category)) AS is_chosen
    FROM store.adoptions
    WHERE adopted_at < until_date::TIMESTAMP
),
adopters AS (
    SELECT person_key, min(adopted_at) AS first_at FROM bought WHERE is_chosen GROUP BY person_key
),
sequels AS (
    SELECT item_key, count(*) AS buyers, count(first_at) AS went_on
    FROM bought
    LEFT JOIN adopters USING (person_key)
    WHERE NOT is_chosen AND coalesce(first_at::DATE >= adopted_at::DATE, true)
    GROUP BY item_key
),
lifts AS (
    SELECT item_key, (went_on / nullif(sum(went_on) OVER () / sum(buyers) OVER (), 0) + 20) / (buyers + 20) AS lift
    FROM sequels
)
SELECT person_key, count(*)::INTEGER AS other_items, ln((sum(coalesce(lift, 1)) + 3) / (count(*) + 3)) AS affinity
FROM bought
LEFT JOIN lifts USING (item_key)
WHERE NOT is_chosen
GROUP BY person_key
