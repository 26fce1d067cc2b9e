-- The share of respondents who would adopt each product, once a share of their friends have.
-- step: the gap between the shares of friends (default: 0.1)
SELECT product, friends, weighted_avg((threshold <= friends)::INTEGER, coalesce(weight, 1)) AS adopters
FROM latest.conjoint_thresholds JOIN latest.conjoint_respondents USING (respondent_id),
    (SELECT round(range * $step::DOUBLE, 9) AS friends FROM range(1001))
WHERE threshold IS NOT NULL AND friends BETWEEN 0 AND 1
GROUP BY product, friends
ORDER BY product, friends
