-- Transactions, buyers, first-time buyers and revenue in each month that has any.
-- months: how many of the latest months to list (default: 24)
WITH dated AS (
    SELECT
        *,
        date_trunc('month', occurred_at)::DATE AS month,
        min(occurred_at) FILTER (NOT is_return) OVER (PARTITION BY person_id) AS first_at
    FROM transactions
)
SELECT
    month,
    count(*) FILTER (NOT is_return) AS transactions,
    count(DISTINCT person_id) FILTER (NOT is_return) AS buyers,
    count(DISTINCT person_id) FILTER (occurred_at = first_at) AS new_buyers,
    sum(amount) AS revenue
FROM dated
GROUP BY month
QUALIFY row_number() OVER (ORDER BY month DESC) <= $months::BIGINT
ORDER BY month
