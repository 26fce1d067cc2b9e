-- The figures to forecast, at their newest revision.
-- series: The series' name.
-- item_id: The item, where the series has one line per item.
-- period: The period's first day.
-- value: The figure.
-- known_at: When the figure became known, where that was recorded.
-- frequency: The period's length: day, week, month, quarter, year, or event for none.
SELECT series, item_id, period, value, known_at, frequency
FROM store.outcomes
QUALIFY row_number() OVER (PARTITION BY series, item_id, period ORDER BY known_at DESC NULLS LAST, import_id DESC) = 1
