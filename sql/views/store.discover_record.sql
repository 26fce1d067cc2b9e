-- How many items on each watchlist, and on its rival's, were successes in their cohorts when the promise fell due.
WITH counted AS (
    SELECT
        promises.run_id,
        promises.list,
        watched.item_id,
        watched.category,
        date_trunc('month', watched.born_at) AS cohort_month,
        watched.rank <= listed AS is_ours,
        watched.rival_rank <= listed AS is_rival,
        (parameters ->> 'success_percent')::DOUBLE AS top_percent,
        (parameters ->> 'min_customers')::BIGINT AS min_customers,
        count(*) AS customers
    FROM store.promises AS promises
    JOIN results.discover_watchlist AS watched
        ON watched.run_id = promises.run_id AND watched.item_group IS NOT DISTINCT FROM promises.list
    JOIN store.items AS known ON known.item_id = watched.item_id
    JOIN store.adoptions AS adoptions ON adoptions.item_key = known.item_key AND adopted_at < due_on
    WHERE is_covered
    GROUP BY ALL
),
successes AS (
    FROM counted
    WHERE customers >= min_customers
    WINDOW cohort AS (PARTITION BY run_id, list, category, cohort_month)
    QUALIFY rank() OVER (cohort ORDER BY customers DESC) <= store.top_of_cohort(count(*) OVER cohort, top_percent)
)
SELECT run_id, list, count_if(is_ours) AS delivered, count_if(is_rival) AS rival_result
FROM successes
GROUP BY ALL
