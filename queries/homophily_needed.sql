-- The least homophily at which an adopting contact brings a given lift, for each skew of the paper's grid.
-- lift: the multiple of the mean rate (default: 2)
SELECT skew, min(homophily) FILTER (lift >= $lift::DOUBLE) AS least_homophily, max(lift) AS highest_lift
FROM latest.homophily_grid
GROUP BY skew
ORDER BY skew
