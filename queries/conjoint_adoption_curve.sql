-- The share of respondents who would adopt each product, once a share of their friends have.
-- step: the gap between the shares of friends (default: 0.1)
-- It averages over the stored draws, since point estimates would find too few at both ends.
WITH fit AS (
    SELECT
        (model -> 'parameters')::VARCHAR[] AS parameters,
        (model -> 'products')::VARCHAR[] AS products,
        (model -> 'resistance_weights')::DOUBLE[][] AS resistance_weights,
        (model -> 'signal_weights')::DOUBLE[][] AS signal_weights
    FROM latest.conjoint_model
),
products AS (
    SELECT
        unnest(products) AS product,
        unnest(resistance_weights) AS resistance_weights,
        -- Only a fit with interactions stores these.
        coalesce(unnest(signal_weights), [(name = 'signal')::DOUBLE FOR name IN parameters]) AS signal_weights
    FROM fit
),
partworths AS (
    SELECT respondent_id, list(value ORDER BY place) AS partworths
    FROM (
        SELECT
            respondent_id, list_position(parameters, parameter) AS place,
            unnest(draws)::DOUBLE AS value, generate_subscripts(draws, 1) AS draw
        FROM latest.conjoint_draws, fit
    )
    GROUP BY respondent_id, draw
),
-- The first step at which each respondent adopts in each draw, or null if friends never bring that about.
adopters AS (
    SELECT product, first_step, sum(weight) AS weight
    FROM (
        SELECT
            product,
            coalesce(respondents.weight, 1) AS weight,
            list_dot_product(partworths, resistance_weights) AS barrier,
            list_dot_product(partworths, signal_weights) AS pull,
            CASE WHEN barrier <= 0 THEN 0 WHEN barrier <= pull THEN ceil(barrier / pull / $step::DOUBLE) END AS first_step
        FROM latest.conjoint_thresholds
        JOIN latest.conjoint_respondents AS respondents USING (respondent_id)
        JOIN partworths USING (respondent_id)
        JOIN products USING (product)
        WHERE threshold IS NOT NULL
    )
    GROUP BY product, first_step
)
SELECT product, friends, weighted_avg(coalesce(first_step <= range, false)::INTEGER, weight) AS adopters
FROM adopters, (SELECT range, round(range * $step::DOUBLE, 9) AS friends FROM range(1001))
WHERE friends BETWEEN 0 AND 1
GROUP BY product, friends
ORDER BY product, friends
