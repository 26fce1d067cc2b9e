-- What each list and forecast promised, and what came of it. A run that could see its own outcome is left out.
-- run_id: The run that made the promise.
-- command: That run's command.
-- subject: Its network, study or series.
-- list: The item, category, group or network, where the run made a promise for each.
-- starts_on: The first day that the promise is about.
-- due_on: The day after the last. Null for a forecast, which is about one period.
-- status: scored; waiting, until the transactions cover the period without a hole; or unscorable.
-- listed: How many people, items or seeds were on the list.
-- promised: The adopters or successes to expect, or the forecast.
-- lower: The low end of the promised range, if there was one.
-- upper: Its high end.
-- delivered: The list's adopters or successes, the seeded network's new adopters, or the outcome.
-- rival: The simple rule or model that the run was compared with.
-- rival_result: What the rival's list delivered, or the rival's forecast.
-- note: Why a figure is missing.
WITH scores AS (
    FROM store.target_record UNION ALL FROM store.discover_record UNION ALL FROM store.seed_record
),
forecasts AS (
    SELECT
        *,
        max(model) FILTER (is_rival) OVER same AS rival,
        max(forecast) FILTER (is_rival) OVER same AS rival_result
    FROM forecast_record
    WHERE NOT is_replay
    WINDOW same AS (PARTITION BY run_id, item_id, period)
)
SELECT
    promises.run_id, command, subject, promises.list, starts_on, due_on,
    CASE WHEN is_covered THEN 'scored' WHEN due_on IS NULL THEN 'unscorable' ELSE 'waiting' END AS status,
    listed, promised, lower, upper,
    CASE WHEN is_covered THEN coalesce(delivered, 0)::DOUBLE END AS delivered,
    rival,
    CASE WHEN is_covered AND command <> 'seed' THEN coalesce(rival_result, 0)::DOUBLE END AS rival_result,
    CASE
        WHEN due_on IS NULL THEN 'No purchase shows who adopted. Give seed --item to have a plan scored.'
        WHEN command = 'seed' THEN 'Only one plan can be carried out, so the rival has no result.'
    END AS note
FROM store.promises AS promises
LEFT JOIN scores ON scores.run_id = promises.run_id AND scores.list IS NOT DISTINCT FROM promises.list
UNION ALL
SELECT
    run_id, command, series, item_id, period, NULL, 'scored', NULL, forecast, lower, upper, actual, rival, rival_result,
    NULL
FROM forecasts
WHERE is_recommended
