-- The forecasts to act on, from the newest forecast run.
-- limit: how many to show (default: 50)
SELECT item_id, period, lead, model, forecast, lower, upper
FROM latest.forecast_next
WHERE is_recommended
ORDER BY period, item_id
LIMIT $limit::INTEGER
