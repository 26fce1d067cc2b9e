-- What adopting contacts add to each baseline, and whether they still do once the number of contacts is known.
-- share: the top of the list (default: 0.1)
SELECT baseline, against = 'degree' AS is_degree_known, gain, lower, upper, lower > 0 AS is_clear, item_id, category
FROM latest.target_gains
WHERE share = $share::DOUBLE AND (model, against) IN (('social', 'baseline'), ('social_and_degree', 'degree'))
