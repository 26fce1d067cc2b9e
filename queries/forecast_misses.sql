-- Where the newest backtest's baseline was furthest off, and whether search saw it coming.
-- top: how many to show (default: 20)
SELECT item_id, period, lead, actual, baseline, coalesce(many_terms, combined) AS with_search
FROM latest.forecast_points
ORDER BY abs(baseline - actual) DESC, period, item_id, lead
LIMIT $top::INTEGER
