-- The newest forecast run's quantiles, in the long format of the forecast hubs. Choose them with --level.
SELECT
    reference_date,
    (SELECT arg_max(subject, run_id) FROM runs WHERE analysis = 'forecast') AS target,
    horizon,
    item_id AS location,
    last_day AS target_end_date,
    'quantile' AS output_type,
    quantile AS output_type_id,
    value
FROM latest.forecast_quantiles
ORDER BY location, horizon, output_type_id
