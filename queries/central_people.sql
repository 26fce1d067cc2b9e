-- The most central people in each network, by PageRank.
-- top: how many people to show per network (default: 20)
SELECT network, person_id, pagerank, degree, betweenness, closeness
FROM latest.network_people
QUALIFY row_number() OVER (PARTITION BY network ORDER BY pagerank DESC, person_id) <= $top::INTEGER
ORDER BY network, pagerank DESC, person_id
