-- How much of all network value each band of people holds, the most valuable first.
-- bands: how many equal bands (default: 10)
WITH banded AS (
    SELECT network_value, ntile($bands::INTEGER) OVER (ORDER BY network_value DESC, person_id) AS band
    FROM latest.viral_people
)
SELECT
    band,
    count(*) AS people,
    sum(network_value) AS network_value,
    sum(network_value) / nullif(sum(sum(network_value)) OVER (), 0) AS share
FROM banded
GROUP BY band
ORDER BY band
