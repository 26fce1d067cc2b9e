-- Each item's new adopters in each step of `step_days` from `start` until `until`. Steps without any are left out.
-- item_id: The item.
-- step_on: The step's first day.
-- adopters: The people who first bought the item in the step.
CREATE MACRO adoption_steps(start, until, step_days := 7) AS TABLE
SELECT item_id, start::DATE + (step * step_days)::INTEGER AS step_on, adopters
FROM store.adoption_steps('store.items', start, until, step_days)
JOIN store.items USING (item_key)
