-- Each person's transactions of any item in a period, and what they spent net of returns.
CREATE MACRO store.period_spending(from_date, until_date) AS TABLE
SELECT person_key, count(*) FILTER (NOT is_return) AS purchases, greatest(sum(amount), 0)::DOUBLE AS spending
FROM store.transactions
WHERE occurred_at >= from_date::TIMESTAMP AND occurred_at < until_date::TIMESTAMP
GROUP BY person_key
