-- The interval that a frequency stands for: day, week, month, quarter or year. A raw log's events count by the day.
CREATE MACRO period_length(frequency) AS CASE frequency
    WHEN 'week' THEN to_days(7)
    WHEN 'month' THEN to_months(1)
    WHEN 'quarter' THEN to_months(3)
    WHEN 'year' THEN to_months(12)
    ELSE to_days(1)
END
