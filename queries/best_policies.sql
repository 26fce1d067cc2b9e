-- The leading seeding policies under each cost.
-- top: how many policies to show per cost (default: 3)
SELECT cost, policy, mean_rank, adopters, spend, p_value
FROM latest.seed_policies
QUALIFY row_number() OVER (PARTITION BY cost ORDER BY mean_rank, policy) <= $top::INTEGER
ORDER BY cost, mean_rank, policy
