-- Every real forecast of a stored run whose outcome has since arrived: one per run, item, period and model.
-- A figure that is still growing, as the table forecast_completed shows, has not yet arrived.
-- run_id: The run that made it.
-- command: That run's command.
-- series: The series.
-- item_id: The item, where the series has one line per item.
-- period: The period's first day, or the day of the launch.
-- lead: How far ahead of the period the run stood, whichever lead's fit it used. For a launch, the lead in days.
-- model: The model.
-- is_recommended: Whether the run recommended this model.
-- forecast: The forecast.
-- lower: The lower end of its interval.
-- upper: The upper end.
-- actual: The outcome, at its newest revision. An item that left a chart ranks one below its last place.
-- error: The forecast minus the outcome.
-- is_covered: Whether the interval held the outcome.
-- is_rival: Whether the run's verdict compared with this model.
-- is_replay: Whether the run was made afterwards, with --as-of.
WITH made AS (
    SELECT
        runs.command,
        runs.subject AS series,
        (runs.parameters ->> 'as_of') IS NOT NULL AS is_replay,
        forecasts.*,
        -- A lead's fit also fills in the nearer periods, but only its last is forecast from that far ahead.
        max(forecasts.period) OVER (PARTITION BY run_id, forecasts.lead) AS furthest_period
    FROM results.forecast_next AS forecasts
    JOIN store.runs AS runs USING (run_id)
    QUALIFY row_number() OVER (
        PARTITION BY run_id, forecasts.item_id, forecasts.period, forecasts.model
        ORDER BY forecasts.is_recommended DESC, forecasts.lead
    ) = 1
),
openings AS (
    SELECT series, item_id, arg_min(value, period) AS value FROM outcomes GROUP BY ALL
),
periods AS (
    SELECT series, period, min(frequency) AS frequency, max(value) + 1 AS off_chart FROM outcomes GROUP BY ALL
),
growing AS (
    SELECT runs.subject AS series, completed.item_id, max(completed.age) AS oldest
    FROM results.forecast_completed AS completed
    JOIN store.runs AS runs USING (run_id)
    WHERE NOT completed.is_mature
    GROUP BY ALL
),
immature AS (
    SELECT
        growing.series,
        growing.item_id,
        max(figures.period) - growing.oldest * period_length(min(figures.frequency)) AS first_period
    FROM growing
    JOIN outcomes AS figures ON figures.series = growing.series AND figures.item_id IS NOT DISTINCT FROM growing.item_id
    GROUP BY growing.series, growing.item_id, growing.oldest
),
scored AS (
    SELECT
        made.*,
        CASE
            WHEN command = 'forecast launch' THEN 0
            WHEN periods.frequency = 'day' THEN furthest_period - made.period
            WHEN periods.frequency = 'week' THEN (furthest_period - made.period) // 7
            ELSE date_diff(periods.frequency, made.period, furthest_period)
        END::INTEGER AS periods_nearer,
        CASE command
            WHEN 'forecast launch' THEN openings.value
            WHEN 'forecast chart' THEN coalesce(figures.value, periods.off_chart)
            ELSE figures.value
        END AS actual
    FROM made
    LEFT JOIN outcomes AS figures
        ON figures.series = made.series AND figures.period = made.period AND figures.item_id IS NOT DISTINCT FROM made.item_id
    LEFT JOIN openings ON openings.series = made.series AND openings.item_id = made.item_id
    LEFT JOIN periods ON periods.series = made.series AND periods.period = made.period
    LEFT JOIN immature ON immature.series = made.series AND immature.item_id IS NOT DISTINCT FROM made.item_id
    WHERE immature.first_period IS NULL OR made.period < immature.first_period
)
SELECT
    run_id, command, series, item_id, period, lead - periods_nearer AS lead, model, is_recommended,
    forecast, lower, upper, actual,
    forecast - actual AS error,
    actual BETWEEN lower AND upper AS is_covered,
    is_rival, is_replay
FROM scored
WHERE actual IS NOT NULL
