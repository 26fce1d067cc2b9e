-- People whom direct marketing would skip, but who pay through those they influence.
-- top: how many to list (default: 20)
SELECT person_id, total_value, intrinsic_value, network_effect
FROM latest.viral_people
WHERE is_marketed AND intrinsic_value <= 0
ORDER BY total_value DESC, person_id
LIMIT $top::BIGINT
