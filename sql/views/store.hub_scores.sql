-- Three measures of a hub, each averaged over the snapshots that a person is in.
-- `ties` names a table of (snapshot, person_key, other_key, weight): whom each person can influence.
-- degree: How many they can influence.
-- collective_influence: (k − 1) times the sum of (k − 1) over those people.
-- social_diversity: The entropy of their ties' weights, over the logarithm of the total weight.
CREATE MACRO store.hub_scores(ties) AS TABLE
WITH own AS (
    SELECT snapshot, person_key, count(*) AS degree, sum(weight) AS total, sum(weight * ln(weight)) AS weighted_logs
    FROM query_table(ties)
    GROUP BY snapshot, person_key
),
onward AS (
    SELECT tie.snapshot, tie.person_key, sum(own.degree - 1) AS reach
    FROM query_table(ties) AS tie
    JOIN own ON own.snapshot = tie.snapshot AND own.person_key = tie.other_key
    GROUP BY tie.snapshot, tie.person_key
)
SELECT
    person_key,
    avg(degree) AS degree,
    avg((degree - 1) * coalesce(reach, 0)) AS collective_influence,
    avg(CASE WHEN degree > 1 THEN 1 - weighted_logs / (total * ln(total)) ELSE 0 END) AS social_diversity
FROM own
LEFT JOIN onward USING (snapshot, person_key)
GROUP BY person_key
