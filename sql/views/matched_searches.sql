-- The rows of query_logs, with the items that query_matches(url_pattern, title) finds for them.
CREATE MACRO matched_searches(url_pattern := NULL, title := NULL) AS TABLE
SELECT logs.occurred_at, logs.query, logs.url, coalesce(logs.item_id, matches.item_id) AS item_id, logs.volume, logs.frequency
FROM query_logs AS logs
LEFT JOIN (
    SELECT * FROM query_matches(url_pattern := url_pattern, title := title)
    WHERE url_pattern IS NOT NULL OR title IS NOT NULL
) AS matches ON matches.query IS NOT DISTINCT FROM logs.query AND matches.url IS NOT DISTINCT FROM logs.url
