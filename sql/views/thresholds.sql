-- Imported adoption thresholds.
-- study: The set's name.
-- person_id: The respondent.
-- product: The product.
-- threshold: The share of contacts who must adopt first. Above 1, the person never adopts.
-- resistance: The utility that the product lacks with no social signal.
-- error: The threshold's standard error, where one was given.
SELECT study, person_id, product, threshold, resistance, error FROM store.thresholds
