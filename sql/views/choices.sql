-- Answers to choice surveys, a row per alternative shown.
-- study: The survey's name.
-- respondent_id: Who answered.
-- task: The question's number.
-- alternative: The alternative's number within the task.
-- is_chosen: Whether the respondent picked it.
-- is_none: Whether it is the option to pick nothing.
-- signal: The share of friends said to have adopted it, from 0 to 1.
-- attributes: Its level of each attribute.
-- is_holdout: Whether the task is a fixed one, kept for testing the fit.
-- would_buy: In dual response, on the chosen row: whether they would really buy it.
-- respondent_weight: How much the respondent counts in shares. Null if the study has no weights.
SELECT
    study, respondent_id, task, alternative, is_chosen, is_none, signal, attributes,
    coalesce(is_holdout, false) AS is_holdout, would_buy, respondent_weight
FROM store.choices
