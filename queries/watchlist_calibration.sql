-- The hits that earlier watchlists promised and held, by items' age and customers, from the newest run of discover.
WITH banded AS (
    SELECT chance, is_hit, unnest([
        CASE WHEN age_days < 14 THEN 'aged 0 to 13 days' WHEN age_days < 30 THEN 'aged 14 to 29 days'
            ELSE 'aged 30 days or more' END,
        CASE WHEN customers < 3 THEN 'with 1 or 2 customers' WHEN customers < 10 THEN 'with 3 to 9 customers'
            ELSE 'with more customers' END
    ]) AS band
    FROM latest.discover_past_watchlists
)
SELECT band, count(*) AS items, round(sum(chance), 1) AS promised, count(*) FILTER (is_hit) AS hits
FROM banded
GROUP BY band
ORDER BY band
