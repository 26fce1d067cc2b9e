-- The network of pairs who each called the other, weighted by their calls. A tie forms with the first call back.
SELECT least(caller_id, callee_id) AS source_id, greatest(caller_id, callee_id) AS target_id, count(*) AS weight,
    greatest(
        min(CASE WHEN caller_id < callee_id THEN occurred_at END),
        min(CASE WHEN caller_id > callee_id THEN occurred_at END)
    ) AS formed_at
FROM log_rows
GROUP BY least(caller_id, callee_id), greatest(caller_id, callee_id)
HAVING min(caller_id) <> max(caller_id)
