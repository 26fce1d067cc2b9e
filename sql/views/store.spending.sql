-- What each person spent from `start` until `until`, less their returns.
CREATE MACRO store.spending(start, until) AS TABLE
SELECT person_key, sum(CASE WHEN is_return THEN -abs(amount) ELSE amount END)::DOUBLE AS spent
FROM store.transactions
WHERE occurred_at >= start::TIMESTAMP AND occurred_at < until::TIMESTAMP AND amount IS NOT NULL
GROUP BY person_key
