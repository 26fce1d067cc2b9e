-- The people in the newest viral plan, the most valuable first.
-- limit: how many to list (default: 100)
SELECT person_id, total_value, intrinsic_value, network_value
FROM latest.viral_people
WHERE is_marketed
ORDER BY total_value DESC, person_id
LIMIT $limit::BIGINT
