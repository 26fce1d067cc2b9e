-- The people in the newest seeding plan, with their traits.
SELECT plan.network, plan.product, plan.rank, plan.role, plan.marginal_gain, plan.is_surveyed, people.*
FROM latest.seed_plan AS plan
JOIN people USING (person_id)
ORDER BY plan.network, plan.product, plan.rank
