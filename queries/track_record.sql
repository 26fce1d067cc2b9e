-- What earlier lists and forecasts promised, what they delivered, and how their rivals did, the newest first.
-- command: target, discover, seed or forecast, or % for all (default: %)
FROM track_record
WHERE split_part(command, ' ', 1) = $command OR $command = '%'
ORDER BY run_id DESC, list, starts_on
