-- The network of pairs who each called the other, weighted by their calls.
SELECT least(caller_id, callee_id) AS source_id, greatest(caller_id, callee_id) AS target_id, count(*) AS weight
FROM log_rows
GROUP BY least(caller_id, callee_id), greatest(caller_id, callee_id)
HAVING min(caller_id) <> max(caller_id)
