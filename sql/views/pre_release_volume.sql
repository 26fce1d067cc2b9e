-- Each item's search volume in the seven days that end `lead` days before its release, for each of the list `leads`.
-- An item has a row only where all seven days are known. Of weekly volumes, the week that ends in those days counts.
-- item_id: The item, as stored or as query_matches(url_pattern, title) finds it.
-- lead: The days from the window's last day to the release.
-- volume: The amount of searching.
-- frequency: How the searches are stored. An item stored in two ways has a row for each.
CREATE MACRO pre_release_volume(leads, queries := NULL, url_pattern := NULL, title := NULL) AS TABLE
WITH windows AS (
    SELECT item_id, lead, released_on - lead AS ends_on
    FROM (SELECT item_id, released_on, unnest(leads::INTEGER[]) AS lead FROM items)
),
searches AS (
    SELECT item_id, frequency, (occurred_at::DATE + period_length(frequency))::DATE - 1 AS last_day, sum(volume) AS volume
    FROM matched_searches(url_pattern := url_pattern, title := title)
    WHERE (queries IS NULL OR query IN (SELECT unnest(queries::VARCHAR[]))) AND frequency IN ('event', 'day', 'week')
    GROUP BY ALL
),
logged AS (
    SELECT ends_on
    FROM (SELECT DISTINCT ends_on FROM windows)
    JOIN logged_days ON day BETWEEN ends_on - 6 AND ends_on
    GROUP BY ends_on
    HAVING count(*) = 7
)
SELECT item_id, lead, coalesce(sum(volume) FILTER (last_day BETWEEN ends_on - 6 AND ends_on), 0) AS volume, frequency
FROM windows
JOIN searches USING (item_id)
WHERE frequency <> 'event' OR ends_on IN (FROM logged)
GROUP BY item_id, lead, frequency
HAVING count(*) FILTER (last_day BETWEEN ends_on - 6 AND ends_on) >= CASE frequency WHEN 'day' THEN 7 WHEN 'week' THEN 1 ELSE 0 END
