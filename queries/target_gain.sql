-- What adopting contacts add to each baseline, and whether they still do once the number of contacts is known.
-- share: the top of the list (default: 0.1)
SELECT item_id, baseline, CASE against WHEN 'baseline' THEN 'alone' ELSE 'with degree' END AS known,
    gain, lower, upper, lower > 0 AS is_clear
FROM latest.target_gains
WHERE share = $share::DOUBLE AND (model, against) IN (('social', 'baseline'), ('social_and_degree', 'degree'))
