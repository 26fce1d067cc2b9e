-- The people most likely to adopt, from the latest `target` run, with their traits.
-- top: how many to list per campaign, or `best` for all who repay a given cost, and else everyone (default: best)
SELECT listed.rank, listed.score, people.*, listed.item_id, listed.category
FROM latest.target_people AS listed
JOIN people USING (person_id)
LEFT JOIN latest.target_profit AS best
    ON best.is_best AND best.item_id IS NOT DISTINCT FROM listed.item_id AND best.category IS NOT DISTINCT FROM listed.category
WHERE listed.rank <= coalesce(nullif($top::VARCHAR, 'best')::BIGINT, best.people, listed.rank)
ORDER BY listed.item_id, listed.category, listed.rank
