-- The items on each chart of the series `name`, ranked by their search volume `shift` periods after that chart, for
-- each of the list `shifts`. `per` and `starts_on` are as in search_volume. Ties share their mean rank.
-- item_id: The item, as stored or as query_matches(url_pattern, title) finds it.
-- period: The chart's period.
-- shift: The periods from the chart to the searches.
-- volume: The amount of searching.
-- search_rank: 1 for the most searched of that chart's items.
CREATE MACRO search_ranks(
    name, per, starts_on, shifts := [0], queries := NULL, url_pattern := NULL, title := NULL
) AS TABLE
WITH listed AS (
    SELECT item_id, period, unnest(shifts::INTEGER[]) AS shift FROM outcomes WHERE series = name
),
volumes AS (
    SELECT listed.item_id, listed.period, shift, round(volume, 9) AS volume
    FROM listed
    JOIN search_volume(
        per, starts_on := starts_on, queries := queries, by_query := false, url_pattern := url_pattern, title := title
    ) AS searches
        ON searches.item_id = listed.item_id AND searches.period = (listed.period + shift * period_length(per))::DATE
)
SELECT
    *,
    rank() OVER (PARTITION BY period, shift ORDER BY volume DESC)
    + (count(*) OVER (PARTITION BY period, shift, volume) - 1) / 2 AS search_rank
FROM volumes
