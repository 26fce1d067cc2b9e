-- Each person's transactions of any item in a period, and what they spent net of returns: null without amounts.
CREATE MACRO store.period_spending(from_date, until_date) AS TABLE
SELECT
    person_key,
    count(CASE WHEN NOT is_return THEN true END) AS purchases,
    CASE WHEN count(amount) > 0 THEN greatest(sum(CASE WHEN is_return THEN -abs(amount) ELSE amount END), 0)::DOUBLE END
        AS spending
FROM store.transactions
WHERE occurred_at >= from_date::TIMESTAMP AND occurred_at < until_date::TIMESTAMP
GROUP BY person_key
