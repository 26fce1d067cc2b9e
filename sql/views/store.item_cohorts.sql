-- The keyed form of item_cohorts. `counts` names a table of store.item_customers(until).
CREATE MACRO store.item_cohorts(
    counts, born_from, until, top_percent, min_customers, tail_months, within
) AS TABLE
-- The user's columns stay in here, where their names cannot clash with any other.
WITH described AS (
    SELECT _key AS item_key, category, struct_extract(struct_pack(*COLUMNS(*)), within)::VARCHAR AS item_group
    FROM store.items_traits
),
dated AS (
    SELECT
        item_key, item_id, item_group, category, born_at,
        date_trunc('month', born_at)::DATE AS cohort_month, customers,
        customers >= min_customers AS is_counted,
        born_at >= born_from::TIMESTAMP AND born_at < until::TIMESTAMP - to_months(tail_months) AS is_new
    FROM query_table(counts)
    JOIN store.items USING (item_key)
    LEFT JOIN described USING (item_key)
),
ranked AS (
    SELECT
        *,
        CASE WHEN is_new THEN count(*) FILTER (is_counted) OVER cohort END AS cohort_size,
        CASE WHEN is_new AND is_counted THEN rank() OVER (cohort ORDER BY customers DESC) END AS cohort_rank
    FROM dated
    WINDOW cohort AS (PARTITION BY is_new, item_group, category, cohort_month)
)
SELECT *, coalesce(cohort_rank <= store.top_of_cohort(cohort_size, top_percent), false) AS is_success
FROM ranked
