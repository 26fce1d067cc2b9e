-- The respondents who are surest to adopt a product early: those whose interval ends lowest.
-- product: the product, or `top` for the easiest (default: top)
-- count: how many to list (default: 20)
SELECT respondent_id, product, threshold, lower, upper, kind
FROM latest.conjoint_thresholds
WHERE threshold IS NOT NULL AND product = (
    SELECT product FROM latest.conjoint_products
    WHERE $product::VARCHAR IN (product, 'top')
    ORDER BY product = $product::VARCHAR DESC, mean_threshold, product
    LIMIT 1
)
ORDER BY upper NULLS LAST, threshold, respondent_id
LIMIT $count::BIGINT
