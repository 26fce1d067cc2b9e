-- The days that raw search logs cover. On these, no row for a term means no searches; on others, nothing is known.
-- The last day counts only if the log reaches 23:00, or has no times of day.
-- day: The day, in UTC.
WITH days AS (
    SELECT occurred_at::DATE AS day, max(occurred_at::TIME) AS latest
    FROM store.query_logs
    WHERE frequency = 'event'
    GROUP BY ALL
)
SELECT day FROM days
QUALIFY day < max(day) OVER () OR latest >= TIME '23:00:00' OR max(latest) OVER () = TIME '00:00:00'
