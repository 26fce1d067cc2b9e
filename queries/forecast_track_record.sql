-- How each model's real forecasts fared, once their outcomes arrived. The first made at each lead counts.
-- series: the series, or % for all (default: %)
SELECT
    series, command, model, lead,
    count(*) AS forecasts, sqrt(avg(error * error)) AS rmse, avg(error) AS bias, avg(is_covered::INTEGER) AS coverage
FROM (
    FROM forecast_record
    QUALIFY run_id = min(run_id) OVER (PARTITION BY series, command, item_id, period, lead)
)
WHERE series = $series OR $series = '%'
GROUP BY ALL
ORDER BY series, command, lead, rmse
