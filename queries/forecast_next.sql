-- The forecasts to act on, from the newest forecast run.
SELECT item_id, period, lead, model, forecast, lower, upper
FROM latest.forecast_next
WHERE is_recommended
ORDER BY period, item_id
