-- Search volume per day, week, month, quarter or year, for complete periods only. `starts_on` is the first day of any
-- one period. `queries` is a list of terms to keep. Set `by_item` or `by_query` to false to sum over them.
-- A stored week counts in the period in which it ends, and a month's weeks are scaled to the month's length.
-- item_id: The item, as stored or as query_matches(url_pattern, title) finds it.
-- query: The search term.
-- period: The period's first day.
-- volume: The amount of searching.
-- frequency: How the searches are stored. A term stored in two ways has a row for each.
CREATE MACRO search_volume(
    per, starts_on := DATE '2001-01-01', queries := NULL, by_item := true, by_query := true, url_pattern := NULL, title := NULL
) AS TABLE
WITH stored AS (
    SELECT
        CASE WHEN by_item THEN item_id END AS item_id,
        CASE WHEN by_query THEN query END AS query,
        frequency,
        (occurred_at::DATE + period_length(frequency))::DATE - 1 AS last_day,
        sum(volume) AS volume
    FROM matched_searches(url_pattern := url_pattern, title := title)
    WHERE (queries IS NULL OR query IN (SELECT unnest(queries::VARCHAR[]))) AND period_length(frequency) <= period_length(per)
    GROUP BY ALL
),
summed AS (
    SELECT
        item_id, query, frequency,
        time_bucket(period_length(per), last_day, starts_on::DATE) AS period,
        sum(volume) AS volume, count(*) AS parts, min(last_day) AS first_end
    FROM stored
    GROUP BY ALL
),
logged AS (
    SELECT time_bucket(period_length(per), day, starts_on::DATE) AS period
    FROM logged_days
    GROUP BY period
    HAVING count(*) = (period + period_length(per))::DATE - period
)
SELECT item_id, query, period, CASE frequency WHEN 'week' THEN volume * (days / (7 * parts)) ELSE volume END AS volume, frequency
FROM (SELECT *, (period + period_length(per))::DATE - period AS days FROM summed)
WHERE parts = CASE frequency
    WHEN 'day' THEN days
    WHEN 'week' THEN (days + 6 - (first_end - period) % 7) // 7
    WHEN 'month' THEN round(days / 30.4)
    WHEN 'quarter' THEN round(days / 91.3)
    WHEN 'year' THEN 1
END
UNION ALL
SELECT lines.item_id, lines.query, logged.period, coalesce(events.volume, 0), 'event'
FROM (SELECT DISTINCT item_id, query FROM summed WHERE frequency = 'event') AS lines
CROSS JOIN logged
LEFT JOIN (SELECT * FROM summed WHERE frequency = 'event') AS events
    ON events.period = logged.period
    AND events.item_id IS NOT DISTINCT FROM lines.item_id
    AND events.query IS NOT DISTINCT FROM lines.query
