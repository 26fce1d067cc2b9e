-- The adopters to expect from each part of the latest `target` list.
-- parts: how many equal parts to cut it in (default: 10)
SELECT item_id, part, count(*) AS people, avg(score) AS expected_rate, sum(score) AS expected_adopters, category
FROM (
    SELECT item_id, category, score, ntile($parts::INTEGER) OVER (PARTITION BY item_id, category ORDER BY rank) AS part
    FROM latest.target_people
)
GROUP BY item_id, category, part
ORDER BY item_id, category, part
