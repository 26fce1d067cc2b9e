-- How lately and how often each customer bought anything, and the chosen items, before a period's end. A trip is a day
-- with a purchase. Returns do not count.
CREATE MACRO store.purchase_history(from_date, until_date, items, category) AS TABLE
WITH visits AS (
    SELECT
        person_key,
        date_trunc('day', occurred_at) AS day,
        bool_or(item_key IN (FROM store.chosen_items(items, category))) AS is_adoption,
        count(*) AS purchases,
        sum(amount) AS spending
    FROM store.transactions
    WHERE occurred_at < until_date::DATE AND isfinite(occurred_at) AND NOT is_return
    GROUP BY ALL
),
trips AS (
    SELECT
        *,
        (until_date::DATE - day::DATE)::INTEGER AS days,
        days <= 365 AND days > 365 - (until_date::DATE - from_date::DATE) AS is_season
    FROM visits
)
SELECT
    person_key,
    max(days) AS days_since_first,
    min(days) AS days_since_trip,
    count(*)::INTEGER AS trips,
    count(CASE WHEN days <= 30 THEN 1 END)::INTEGER AS trips_30,
    count(CASE WHEN days <= 91 THEN 1 END)::INTEGER AS trips_91,
    count(CASE WHEN days <= 365 THEN 1 END)::INTEGER AS trips_365,
    min(CASE WHEN is_adoption THEN days END) AS days_since_adoption,
    count(CASE WHEN is_adoption THEN 1 END)::INTEGER AS adoption_trips,
    count(CASE WHEN is_adoption AND days <= 30 THEN 1 END)::INTEGER AS adoption_trips_30,
    count(CASE WHEN is_adoption AND days <= 91 THEN 1 END)::INTEGER AS adoption_trips_91,
    count(CASE WHEN is_adoption AND days <= 365 THEN 1 END)::INTEGER AS adoption_trips_365,
    count(CASE WHEN is_season THEN 1 END)::INTEGER AS trips_in_season,
    count(CASE WHEN is_adoption AND is_season THEN 1 END)::INTEGER AS adoption_trips_in_season,
    sum(purchases)::INTEGER AS total_purchases,
    coalesce(sum(spending), 0)::DOUBLE AS total_spending
FROM trips
GROUP BY person_key
