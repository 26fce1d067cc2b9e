-- Each figure of the series `name` beside the figure `lag` calendar periods earlier, for each of the list `lags`.
-- A negative lag looks ahead.
-- item_id: The item, where the series has one line per item.
-- period: The period's first day.
-- value: The figure.
-- lag: The number of periods back.
-- lagged_period: That period's first day.
-- lagged_value: Its figure, or null where there is none.
CREATE MACRO outcome_lags(name, lags) AS TABLE
WITH figures AS (
    SELECT item_id, period, value, frequency FROM outcomes WHERE series = name
),
pairs AS (
    SELECT item_id, period, value, lag, (period - lag * period_length(frequency))::DATE AS lagged_period
    FROM (SELECT *, unnest(lags::INTEGER[]) AS lag FROM figures)
)
SELECT pairs.*, earlier.value AS lagged_value
FROM pairs
LEFT JOIN figures AS earlier ON earlier.item_id IS NOT DISTINCT FROM pairs.item_id AND earlier.period = pairs.lagged_period
