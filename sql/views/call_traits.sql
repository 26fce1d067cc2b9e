-- Each person's place in the network of calls, and how they move, averaged over the months from `start` until `until`
-- in which they were active.
-- person_id: The person.
-- degree: How many people they called or were called by.
-- collective_influence: (k − 1) times the sum of (k − 1) over those people.
-- social_diversity: The entropy of their calls over those people, over the logarithm of the number of calls.
-- mobility_diversity: The same for the antennas at which they made and received calls.
-- radius_of_gyration: The root mean square distance of their calls from those calls' centre, in km.
CREATE MACRO call_traits(start := '-infinity', until := 'infinity') AS TABLE
WITH call_ties AS (FROM store.monthly_call_ties(start, until))
SELECT person_id, degree, collective_influence, social_diversity, mobility_diversity, radius_of_gyration
FROM store.hub_scores('call_ties')
FULL JOIN store.mobility_scores(start, until) USING (person_key)
JOIN store.people USING (person_key)
