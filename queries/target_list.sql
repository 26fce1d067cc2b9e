-- The people most likely to adopt, from the latest `target` run, with their traits.
-- top: how many to list per campaign (default: 20)
SELECT listed.rank, listed.score, listed.item_id, people.*
FROM latest.target_people AS listed
JOIN people USING (person_id)
WHERE listed.rank <= $top::BIGINT
ORDER BY listed.item_id, listed.rank
