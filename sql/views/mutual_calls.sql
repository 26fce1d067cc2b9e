-- Pairs of people who each called the other at some time. For a period, use mutual_calls_between.
-- source_id: The one whose id sorts first.
-- target_id: The other.
-- weight: The calls between them, in both directions.
-- formed_at: When each had first called the other.
SELECT source_id, target_id, weight, formed_at FROM mutual_calls_between('-infinity', 'infinity')
