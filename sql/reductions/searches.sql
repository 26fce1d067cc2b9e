-- Each day's volume per query, URL and item, at the time of its last search, which shows whether the day is complete.
-- Rows of a log stay events, so that a day without a row for a term still means no searches.
WITH kind AS (
    SELECT CASE WHEN count(volume) = 0 OR count_if(occurred_at <> CAST(occurred_at AS DATE)) > 0 THEN 'event' END AS found
    FROM log_rows
)
SELECT
    max(occurred_at) AS occurred_at, query, url, item_id,
    round(sum(coalesce(volume, 1)), 6) AS volume,
    coalesce(frequency, found) AS frequency
FROM log_rows
CROSS JOIN kind
GROUP BY CAST(occurred_at AS DATE), query, url, item_id, frequency, found
