-- Who is in which arm of a randomised trial. A person has one row in each experiment.
-- experiment: The trial's name.
-- person_id: The person.
-- arm: What they were assigned to, such as control.
-- probability: The chance that they had of this arm, where it is known.
-- block: The group within which arms were drawn, if any.
-- cluster: The group that was assigned as a whole, if any.
-- starts_at: When the treatment began, where it is known.
SELECT experiment, person_id, arm, probability, block, cluster, starts_at FROM store.assignments
