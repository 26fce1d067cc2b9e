-- Each person's transactions of any item in a period, and what they spent net of returns: null without amounts.
CREATE MACRO store.period_spending(from_date, until_date) AS TABLE
WITH totals AS (
    SELECT
        person_key,
        count(CASE WHEN NOT is_return THEN true END) AS purchases,
        sum(CASE WHEN is_return THEN -abs(amount) ELSE amount END)::DOUBLE AS net
    FROM store.transactions
    WHERE occurred_at >= from_date::TIMESTAMP AND occurred_at < until_date::TIMESTAMP
    GROUP BY person_key
)
SELECT person_key, purchases, CASE WHEN net < 0 THEN 0 ELSE net END AS spending
FROM totals
