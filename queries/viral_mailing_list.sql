-- Everyone in the newest viral plan, the most valuable first.
SELECT person_id, total_value, intrinsic_value, network_value
FROM latest.viral_people
WHERE is_marketed
ORDER BY total_value DESC, person_id
