-- The newest run of each command and subject, where it is stale.
SELECT run_id, command, subject, label, started_at
FROM runs
QUALIFY run_id = max(run_id) OVER (PARTITION BY command, subject) AND is_stale
ORDER BY run_id
