-- Each item's cohort and success, judged on the first purchases before `until`.
-- `within` names a column of items that splits the cohorts further.
-- item_id: The item.
-- item_group: Its value of `within`.
-- category: With the month, its cohort.
-- born_at: Its first purchase.
-- cohort_month: The month of its birth.
-- customers: How many people had bought it.
-- is_counted: Whether it had `min_customers`.
-- is_new: Whether it was born from `born_from` until `tail_months` before `until`.
-- cohort_size: The counted items in a new item's cohort.
-- cohort_rank: A new, counted item's rank by customers. Ties share the better rank.
-- is_success: Whether that rank is in the cohort's `top_percent`, rounded up.
CREATE MACRO item_cohorts(
    born_from, until, top_percent := 10, min_customers := 10, tail_months := 2, within := 'category'
) AS TABLE
WITH item_counts AS (FROM store.item_customers(until))
SELECT * EXCLUDE (item_key)
FROM store.item_cohorts('item_counts', born_from, until, top_percent, min_customers, tail_months, within)
