-- Each day's volume per query, URL and item, at the time of its last search, which shows whether the day is complete.
-- Rows of a log stay events, so that a day without a row for a term still means no searches. Volumes that come at
-- most once a day keep their times, from which the import finds their frequency.
WITH days AS (
    SELECT
        min(occurred_at) AS first_at, max(occurred_at) AS occurred_at, query, url, item_id,
        round(sum(coalesce(volume, 1)), 6) AS volume, count(volume) AS volumes, frequency
    FROM log_rows
    GROUP BY CAST(occurred_at AS DATE), query, url, item_id, frequency
),
kind AS (
    SELECT CASE WHEN sum(volumes) = 0 OR count_if(first_at <> occurred_at) > 0 THEN 'event' END AS found FROM days
)
SELECT occurred_at, query, url, item_id, volume, coalesce(frequency, found) AS frequency
FROM days
CROSS JOIN kind
