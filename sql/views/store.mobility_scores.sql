-- How each person moves, averaged over the months in which they made or received a call at a known place.
-- mobility_diversity: The entropy of their calls over antennas, over the logarithm of the number of calls.
-- radius_of_gyration: The root mean square distance of their calls from those calls' centre, in km.
CREATE MACRO store.mobility_scores(start, until) AS TABLE
WITH ends AS (
    SELECT caller_key AS person_key, occurred_at, antenna_id, latitude, longitude FROM store.calls
    UNION ALL
    SELECT callee_key, occurred_at, callee_antenna_id, callee_latitude, callee_longitude FROM store.calls
    WHERE callee_antenna_id IS NOT NULL OR callee_latitude IS NOT NULL
),
placed AS (
    SELECT
        person_key, date_trunc('month', occurred_at) AS snapshot,
        coalesce(antenna_id, latitude || ' ' || longitude) AS antenna,
        radians(latitude) AS north, radians(longitude) AS east
    FROM ends
    WHERE occurred_at >= start::TIMESTAMP AND occurred_at < until::TIMESTAMP
),
visits AS (SELECT person_key, snapshot, antenna, count(*) AS uses FROM placed WHERE antenna IS NOT NULL GROUP BY ALL),
diversities AS (
    SELECT
        person_key, snapshot,
        CASE WHEN count(*) > 1 THEN 1 - sum(uses * ln(uses)) / (sum(uses) * ln(sum(uses))) ELSE 0 END AS diversity
    FROM visits
    GROUP BY person_key, snapshot
),
-- Points on the globe in three dimensions, which hold at the poles and across the date line.
radii AS (
    SELECT
        person_key, snapshot,
        6371.0088 * sqrt(var_pop(cos(north) * cos(east)) + var_pop(cos(north) * sin(east)) + var_pop(sin(north))) AS km
    FROM placed
    WHERE north IS NOT NULL AND east IS NOT NULL
    GROUP BY person_key, snapshot
)
SELECT person_key, avg(diversity) AS mobility_diversity, round(avg(km), 6) AS radius_of_gyration
FROM diversities
LEFT JOIN radii USING (person_key, snapshot)
GROUP BY person_key
